//! The most that a number of threads can gain on this machine: the throughput of as many independent small counts.
//!
//! They wait for nothing and are perfectly balanced, so whatever they lose is the machine's doing.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use nqueens::host::default_memory;
use nqueens::{Counter, Error, Kernel};

use crate::commands::timing::BenchmarkRun;
use crate::measure::copies::{self, BYTES_PER_COPY, Copies, SMALL_COUNTS};
use crate::measure::entry::Entry;
use crate::measure::statistics::median;
use crate::options::engine::Common;
use crate::show::progress::Progress;
use crate::show::{note, plural};

const SPELL: Duration = Duration::from_millis(300);
const MOST_ROUNDS: usize = 5;

/// Measures one ceiling for each method and kernel. There is none on GPUs, or where the copies would not fit the memory.
pub fn add_ceilings(options: &Common, benchmark: &mut BenchmarkRun) -> Result<(), Error> {
    let pins = options.pinning.cpus();
    let cpus = benchmark.document.machine.cpus_within(pins);
    let fitting = (options.memory.bytes.unwrap_or_else(default_memory) / BYTES_PER_COPY) as usize;
    // More copies than CPUs would only take turns.
    let copies_of = |entry: &Entry| entry.threads.min(cpus);
    let rounds = benchmark.rounds.timed.min(MOST_ROUNDS);
    let mut progress = Progress::new("ceiling".to_owned(), benchmark.is_quiet());

    if !options.on_gpu() && benchmark.document.results.iter().any(|entry| copies_of(entry) > fitting) {
        note!("there is no ceiling past {}: more counts would not fit the memory", plural(fitting, "thread"));
    }
    let mut groups: BTreeMap<(String, String), Vec<&mut Entry>> = BTreeMap::new();
    for entry in benchmark.document.results.iter_mut().filter(|entry| !options.on_gpu() && copies_of(entry) <= fitting)
    {
        groups.entry((entry.method.clone(), entry.kernel.clone())).or_default().push(entry);
    }
    let group_count = groups.len() as f64;
    for (done, ((method, kernel), entries)) in (0..).zip(groups) {
        let Some((method, size)) = SMALL_COUNTS.into_iter().find(|(own, _)| own.to_string() == method) else {
            continue;
        };
        let counter = copies::counter(method, kernel.parse().unwrap_or(Kernel::Auto));
        let counts = Vec::from_iter(BTreeSet::from_iter(entries.iter().map(|entry| copies_of(entry))));
        let copies = Copies { threads: 1, cpus: pins, stop: &benchmark.stop.control };
        let show = |share| progress.show((f64::from(done) + share) / group_count);
        let gains = gains(&counter, size, copies, &counts, rounds, show)?;
        for entry in entries {
            let gain = gains[&copies_of(entry)];
            entry.scaling.iter_mut().for_each(|scaling| scaling.ceiling = Some(gain));
        }
    }
    Ok(())
}

/// For each of these ascending numbers of copies, its throughput over that of the first. It is the median of the ratios
/// within each round, and alternate rounds go backwards, so that drift favours none.
fn gains(
    counter: &Counter,
    size: usize,
    copies: Copies,
    counts: &[usize],
    rounds: usize,
    mut show: impl FnMut(f64),
) -> Result<BTreeMap<usize, f64>, Error> {
    if let [only] = counts {
        return Ok([(*only, 1.0)].into());
    }
    let mut rates = vec![vec![0.0; counts.len()]; rounds];
    for (round, rates) in rates.iter_mut().enumerate() {
        for turn in 0..counts.len() {
            show((round * counts.len() + turn) as f64 / (rounds * counts.len()) as f64);
            let i = if round % 2 == 0 { turn } else { counts.len() - 1 - turn };
            rates[i] = Copies { threads: counts[i], ..copies }.rate_of(counter, size, SPELL)?;
        }
    }
    let gain = |i: usize| median(rates.iter().map(|rates| rates[i] / rates[0]));
    Ok(counts.iter().enumerate().map(|(i, &count)| (count, gain(i))).collect())
}
