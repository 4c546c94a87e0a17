//! Times each GPU kernel on sampled tasks of each level, and sets builds side by side.
//!
//! ```sh
//! cargo bench --bench gpu_kernels -- 28 --samples 3 proven trial trial,widest=16,band=32MiB trial,ptx=other.ptx
//! ```
//!
//! A build is `proven` or `trial`, with any of `ptx`, `widest`, `bunches_from`, `band` and `sparse_band`.
//! `scripts/build-ptx FILE` makes other PTX. Every build counts the same tasks, and they must agree. The times are of
//! the kernels alone, on the first GPU, and scaled from the sample to the whole level.

use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};
use bytesize::ByteSize;
use clap::Parser;
use nqueens::internal::KernelSet;
use nqueens::internal::gpu::{LevelSample, time_kernels};

/// A lead smaller than this could be chance, with so few samples.
const CLEAR_LEAD: f64 = 1.1;

#[derive(Parser)]
struct Args {
    #[arg(default_value_t = 24)]
    size: usize,
    #[arg(default_values = ["proven", "trial"])]
    builds: Vec<String>,
    /// The tasks of each level
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..))]
    samples: u16,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn kernel_set(build: &str) -> Result<KernelSet> {
    let mut settings = build.split(',');
    let mut kernels = match settings.next() {
        Some("proven") => KernelSet::PROVEN,
        Some("trial") => KernelSet::TRIAL,
        _ => bail!("it must start with proven or trial"),
    };
    let bytes = |text| ByteSize::from_str(text).map(|size| size.0 as usize).map_err(anyhow::Error::msg);
    for setting in settings {
        match setting.split_once('=') {
            Some(("widest", value)) => kernels.widest = value.parse()?,
            Some(("bunches_from", value)) => kernels.bunches_from = value.parse()?,
            Some(("band", value)) => kernels.band_bytes = bytes(value)?,
            Some(("sparse_band", value)) => kernels.sparse_band_bytes = bytes(value)?,
            Some(("ptx", path)) => {
                let ptx = std::fs::read_to_string(path)?;
                // The first kernel is a join, and its launch bounds give its threads.
                let threads = ptx.split_once(".maxntid ").and_then(|(_, bounds)| bounds.split(',').next());
                kernels.threads = threads.context("the PTX has no launch bounds")?.parse()?;
                kernels.ptx = ptx.into();
            }
            _ => bail!("{setting:?} is not a setting"),
        }
    }
    ensure!(kernels.widest.is_power_of_two(), "widest must be a power of two");
    Ok(kernels)
}

fn seconds(sample: &LevelSample) -> f64 {
    sample.seconds.iter().map(|(_, seconds)| seconds).sum()
}

fn main() -> Result<()> {
    let Args { size, builds, samples, .. } = Args::parse();
    let sets = builds.iter().map(|build| kernel_set(build).with_context(|| format!("build {build}")));
    let sets = sets.collect::<Result<Vec<_>>>()?;
    let card = nqueens::host::gpus()?[0].name().to_owned();
    let timed = sets.iter().map(|kernels| time_kernels(size, samples.into(), kernels));
    let timed = timed.collect::<Result<Vec<_>, _>>()?;

    let kernels = &timed[0].first().context("this board has no work")?.seconds;
    let names: Vec<&str> = kernels.iter().map(|(name, _)| name.as_str()).collect();
    println!("Estimated seconds for N = {size} on {card}, from {samples} tasks of each level.\n");
    println!("| level | build | {} | all |", names.join(" | "));
    println!("| ---: | --- |{}", " ---: |".repeat(names.len() + 1));
    for (index, first) in timed[0].iter().enumerate() {
        for (build, levels) in builds.iter().zip(&timed) {
            let own = &levels[index];
            ensure!(
                own.counts == first.counts,
                "{build} counted {:?}, but {} {:?}",
                own.counts,
                builds[0],
                first.counts
            );
            let each: Vec<String> = own.seconds.iter().map(|(_, seconds)| format!("{seconds:.2}")).collect();
            println!("| {} | {build} | {} | {:.2} |", own.level, each.join(" | "), seconds(own));
        }
    }

    let mut totals: Vec<(f64, &String)> =
        timed.iter().map(|levels| levels.iter().map(seconds).sum()).zip(&builds).collect();
    totals.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (least, fastest) = totals[0];
    println!("\nFastest at N = {size}: {fastest}, with {least:.2} s.");
    for &(total, build) in &totals[1..] {
        let verdict = if total > CLEAR_LEAD * least { "should go" } else { "is too close to call" };
        println!("{build} takes {:.2} times as long, and {verdict}.", total / least);
    }
    Ok(())
}
