//! Keeping launches short, on a card whose display has a watchdog.
//!
//! No card's speed is known in advance. So launches start tiny, and each is sized from the time that the one before
//! took. They aim at a tenth of the half second that they must stay under, because their work is only estimated.
//!
//! A card runs a *wave* of blocks, one on each multiprocessor, in the time of one. So a launch is whole waves: a
//! smaller one would be no shorter, and would make the card seem slow.

use std::ops::Range;
use std::time::Duration;

use super::batch::Meeting;

const AIM: Duration = Duration::from_millis(50);

/// The work of the first launch, unless one wave has more: microseconds on any card.
const FIRST_WORK: f64 = 65_536.0;

/// Roughly what a block of an order takes, in tests of one query, if its queries are filtered by these diagonals.
pub fn block_work(meeting: &Meeting, filter: u32) -> f64 {
    /// Filling the pair tables, and emptying one group's counters.
    const PER_BLOCK: f64 = 1000.0;
    const PER_GROUP: f64 = 32.0;
    // Each central diagonal rules out about half of the queries.
    let passing = 0.5f64.powi(filter.count_ones() as i32);
    if meeting.is_bunched {
        PER_BLOCK + meeting.queries * (passing + 1.0 / 2048.0)
    } else {
        PER_BLOCK + meeting.queries * (passing + 1.0 / 128.0) + PER_GROUP * f64::from(meeting.order.table.groups)
    }
}

/// How much work one kernel's next launch may have.
#[derive(Clone, Copy)]
pub struct Allowance {
    work: f64,
    /// The blocks in a wave.
    wave: usize,
}

impl Allowance {
    pub fn new(multiprocessors: usize) -> Self {
        Self { work: FIRST_WORK, wave: multiprocessors.max(1) }
    }

    /// The blocks of the next launch, from `first` on, given the work of each. It has at least one wave.
    pub fn next_launch(self, work: &[f64], first: usize) -> Range<usize> {
        let mut left = self.work;
        let fits = |wave: &&[f64]| {
            left -= wave.iter().sum::<f64>();
            left >= 0.0
        };
        let waves = work[first..].chunks(self.wave).take_while(fits).count().max(1);
        first..work.len().min(first + waves * self.wave)
    }

    pub fn learn(&mut self, work: f64, took: Duration) {
        let at_this_pace = work * AIM.div_duration_f64(took);
        // A small launch says little of a large one's pace, so one that was quick lowers nothing, and at most doubles.
        self.work = if took > AIM { at_this_pace } else { at_this_pace.min(2.0 * work).max(self.work) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// With a fake clock, on cards from far slower than any to far faster, and estimates that are up to 8 times out.
    #[test]
    fn launches_stay_under_half_a_second_and_grow_long_enough_to_fill_a_card() {
        let mut rng = fastrand::Rng::with_seed(21);
        for tests_per_second in [1e7, 1e9, 1e11] {
            let work: Vec<f64> = (0..200_000).map(|_| tests_per_second * 1e-4 * (0.1 + rng.f64())).collect();
            let slowness: Vec<f64> = (0..20).map(|_| 8f64.powf(rng.f64())).collect();
            let mut allowance = Allowance::new(1);
            let mut times = Vec::new();
            let mut done = 0;
            while done < work.len() {
                let blocks = allowance.next_launch(&work, done);
                assert_eq!(blocks.start, done);
                done = blocks.end;
                let real: f64 = blocks.clone().map(|block| work[block] * slowness[block / 10_000]).sum();
                let seconds = 20e-6 + real / tests_per_second;
                allowance.learn(work[blocks].iter().sum(), Duration::from_secs_f64(seconds));
                times.push(seconds);
            }
            assert!(times.iter().all(|&seconds| seconds < 0.5));
            assert!(times.iter().sum::<f64>() / times.len() as f64 > 0.04);
        }
    }

    /// The card's multiprocessors each take one block at a time.
    #[test]
    fn slow_blocks_still_fill_a_card() {
        const MULTIPROCESSORS: usize = 132;
        let work = vec![1e6; 100 * MULTIPROCESSORS];
        for block_time in [1, 24, 26, 49, 60, 300].map(Duration::from_millis) {
            let mut allowance = Allowance::new(MULTIPROCESSORS);
            let mut took_in_all = Duration::ZERO;
            let mut done = 0;
            while done < work.len() {
                let blocks = allowance.next_launch(&work, done);
                let took = block_time * blocks.len().div_ceil(MULTIPROCESSORS) as u32;
                assert!(took <= AIM.max(block_time));
                took_in_all += took;
                done = blocks.end;
                allowance.learn(work[blocks].iter().sum(), took);
            }
            assert_eq!(took_in_all, 100 * block_time);
        }
    }
}
