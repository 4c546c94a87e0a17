//! `nqueens score`.

pub mod options;
mod rounds;
mod tables;

use anyhow::{Result, ensure};
use bytesize::ByteSize;
use nqueens::{Counter, Device, Error};

use crate::allocator;
use crate::commands::timing::{self};
use crate::exit::Exit;
use crate::measure::document::Document;
use crate::measure::machine::Machine;
use crate::measure::score::BYTES_PER_THREAD;
use crate::show::plot;
use crate::show::scores;
use crate::show::{note, plural};
use crate::stop::Stop;
use options::Args;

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
        allocator::fit_budget(None, Some(threads));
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
