//! What each thread did, and when.

use std::mem;
use std::sync::Mutex;
use std::time::{Duration, Instant};

/// With more spans than this, neighbours are merged.
const MOST_SPANS: usize = 1 << 14;

/// A spell of one thread's work: a task of a search, or a list or a band of the join.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    start: Duration,
    end: Duration,
    busy: Duration,
    pieces: usize,
}

impl Span {
    /// From the start of the timeline.
    pub fn start(self) -> Duration {
        self.start
    }

    /// From the start of the timeline.
    pub fn end(self) -> Duration {
        self.end
    }

    /// Its length, less any gaps between its pieces.
    pub fn busy(self) -> Duration {
        self.busy
    }

    /// 1, unless it is several neighbours merged.
    pub fn pieces(self) -> usize {
        self.pieces
    }
}

/// What each thread did while the tasks were counted. [`Counter::timeline`](crate::Counter::timeline) asks for one.
#[derive(Clone, Debug)]
pub struct Timeline {
    lanes: Vec<Vec<Span>>,
    elapsed: Duration,
}

impl Timeline {
    /// For each thread, its spans in order. There are at most 16,384 in all.
    pub fn lanes(&self) -> impl ExactSizeIterator<Item = &[Span]> {
        self.lanes.iter().map(Vec::as_slice)
    }

    /// Its length. Planning the tasks, and the kernel's self-test, came before it.
    pub fn elapsed(&self) -> Duration {
        self.elapsed
    }
}

/// A timeline in the making.
pub struct Recorder {
    began: Instant,
    lanes: Vec<Mutex<Vec<Span>>>,
}

impl Recorder {
    pub fn new(threads: usize) -> Self {
        Self { began: Instant::now(), lanes: (0..threads).map(|_| Mutex::default()).collect() }
    }

    /// Does a piece, and enters it in the worker's lane.
    pub fn record<T>(&self, worker: usize, piece: impl FnOnce() -> T) -> T {
        let start = self.began.elapsed();
        let result = piece();
        let end = self.began.elapsed();
        let mut lane = self.lanes[worker].lock().expect("nothing panics under this lock");
        lane.push(Span { start, end, busy: end - start, pieces: 1 });
        // A count of days has millions.
        if lane.len() > 2 * MOST_SPANS {
            thin(std::slice::from_mut(&mut lane), end);
        }
        result
    }

    pub fn finish(&self) -> Timeline {
        let elapsed = self.began.elapsed();
        let lanes = self.lanes.iter().map(|lane| mem::take(&mut *lane.lock().expect("nothing panics under this lock")));
        let mut lanes: Vec<Vec<Span>> = lanes.collect();
        thin(&mut lanes, elapsed);
        Timeline { lanes, elapsed }
    }
}

/// Merges neighbours that fit within ever longer times, until few enough are left. Long pieces and
/// long gaps, which are what one looks for, go last.
fn thin(lanes: &mut [Vec<Span>], elapsed: Duration) {
    let mut grain = (elapsed / MOST_SPANS as u32).max(Duration::from_nanos(1));
    while lanes.iter().map(Vec::len).sum::<usize>() > MOST_SPANS {
        for lane in &mut *lanes {
            lane.dedup_by(|next, span| {
                let fits = next.end - span.start <= grain;
                if fits {
                    *span =
                        Span { end: next.end, busy: span.busy + next.busy, pieces: span.pieces + next.pieces, ..*span };
                }
                fits
            });
        }
        grain *= 2;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn merging_keeps_every_piece_the_busy_time_and_a_long_gap() {
        let micros = Duration::from_micros;
        let span = |at: u64| Span { start: micros(at), end: micros(at + 3), busy: micros(3), pieces: 1 };
        let lane: Vec<Span> = (0..40_000).chain(60_000..100_000).map(|i| span(4 * i)).collect();
        let mut lanes = [lane.clone(), lane];
        thin(&mut lanes, micros(400_000));
        for lane in lanes {
            assert!((MOST_SPANS / 8..=MOST_SPANS / 2).contains(&lane.len()));
            assert_eq!(lane.iter().map(|span| span.pieces).sum::<usize>(), 80_000);
            assert_eq!(lane.iter().map(|span| span.busy).sum::<Duration>(), micros(240_000));
            assert!(lane.iter().all(|span| span.end < micros(160_000) || span.start >= micros(240_000)));
        }
    }
}
