//! `nqueens report`.

use std::path::PathBuf;

use anyhow::{Result, anyhow};

use crate::exit::Exit;
use crate::files;
use crate::measure::references::references;
use crate::measure::saved::Saved;
use crate::options;
use crate::options::outputs::Drawn;
use crate::report::Report;
use crate::show::{export, note};

#[derive(clap::Args)]
#[command(group = options::one_or_both("files", "references"))]
pub struct Args {
    /// JSON saved by count, verify, score, bench or scaling, in any mix; ratios are to the first with the same setting
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Add the reference scores that come with this program
    #[arg(long)]
    references: bool,
    #[command(flatten)]
    drawn: Drawn,
}

pub fn run(args: &Args) -> Result<Exit> {
    let paths = files::expand(&args.files);
    let outputs = args.drawn.open(&paths)?;
    let mut sources = Vec::new();
    for path in &paths {
        let name = files::name(path);
        let saved = Saved::read(files::open(path)?).map_err(|cause| anyhow!("{name}: {cause}"))?;
        sources.push((Some(name), saved));
    }
    if args.references {
        sources.extend(references().into_iter().map(|score| (Some("reference".to_owned()), Saved::Scores(score))));
    }
    let report = Report::new(sources);
    report.refuse_different_counts()?;
    let page = report.page();
    outputs.write(&page, || export::document("report", report.lines())())?;

    let Some(failure) = page.verdicts().find(|verdict| verdict.is_failure) else { return Ok(Exit::Done) };
    note!("error: {}", failure.sentence);
    Ok(Exit::Wrong)
}
