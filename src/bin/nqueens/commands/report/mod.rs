//! `nqueens report`.

mod machines;
mod scores;
mod times;

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use serde::Serialize;

use super::timing::Drawn;
use crate::exit::Exit;
use crate::files;
use crate::measure::{Document, Machine, Saved, references};
use crate::show::{describe_machine, plot};

#[derive(clap::Args)]
pub struct Args {
    /// JSON saved by score, or by bench and scaling; ratios are to the first that has the same setting
    #[arg(value_name = "FILE", required_unless_present = "references")]
    files: Vec<PathBuf>,
    /// Add the reference scores that come with this program
    #[arg(long)]
    references: bool,
    #[command(flatten)]
    drawn: Drawn,
}

/// A file that was read.
struct SavedFile<T> {
    /// Its label, or else its name.
    name: String,
    document: Document<T>,
}

/// A result in JSON and CSV.
#[derive(Serialize)]
struct Compared<'a, T, More = ()> {
    source: &'a str,
    #[serde(flatten)]
    result: &'a T,
    /// How many times faster than the first result with the same setting.
    ratio: f64,
    version: &'a str,
    date: Option<&'a str>,
    complete: bool,
    /// The machine that measured it, not the one that made the report.
    #[serde(flatten)]
    machine: &'a Machine,
    #[serde(flatten)]
    more: More,
}

impl<T> SavedFile<T> {
    fn add(sources: &mut Vec<Self>, file: String, document: Document<T>) {
        let name = match &document.label {
            Some(label) if sources.iter().any(|source| source.name == *label) => format!("{label} ({file})"),
            label => label.clone().unwrap_or(file),
        };
        sources.push(Self { name, document });
    }

    fn compared<'a, More>(&'a self, result: &'a T, ratio: f64, more: More) -> Compared<'a, T, More> {
        let &Document { ref version, ref date, complete, ref machine, .. } = &self.document;
        Compared { source: &self.name, result, ratio, version, date: date.as_deref(), complete, machine, more }
    }

    fn note(&self) -> String {
        let Document { version, date, machine, .. } = &self.document;
        let date = date.as_ref().map(|date| format!("; {date}")).unwrap_or_default();
        let ending = if self.document.complete { "" } else { "; INCOMPLETE: its run was stopped" };
        format!("Source {}: {}{date}{ending}", self.name, describe_machine(machine, version))
    }
}

pub fn run(args: &Args) -> Result<Exit> {
    let paths = files::expand(&args.files);
    let (output, picture) = args.drawn.open(&paths)?;
    let mut timed = Vec::new();
    let mut scored = Vec::new();
    for path in &paths {
        let file = files::name(path);
        match Saved::read(files::open(path)?).map_err(|cause| anyhow!("{file}: {cause}"))? {
            Saved::Times(document) => SavedFile::add(&mut timed, file, document),
            Saved::Scores(document) => SavedFile::add(&mut scored, file, document),
        }
    }
    if args.references {
        references().into_iter().for_each(|document| SavedFile::add(&mut scored, "reference".to_owned(), document));
    }
    let results = &args.drawn.results;
    let panels = match (&timed[..], &scored[..]) {
        (_, []) => {
            times::write(&timed, results, &output)?;
            picture.as_ref().map(|_| times::draw(&timed))
        }
        ([], _) => {
            scores::write(&scored, results, &output)?;
            picture.as_ref().map(|_| scores::draw(&scored))
        }
        ([times, ..], [score, ..]) => {
            bail!("{} holds a score, and {} times: report them apart", score.name, times.name)
        }
    };
    if let Some((picture, panels)) = picture.zip(panels) {
        picture.write_bytes(plot::sheet(panels)?.as_bytes())?;
    }
    Ok(Exit::Done)
}
