//! What the options of a count come to.

use crate::methods::method::Method;
use crate::methods::search::choice::Branching;
use crate::run::schedule::Schedule;

pub const NO_KERNEL: &str = "none";

/// How a count runs, with every default settled.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setup {
    pub(super) method: Method,
    pub(super) kernel: String,
    pub(super) is_on_gpu: bool,
    pub(super) threads: usize,
    pub(super) cpus: Vec<usize>,
    pub(super) branching: Option<Branching>,
    pub(super) split_depth: Option<usize>,
    pub(super) schedule: Option<Schedule>,
    pub(super) scheme: Option<u32>,
}

impl Setup {
    /// Never [`Method::Auto`].
    pub fn method(&self) -> Method {
        self.method
    }

    /// A [`Kernel`](crate::Kernel)'s name, `cuda`, or `none` for [`Method::Classic`] and the textbook solvers.
    pub fn kernel(&self) -> &str {
        &self.kernel
    }

    /// Whether GPUs do the counting.
    pub fn is_on_gpu(&self) -> bool {
        self.is_on_gpu
    }

    /// The CPU threads.
    pub fn threads(&self) -> usize {
        self.threads
    }

    /// The CPUs that they are [pinned](crate::Counter::pin) to, in order. It is empty if the system places them.
    pub fn cpus(&self) -> &[usize] {
        &self.cpus
    }

    /// The branching, if the method is the row search.
    pub fn branching(&self) -> Option<Branching> {
        self.branching
    }

    /// The split depth, if the method is the row search or the classic one.
    pub fn split_depth(&self) -> Option<usize> {
        self.split_depth
    }

    /// The schedule, if the method is the classic search.
    pub fn schedule(&self) -> Option<Schedule> {
        self.schedule
    }

    /// The number of its way of cutting the count into tasks. A textbook solver has none.
    pub fn scheme(&self) -> Option<u32> {
        self.scheme
    }
}
