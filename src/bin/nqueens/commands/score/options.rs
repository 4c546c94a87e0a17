//! The options of a score.

use std::time::Duration;

use nqueens::{Device, Kernel};

use crate::measure::score::GPU_LOAD;
use crate::options::outputs::Drawn;
use crate::options::pinning::Pinning;
use crate::options::values;

#[derive(clap::Args)]
pub struct Args {
    /// The threads of the all-thread figures, or those that prepare a GPU's work [default: the usable CPUs]
    #[arg(short = 'j', long, value_name = "T", allow_negative_numbers = true, value_parser = values::threads)]
    pub threads: Option<usize>,
    /// The instruction set of the vector and memory loads
    #[arg(long, default_value = "auto", value_parser = values::kernel(), ignore_case = true)]
    pub kernel: Kernel,
    /// cpu; or gpu, or a list such as gpu:0,2, to rate each of those cards instead
    #[arg(long, default_value = "cpu")]
    pub device: Device,
    /// Another board for the GPUs, small enough for the emulator
    #[arg(long, hide = true, default_value_t = GPU_LOAD.size, value_parser = values::size)]
    pub gpu_size: usize,
    /// Rate each CPU by itself, or each that --pin lists, and name any that is slower than its kind
    #[arg(long, conflicts_with_all = ["threads", "device"])]
    pub per_core: bool,
    #[command(flatten)]
    pub pinning: Pinning,
    /// About how long to measure; --per-core takes at least 2 s for each CPU
    #[arg(long, value_name = "TIME", default_value = "30s", allow_hyphen_values = true, value_parser = values::duration)]
    pub duration: Duration,
    /// A name for this score, for `report` to show
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub label: Option<String>,
    #[command(flatten)]
    pub drawn: Drawn,
}
