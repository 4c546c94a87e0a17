//! `nqueens report`.

mod machines;
mod scores;
mod source;
mod times;

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};

use crate::commands::timing::Drawn;
use crate::exit::Exit;
use crate::files;
use crate::measure::document::Saved;
use crate::measure::references::references;
use crate::show::plot;
use source::SavedFile;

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
