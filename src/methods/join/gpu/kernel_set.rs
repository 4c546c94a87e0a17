//! The two sets of kernels, and what each asks of the host.

use std::borrow::Cow;

use strum::{Display, VariantArray};

use super::layout::{
    DeviceTable, PAIRED_ROWS, SHARED_BESIDE_TABLES, THREADS, TRIAL_SHARED_FIXED, TRIAL_SHARED_PER_THREAD,
};
use crate::methods::join::geometry::level::Level;
use crate::methods::join::geometry::lines::Parity;
use crate::methods::join::lists::steps::TEAM;
use crate::methods::join::schedule::strategy::LevelStrategy;
use crate::methods::join::tuning::{QueryForm, Technique, Tuning};

/// The groups that a thread block takes at once.
pub const GROUPS_AT_ONCE: usize = THREADS / TEAM;

/// The kernels of a set, in the order in which a batch runs them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Program {
    Tabulate,
    Weigh,
    Multiply,
    /// The PTX that has run on a card knows it by this name.
    #[strum(to_string = "scan")]
    Sparse,
}

/// A build of the kernels, with the thresholds that suit it. No count depends on them.
#[derive(Clone, Debug)]
pub struct KernelSet {
    /// Whether it is a build of `trial.cu`, rather than of `proven.cu`.
    pub is_trial: bool,
    /// The build itself.
    pub ptx: Cow<'static, str>,
    /// The threads in a block of its joins.
    pub threads: usize,
    /// The most row sets in a wide tree; a power of two.
    pub widest: usize,
    /// The trial kernels take the heavy queries in bunches if that colour has this many more queens than the other.
    pub bunches_from: usize,
    /// A band's table, outside the sparse levels.
    pub band_bytes: usize,
    /// The same in the sparse levels.
    pub sparse_band_bytes: usize,
}

impl KernelSet {
    /// The kernels that have counted on a real card. A band's table should stay in L2, of which a T4 has 4 MiB.
    pub const PROVEN: Self = Self {
        is_trial: false,
        ptx: Cow::Borrowed(include_str!("kernels/proven.ptx")),
        threads: THREADS,
        widest: Tuning::USUAL.widest,
        bunches_from: usize::MAX,
        band_bytes: 4 << 20,
        sparse_band_bytes: 4 << 20,
    };

    /// The kernels with queues and bunches. The thresholds are guesses for an H100, which has 50 MiB of L2. Sparse levels
    /// hardly read their tables, and long lists make better bunches, so their bands are large and their trees narrow.
    pub const TRIAL: Self = Self {
        is_trial: true,
        ptx: Cow::Borrowed(include_str!("kernels/trial.ptx")),
        threads: THREADS,
        widest: 4,
        bunches_from: 3,
        band_bytes: 16 << 20,
        sparse_band_bytes: 128 << 20,
    };

    /// A kernel's name in the PTX.
    pub(super) fn entry(&self, program: Program) -> String {
        if self.is_trial && program != Program::Weigh { format!("trial_{program}") } else { program.to_string() }
    }

    pub(super) fn block_threads(&self, program: Program) -> usize {
        if program == Program::Weigh { THREADS } else { self.threads }
    }

    /// The shared memory that a thread block takes, for queries of `rows` rows and `width` columns.
    pub(super) fn shared_bytes(&self, rows: usize, width: usize) -> usize {
        /// A row of a pair table has a bit for each slot.
        const ROW: usize = 64;
        if !self.is_trial {
            return SHARED_BESIDE_TABLES + ROW * (rows / 2 * width * width + rows % 2 * width).max(1);
        }
        // Tables come in couples, each of which serves four rows of queens.
        let couples = rows.clamp(1, PAIRED_ROWS).div_ceil(4);
        TRIAL_SHARED_FIXED + TRIAL_SHARED_PER_THREAD * self.threads + couples * 2 * ROW * width * width
    }

    /// The most that any join of a level takes.
    pub(super) fn most_shared_bytes(&self, level: &Level) -> usize {
        self.shared_bytes(most_query_rows(level), level.family(Parity::Even).width)
    }

    /// The CPU's thresholds, as these kernels need them in one level.
    pub(super) fn tuning(&self, level: &Level, tuning: Tuning) -> Tuning {
        // No card has timed wide trees outside the sparse levels, or trees with images.
        let tuning = Tuning { widens_slots: false, turns_rows_from: usize::MAX, ..tuning };
        let is_sparse = tuning.technique(level, level.heavy()) == Technique::Sparse;
        // The queued kernels read only the first eight queens of a query. No light colour has more.
        let wants_bunches = is_sparse || level.surplus() >= self.bunches_from || most_query_rows(level) > PAIRED_ROWS;
        let tuning = Tuning {
            slots_from: 0.0,
            query_form: if self.is_trial && wants_bunches { QueryForm::Bunches } else { QueryForm::Steps },
            widest: tuning.widest.min(self.widest),
            ..tuning
        };
        let widest = LevelStrategy::new(level, tuning, |_| true);
        let band_bytes = if is_sparse { self.sparse_band_bytes } else { self.band_bytes };
        let passes = band_bytes / DeviceTable::bytes(GROUPS_AT_ONCE, widest.width * widest.most_rows(level));
        Tuning { band_groups: tuning.band_groups.min(passes.max(1) * GROUPS_AT_ONCE), ..tuning }
    }
}

fn most_query_rows(level: &Level) -> usize {
    level.queens(level.heavy()).div_ceil(2)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::limits::MAX_SIZE;
    use crate::run::task::{Pass, Scheme};

    fn levels(largest: usize) -> impl Iterator<Item = Level> {
        (0..=largest).flat_map(|size| Level::all(size, Pass::all(false), Scheme::Sliding))
    }

    #[test]
    fn boards_up_to_28_fit_the_shared_memory_of_a_t4_and_up_to_30_that_of_an_rtx_4090() {
        for kernels in [KernelSet::PROVEN, KernelSet::TRIAL] {
            for (largest, shared_bytes) in [(28, 64 << 10), (30, 99 << 10)] {
                assert!(levels(largest).all(|level| kernels.most_shared_bytes(&level) <= shared_bytes));
            }
        }
    }

    #[test]
    fn no_light_query_is_too_long_for_the_queued_kernels() {
        assert!(levels(MAX_SIZE).all(|level| level.queens(level.light()).div_ceil(2) <= PAIRED_ROWS));
    }
}
