//! The score: how fast a machine repeats three fixed counts, on one thread and on all; or a GPU one count.
//!
//! On all threads, each thread counts its own copy. One shared count would have to be short enough
//! for two cores and long enough for 256, and none is both. Copies keep any number of cores busy,
//! and still compete for the caches and the memory.

use std::time::Duration;

use nqueens::{Counter, Error, Kernel, Method};

use super::copies::{self, Copies};

/// It rises with any change to the loads, or to the speed of their methods.
pub const VERSION: u32 = 3;

#[derive(Clone, Copy)]
pub struct Load {
    pub name: &'static str,
    pub method: Method,
    pub size: usize,
    /// A thread, or a GPU, that takes this long over one count scores 1,000.
    par: Duration,
}

/// The pars are round figures near the times of a Zen 3 core, so that the three scores are of one size.
pub const LOADS: [Load; 3] = [
    Load { name: "scalar", method: Method::Classic, size: 14, par: Duration::from_millis(350) },
    Load { name: "vector", method: Method::Search, size: 16, par: Duration::from_millis(250) },
    Load { name: "memory", method: Method::Join, size: 18, par: Duration::from_millis(400) },
];

/// Seconds of work for the fastest cards, and not minutes for a slow one. The par is a round figure near release 0.2.0's time on an H200.
pub const GPU_LOAD: Load = Load { name: "gpu", method: Method::Join, size: 22, par: Duration::from_secs(4) };

impl Load {
    pub fn counter(self, kernel: Kernel) -> Counter {
        copies::counter(self.method, kernel)
    }

    /// The score of one spell. The counter compares every count with the published one.
    pub fn score(self, kernel: Kernel, copies: Copies, spell: Duration) -> Result<f64, Error> {
        Ok(1000.0 * self.par.as_secs_f64() * copies.rate_of(&self.counter(kernel), self.size, spell)?)
    }

    /// The score of one count. Only the card's kernels are timed, so a slow host takes longer but loses no points.
    pub fn score_on_gpu(self, counter: &Counter) -> Result<f64, Error> {
        let took = counter.gpu_time(self.size)?.max(Duration::from_nanos(1));
        Ok(1000.0 * self.par.div_duration_f64(took))
    }

    /// With any other board than its own it has another name, so that it is never compared with the real one.
    pub fn of_size(self, size: usize) -> Self {
        if size == self.size { self } else { Self { name: "test", size, ..self } }
    }
}

#[cfg(test)]
mod tests {
    use nqueens::Board;

    use super::*;

    /// If this fails, the work has changed, and `VERSION` must too.
    #[test]
    fn the_work_is_that_of_its_version_and_has_published_counts() {
        let tasks = LOADS.map(|load| {
            let board = Board::new(load.size).unwrap();
            assert!(board.has_published_count());
            load.counter(Kernel::Auto).job(&board).unwrap().tasks()
        });
        assert_eq!((VERSION, tasks), (3, [9632, 3206, 835]));
    }
}
