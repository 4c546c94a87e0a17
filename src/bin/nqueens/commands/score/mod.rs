//! `nqueens score`.

mod rounds;
mod tables;

use std::time::Duration;

use anyhow::{Result, ensure};
use bytesize::ByteSize;
use nqueens::{Counter, Device, Error, Kernel};

use super::timing::{self, Drawn};
use crate::exit::Exit;
use crate::measure::score::{BYTES_PER_THREAD, GPU_LOAD};
use crate::measure::{Document, Machine};
use crate::options::values;
use crate::show::{note, plot, plural, scores};
use crate::stop::Stop;

#[derive(clap::Args)]
pub struct Args {
    /// The threads of the all-thread figures, or those that prepare a GPU's work [default: the usable CPUs]
    #[arg(short = 'j', long, value_name = "T", allow_negative_numbers = true, value_parser = values::threads)]
    threads: Option<usize>,
    /// The instruction set of the vector and memory loads
    #[arg(long, default_value = "auto", value_parser = values::name::<Kernel>(), ignore_case = true)]
    kernel: Kernel,
    /// cpu; or gpu, or a list such as gpu:0,2, to rate each of those cards instead
    #[arg(long, default_value = "cpu")]
    device: Device,
    /// Another board for the GPUs, small enough for the emulator
    #[arg(long, hide = true, default_value_t = GPU_LOAD.size, value_parser = values::size)]
    gpu_size: usize,
    /// Bind each thread to a CPU, on Linux distinct physical cores first; macOS cannot
    #[arg(long)]
    pin: bool,
    /// About how long to measure
    #[arg(long, value_name = "TIME", default_value = "30s", allow_hyphen_values = true, value_parser = values::duration)]
    duration: Duration,
    /// A name for this score, for `report` to show
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    label: Option<String>,
    #[command(flatten)]
    drawn: Drawn,
}

pub fn run(args: &Args) -> Result<Exit> {
    let (mut output, plot) = args.drawn.open(&[])?;
    let machine = Machine::detect();
    let stop = Stop::watch(None)?;
    let threads = args.threads.unwrap_or(machine.usable_cpus.min(Counter::MAX_THREADS));
    let scorer = rounds::Scorer { args, machine: &machine, threads, pins: timing::pins(args.pin), stop: &stop.control };
    let measured = if args.device == Device::Cpu {
        refuse_too_many(threads, &machine)?;
        scorer.rate_cpu()
    } else {
        scorer.rate_gpus()
    };
    let figures = match measured {
        Err(Error::Cancelled) => {
            note!("stopped by {}: there is no score", stop.cause());
            return Ok(Exit::Incomplete);
        }
        figures => figures?,
    };

    let document = Document { label: args.label.clone(), ..Document::new("score", machine, figures) };
    let is_busy = document.results.iter().any(|figure| timing::is_busy(&figure.doubts));
    args.drawn.write_measured(&mut output, tables::all(&document), is_busy, None, &document)?;
    if let Some(plot) = plot {
        let name = document.label.as_ref().unwrap_or(&document.machine.cpu);
        plot.write_bytes(plot::sheet(scores::bars(&[(name, &document.results)]))?.as_bytes())?;
    }
    Ok(Exit::Done)
}

fn refuse_too_many(threads: usize, machine: &Machine) -> Result<()> {
    let needed = ByteSize(threads as u64 * BYTES_PER_THREAD);
    let usable = ByteSize(machine.memory_bytes);
    ensure!(
        needed <= usable,
        "{} may take {needed} of memory, and there is {usable}: give fewer --threads",
        plural(threads, "thread")
    );
    Ok(())
}
