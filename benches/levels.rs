//! The join's time on one thread, level by level, and what other thresholds would make of it:
//!
//! ```sh
//! cargo bench --bench levels -- 21                                  # counts each level
//! cargo bench --bench levels -- 28 samples=6 levels=8,9             # estimates two
//! cargo bench --bench levels -- 26 counts_a_task=true               # checks each estimate by a whole task
//! cargo bench --bench levels -- 20 rounds=3 / widest=8 / scheme=1   # sets two changes against the usual
//! ```
//!
//! Settings before the first `/` hold throughout. They are `samples`, `rounds` and `levels`; and `scheme`, `kernel`,
//! `memory`, `counts_a_task` and the fields of `Tuning`, which may also follow a `/`. Rounds alternate, and the least time counts.

use std::error::Error;

use bytesize::ByteSize;
use nqueens::Kernel;
use nqueens::internal::{LevelProfile, Profiler, Scheme, Tuning};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn set(profiler: &mut Profiler, setting: &str) -> Result<()> {
    let (name, value) = setting.split_once('=').ok_or("a setting is NAME=VALUE")?;
    let bytes = || value.parse::<ByteSize>().map(|bytes| bytes.as_u64() as usize);
    let tuning = &mut profiler.tuning;
    match name {
        "scheme" if value == "1" => profiler.scheme = Scheme::Fixed,
        "kernel" => {
            profiler.kernel = value.parse()?;
            tuning.slots_from = Tuning::for_this_cpu(profiler.size, 1, profiler.kernel).slots_from;
        }
        "memory" => profiler.memory = Some(bytes()? as u64),
        "counts_a_task" => profiler.counts_a_task = value.parse()?,
        "slots_from" => tuning.slots_from = value.parse()?,
        "filters_from" => tuning.filters_from = value.parse()?,
        "widening_from" => tuning.widening_from = value.parse()?,
        "folds" => tuning.folds = value.parse()?,
        "turns_rows_from" => tuning.turns_rows_from = value.parse()?,
        "sparse_from" => tuning.sparse_from = value.parse()?,
        "widens_slots" => tuning.widens_slots = value.parse()?,
        "wide_slots_from" => tuning.wide_slots_from = value.parse()?,
        "widest" if value.parse::<usize>()?.is_power_of_two() => tuning.widest = value.parse()?,
        "cache_bytes" => tuning.cache_bytes = bytes()?,
        "band_bytes" => tuning.band_bytes = bytes()?,
        "strips" => tuning.strips = value.parse()?,
        "fetches_ahead_from" => tuning.fetches_ahead_from = bytes()?,
        "sparse_band_bytes" => tuning.sparse_band_bytes = bytes()?,
        "band_queries" => tuning.band_queries = value.parse()?,
        "large_cells_from" => tuning.large_cells_from = value.parse()?,
        _ => return Err(format!("there is no setting {setting}").into()),
    }
    Ok(())
}

/// The best time of each profiler.
fn alternate(profilers: &[Profiler], k: usize, samples: usize, rounds: usize) -> Result<Vec<LevelProfile>> {
    let mut best = Vec::from_iter(profilers.iter().map(|_| LevelProfile { seconds: f64::MAX, ..Default::default() }));
    for round in 0..rounds {
        for turn in 0..profilers.len() {
            let i = if round % 2 == 0 { turn } else { profilers.len() - 1 - turn };
            let profile = profilers[i].time(k, samples)?;
            if profile.seconds < best[i].seconds {
                best[i] = profile;
            }
        }
    }
    Ok(best)
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    let size = arguments.first().map_or(Ok(18), |size| size.parse())?;
    let mut parts = arguments.get(1..).unwrap_or_default().split(|argument| argument == "/");

    let tuning = Tuning::for_this_cpu(size, 1, Kernel::Auto);
    let scheme = if size % 2 == 0 { Scheme::Sliding } else { Scheme::Fixed };
    let mut usual = Profiler { size, scheme, tuning, kernel: Kernel::Auto, memory: None, counts_a_task: false };
    let mut levels = usual.levels();
    let mut samples = if size <= 22 { 0 } else { 8 };
    let mut rounds = 1;
    for setting in parts.next().unwrap_or_default() {
        match setting.split_once('=') {
            Some(("samples", value)) => samples = value.parse()?,
            Some(("rounds", value)) => rounds = value.parse()?,
            Some(("levels", list)) => {
                levels = list.split(',').map(str::parse).collect::<std::result::Result<_, _>>()?
            }
            _ => set(&mut usual, setting)?,
        }
    }
    let mut names = vec![String::new()];
    let mut profilers = vec![usual];
    for changes in parts {
        let mut changed = usual;
        changes.iter().try_for_each(|setting| set(&mut changed, setting))?;
        names.push(changes.join(" "));
        profilers.push(changed);
    }

    println!(
        "| level | with | heavy colour | seconds | ratio | lists | row sets | groups | samples counted twice | seconds sampled |"
    );
    println!("| ---: | --- | --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: |");
    let mut totals = vec![0.0; profilers.len()];
    let mut tasks = Vec::new();
    for k in levels {
        let profiles = alternate(&profilers, k, samples, rounds)?;
        for ((name, profile), total) in names.iter().zip(&profiles).zip(&mut totals) {
            let LevelProfile {
                technique, seconds, building_seconds, sampled_seconds, groups, row_sets, repeated, ..
            } = profile;
            let ratio = seconds / profiles[0].seconds;
            let sampled = match samples {
                0 => "| | | |".to_owned(),
                _ => format!(
                    "{:.1}% | {row_sets:.1} | {groups:.0} | {repeated} | {sampled_seconds:.3}",
                    100.0 * building_seconds / seconds
                ),
            };
            println!("| {k} | {name} | {technique} | {seconds:.3e} | {ratio:.3} | {sampled} |");
            *total += seconds;
            if let Some([took, expected]) = profile.task_seconds {
                tasks.push(format!("A task of level {k} took {took:.1} s, against an estimate of {expected:.1} s."));
            }
        }
    }
    for (name, total) in names.iter().zip(&totals) {
        println!("| all | {name} | | {total:.3e} | {:.3} | | | | | |", total / totals[0]);
    }
    tasks.iter().for_each(|task| println!("\n{task}"));
    Ok(())
}
