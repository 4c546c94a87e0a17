//! Options that several commands share, so that each means the same in all of them.

mod position;
pub mod values;

pub use position::Position;

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use nqueens::internal::{Branching, Device, Request};
use nqueens::{Control, Kernel, Method};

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
    /// The most memory to use, such as 4GiB [default: half of what this process may]
    #[arg(long, value_name = "SIZE", allow_hyphen_values = true, value_parser = values::bytes)]
    pub memory: Option<u64>,
}

impl Engine {
    pub fn on_gpu(&self) -> bool {
        self.device != Device::Cpu
    }

    pub fn request(&self, method: Method, threads: Option<usize>, control: &Control) -> Request {
        let Self { kernel, ref device, split_depth, branching, memory } = *self;
        Request {
            method,
            threads,
            kernel,
            device: device.clone(),
            split_depth,
            branching,
            memory,
            control: control.clone(),
            ..Request::default()
        }
    }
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Csv,
    Json,
    Markdown,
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
