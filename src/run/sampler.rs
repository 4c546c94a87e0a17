//! What an estimate asks of a method: what the whole count needs, and the time of random parts of it.

use crate::error::Error;

/// What a random part of one task suggests about the whole of it.
#[derive(Clone, Copy, Debug)]
pub struct Probe {
    pub count: f64,
    /// The time that one worker would take. On the CPU it is CPU time, to which a suspension adds nothing.
    pub seconds: f64,
    /// `None` on the CPU.
    pub sides: Option<Sides>,
    /// Probes with the same number shared a list, and so are not independent.
    pub cluster: Option<usize>,
}

impl Probe {
    /// One on the CPU.
    pub fn new(count: f64, seconds: f64) -> Self {
        Self { count, seconds, sides: None, cluster: None }
    }
}

/// The wall time that some work keeps each side of a count on GPUs busy.
#[derive(Clone, Copy, Debug)]
pub struct Sides {
    /// All of them together, counting.
    pub gpus: f64,
    /// Building lists, and copying them.
    pub host: f64,
}

/// How a count fits its pool and its memory.
#[derive(Clone, Copy, Debug)]
pub struct Needs {
    /// The workers that share the count.
    pub workers: usize,
    /// The probes that may run at once.
    pub probes: usize,
    /// The most memory in use at any time.
    pub bytes: u64,
}

/// Times a random part of a task.
type Prober<'a> = dyn Fn(usize, &mut fastrand::Rng) -> Result<Probe, Error> + Sync + 'a;

/// What an estimate asks of a plan.
pub struct Sampler<'a> {
    pub needs: Needs,
    pub probe: Box<Prober<'a>>,
}
