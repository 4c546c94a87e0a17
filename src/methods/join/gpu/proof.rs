//! Opening GPUs. None is trusted with a count until it has given answers that can be checked.

use std::collections::BTreeSet;

use super::device::{Device, refuse_unfit};
use super::driver::{Gpu, visible_gpus};
use super::kernel_set::KernelSet;
use super::plan::GpuJoin;
use crate::board::published;
use crate::error::Error;
use crate::methods::join::geometry::level::Level;
use crate::methods::join::tuning::Tuning;
use crate::run::budget::Budget;
use crate::run::pool::Pool;
use crate::run::task::{Pass, Scheme};

/// Between them, these take every kernel, circles, odd boards, deep and wide trees, and counters that roll over.
const PROOFS: [(usize, Scheme, Tuning); 4] = [
    (10, Scheme::Sliding, Tuning::USUAL),
    (9, Scheme::Fixed, Tuning::USUAL),
    (10, Scheme::Fixed, Tuning { sparse_from: 2, leaf: 4, band_groups: 3, copies: 1, ..Tuning::LOWERED[0] }),
    (8, Scheme::Sliding, Tuning::LOWERED[1]),
];

/// These overflow the queues of the trial kernels: those of both queued ones, and then, with several bunches, the
/// other's.
const QUEUE_PROOFS: [(usize, Scheme, Tuning); 2] = [
    (6, Scheme::Fixed, Tuning { copies: 250, ..Tuning::USUAL }),
    (8, Scheme::Fixed, Tuning { copies: 150, sparse_from: 0, leaf: 2, ..Tuning::USUAL }),
];

const SPOT_CHECKED_FROM: usize = 20;

/// Opens the GPUs that are asked for.
pub(super) fn open(device: &Device, kernels: &KernelSet, pool: &Pool) -> Result<Vec<Gpu>, Error> {
    let visible = visible_gpus()?;
    let asked: BTreeSet<usize> = match device {
        Device::Gpus(ordinals) => ordinals.iter().copied().collect(),
        _ => (0..visible.len()).collect(),
    };
    let &last = asked.last().ok_or(Error::BadDevice)?;
    if last >= visible.len() {
        return Err(Error::Gpu(format!("there is no GPU {last}: the driver shows {}, numbered from 0", visible.len())));
    }
    let problems: Vec<_> = visible.into_iter().map(|gpu| gpu.problem).enumerate().collect();
    refuse_unfit(&problems, |ordinal| asked.contains(&ordinal))?;
    let ordinals = Vec::from_iter(asked);
    pool.map(ordinals.len(), ordinals.len(), |i| Gpu::open(ordinals[i], kernels))
}

/// Has a GPU count small boards whose answers are known, and gives it back.
pub(super) fn self_test(gpu: Gpu, kernels: &KernelSet, pool: &Pool) -> Result<Vec<Gpu>, Error> {
    let name = format!("GPU {}", gpu.limits.ordinal);
    let mut alone = vec![gpu];
    for (size, scheme, tuning) in PROOFS.into_iter().chain(QUEUE_PROOFS.into_iter().filter(|_| kernels.is_trial)) {
        let levels = Level::all(size, Pass::all(false), scheme);
        let small = GpuJoin::on(alone, kernels, levels, tuning, Budget::new(size, None), pool)?;
        published::TOTAL.prove_multiple(size, tuning.inflation(), small.count_known_board(pool)?, &name)?;
        alone = small.gpus;
    }
    Ok(alone)
}

impl GpuJoin {
    /// Opens the GPUs, and has each prove itself.
    pub fn new(
        levels: Vec<Level>,
        device: &Device,
        kernels: &KernelSet,
        budget: Budget,
        pool: &Pool,
    ) -> Result<Self, Error> {
        let mut proven = Vec::new();
        for gpu in open(device, kernels, pool)? {
            proven.extend(self_test(gpu, kernels, pool)?);
        }
        let is_large = levels.iter().any(|level| level.size >= SPOT_CHECKED_FROM);
        let join = Self::on(proven, kernels, levels, Tuning::USUAL, budget, pool)?;
        if is_large {
            join.spot_check(pool)?;
        }
        Ok(join)
    }
}
