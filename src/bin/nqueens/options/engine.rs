//! What a count runs on, apart from its threads.

use clap::Args;
use nqueens::{Branching, Control, Counter, Device, Kernel, Method, Schedule, Setup};

use super::pinning::Pinning;
use super::values::{self, Numbers};

#[derive(Args, Clone, Default)]
pub struct Engine {
    /// The instruction set; one that the CPU lacks is an error
    #[arg(long, default_value = "auto", value_parser = values::kernel(), ignore_case = true)]
    pub kernel: Kernel,
    /// Rows that `search` and `classic` place before they hand out subtrees [default: set by N]
    #[arg(long, value_name = "D", allow_negative_numbers = true, value_parser = values::whole(0..=usize::MAX))]
    pub split_depth: Option<usize>,
    /// How `classic` shares out its tasks [default: stealing]
    #[arg(long, value_parser = values::name::<Schedule>(), ignore_case = true)]
    pub schedule: Option<Schedule>,
    #[command(flatten)]
    pub common: Common,
}

/// An [`Engine`] for each combination of some lists.
#[derive(Args)]
pub struct Engines {
    /// Instruction sets; one that the CPU lacks is an error
    #[arg(long, value_name = "LIST", default_value = "auto", value_delimiter = ',', value_parser = values::kernel(), ignore_case = true)]
    kernel: Vec<Kernel>,
    /// Rows that `search` and `classic` place before they hand out subtrees, such as 1,3 [default: set by N]
    #[arg(long, value_name = "LIST", allow_negative_numbers = true, value_parser = values::depths)]
    split_depth: Option<Numbers>,
    /// Ways for `classic` to share out its tasks [default: stealing]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = values::name::<Schedule>(), ignore_case = true)]
    schedule: Vec<Schedule>,
    #[command(flatten)]
    pub common: Common,
}

/// The options that never take a list.
#[derive(Args, Clone, Default)]
pub struct Common {
    #[command(flatten)]
    pub pinning: Pinning,
    /// cpu, gpu for every visible one, or a list such as gpu:0,2
    #[arg(long, default_value = "cpu")]
    pub device: Device,
    /// Run the GPU kernels that have not yet counted on a real card
    #[arg(long, hide = true)]
    pub trial_kernels: bool,
    /// The line that `search` fills next: the top row, or the one with the fewest squares [default: set by the board]
    #[arg(long, value_parser = values::name::<Branching>(), ignore_case = true)]
    pub branching: Option<Branching>,
    #[command(flatten)]
    pub memory: Memory,
}

#[derive(Args, Clone, Copy, Default)]
pub struct Memory {
    /// The most memory to use, such as 4GiB [default: half of what is there, or is allowed]
    #[arg(id = "memory", long, value_name = "SIZE", allow_hyphen_values = true, value_parser = values::bytes)]
    pub bytes: Option<u64>,
}

impl Common {
    pub fn on_gpu(&self) -> bool {
        self.device != Device::Cpu
    }
}

impl Engine {
    pub fn counter(&self, method: Method, threads: Option<usize>, control: &Control) -> Counter {
        let Common { pinning, device, trial_kernels, branching, memory } = self.common.clone();
        let counter = Counter::new().method(method).kernel(self.kernel).device(device).control(control);
        let counter = counter.trial_kernels(trial_kernels).pin(pinning.cpus().iter().copied());
        let counter = pinning.threads(threads).into_iter().fold(counter, Counter::threads);
        let counter = self.split_depth.into_iter().fold(counter, Counter::split_depth);
        let counter = self.schedule.into_iter().fold(counter, Counter::schedule);
        let counter = branching.into_iter().fold(counter, Counter::branching);
        memory.bytes.into_iter().fold(counter, Counter::memory)
    }

    /// The same without the options that this way of counting ignores.
    pub fn followed_by(mut self, setup: &Setup) -> Self {
        self.split_depth = setup.split_depth().and(self.split_depth);
        self.schedule = setup.schedule().and(self.schedule);
        self.common.branching = setup.branching().and(self.common.branching);
        if self.kernel.to_string() != setup.kernel() {
            self.kernel = Kernel::Auto;
        }
        self.common.trial_kernels &= setup.is_on_gpu();
        self
    }
}

impl Engines {
    /// Whether they have an option that leaves `auto` no choice.
    pub fn choose_a_method(&self) -> bool {
        let Self { split_depth, schedule, common, .. } = self;
        common.on_gpu() || !schedule.is_empty() || split_depth.is_some() || common.branching.is_some()
    }

    pub fn each(&self) -> Vec<Engine> {
        let mut engines = Vec::new();
        for &kernel in &self.kernel {
            for split_depth in values::or_default(Numbers::given(&self.split_depth)) {
                for schedule in values::or_default(&self.schedule) {
                    engines.push(Engine { kernel, split_depth, schedule, common: self.common.clone() });
                }
            }
        }
        engines
    }
}
