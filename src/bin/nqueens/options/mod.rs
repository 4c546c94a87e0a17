//! Options that several commands share, so that each means the same in all of them.

mod constraints;
pub mod values;

pub use constraints::Constraints;

use std::path::PathBuf;

use anyhow::anyhow;
use clap::Args;
use nqueens::{Board, Branching, Control, Counter, Device, Kernel, Method, Setup};

use crate::show::export::Format;

/// What a count runs on, apart from its threads.
#[derive(Args)]
pub struct Engine {
    /// The instruction set; one that the CPU lacks is an error
    #[arg(long, default_value = "auto", value_parser = values::name::<Kernel>(), ignore_case = true)]
    pub kernel: Kernel,
    /// cpu, gpu for every visible one, or a list such as gpu:0,2
    #[arg(long, default_value = "cpu")]
    pub device: Device,
    /// Rows that `search` places before it hands out subtrees [default: set by N]
    #[arg(long, value_name = "D", allow_negative_numbers = true, value_parser = values::whole(0..=usize::MAX))]
    pub split_depth: Option<usize>,
    /// The line that `search` fills next: the top row, or the one with the fewest squares [default: set by the board]
    #[arg(long, value_parser = values::name::<Branching>(), ignore_case = true)]
    pub branching: Option<Branching>,
    /// How the join on an even board is cut into tasks; 1 fits files of release 0.1.0 [default: the checkpoint's, else 2]
    #[arg(long, value_name = "S")]
    pub scheme: Option<u32>,
    /// The most memory to use, such as 4GiB [default: half of what this process may]
    #[arg(long, value_name = "SIZE", allow_hyphen_values = true, value_parser = values::bytes)]
    pub memory: Option<u64>,
}

impl Engine {
    pub fn on_gpu(&self) -> bool {
        self.device != Device::Cpu
    }

    pub fn counter(&self, method: Method, threads: Option<usize>, control: &Control) -> Counter {
        let counter = Counter::new().method(method).kernel(self.kernel).device(self.device.clone()).control(control);
        let counter = threads.into_iter().fold(counter, Counter::threads);
        let counter = self.split_depth.into_iter().fold(counter, Counter::split_depth);
        let counter = self.branching.into_iter().fold(counter, Counter::branching);
        let counter = self.scheme.into_iter().fold(counter, Counter::scheme);
        self.memory.into_iter().fold(counter, Counter::memory)
    }
}

/// How a count would run. If the options do not go together, the error names any method that would do.
pub fn setup(counter: &Counter, board: &Board) -> anyhow::Result<Setup> {
    counter.setup(board).map_err(|error| {
        let fits = |method: &Method| counter.clone().method(*method).setup(board).is_ok();
        let others: Vec<String> =
            [Method::Join, Method::Search].into_iter().filter(fits).map(|m| m.to_string()).collect();
        if others.is_empty() { error.into() } else { anyhow!("{error}: use --method {}", others.join(" or ")) }
    })
}

#[derive(Args)]
pub struct Threads {
    /// Worker threads, 1 to 4096 [default: RAYON_NUM_THREADS, else the usable CPUs]
    #[arg(short = 'j', long, value_name = "T", allow_negative_numbers = true, value_parser = values::threads)]
    pub threads: Option<usize>,
}

#[derive(Args)]
pub struct OneMethod {
    /// join and search are fast and parallel; bitmask, sets and scan are the textbook solvers
    #[arg(long, default_value = "auto", value_parser = values::name::<Method>(), ignore_case = true)]
    pub method: Method,
}

/// Where results go.
#[derive(Args)]
pub struct Output {
    /// Write the results to this file; it is checked before the work starts
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// No progress and no summary
    #[arg(short, long)]
    pub quiet: bool,
}

/// Where results go, and in what form.
#[derive(Args)]
pub struct Results {
    /// The form of the results
    #[arg(long, value_enum, default_value = "text", ignore_case = true)]
    pub format: Format,
    #[command(flatten)]
    pub to: Output,
}
