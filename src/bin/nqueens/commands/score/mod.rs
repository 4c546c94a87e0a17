//! `nqueens score`.

pub mod options;
mod rounds;

use anyhow::{Result, anyhow, ensure};
use bytesize::ByteSize;
use nqueens::host::{Layout, Placement};
use nqueens::{Counter, Device, Error};

use crate::exit::Exit;
use crate::measure::copies::BYTES_PER_COPY;
use crate::measure::document::Document;
use crate::measure::machine::Machine;
use crate::measure::saved::Saved;
use crate::show::{note, plural};
use crate::stop::Stop;
use crate::{allocator, report};
use options::Args;

pub fn run(args: &Args) -> Result<Exit> {
    let mut outputs = args.drawn.open(&[])?;
    let machine = Machine::detect();
    let stop = Stop::watch(None)?;
    let threads = args.pinning.threads(args.threads).unwrap_or(machine.usable_cpus.min(Counter::MAX_THREADS));
    let scorer = rounds::Scorer { args, machine: &machine, threads, stop: &stop.control };
    let measured = if args.per_core {
        scorer.rate_each(&cpus_to_rate(args)?)
    } else if args.device == Device::Cpu {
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

    let rounds = plural(figures[0].samples.len(), "round");
    let document = Document { label: args.label.clone(), ..Document::new("score", machine, figures) };
    let mut page = report::page_of(Saved::Scores(document.clone()));
    page.notes.push(format!("A load's figure is the best of {rounds}; every count matches OEIS A000170."));
    outputs.write_measured(&page, document)?;
    Ok(Exit::Done)
}

fn cpus_to_rate(args: &Args) -> Result<Vec<usize>> {
    match args.pinning.cpus() {
        [] => Layout::detect()
            .order(Placement::Compact)
            .map_err(|reason| anyhow!("--per-core must pin a thread: {reason}")),
        listed => Ok(listed.to_vec()),
    }
}

fn refuse_too_many(threads: usize, machine: &Machine) -> Result<()> {
    let needed = ByteSize(threads as u64 * BYTES_PER_COPY);
    let usable = ByteSize(machine.memory_bytes);
    ensure!(
        needed <= usable,
        "{} may take {needed} of memory, and there is {usable}: give fewer --threads",
        plural(threads, "thread")
    );
    Ok(())
}
