//! The results of a command that can plot them too.

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use super::Results;
use crate::destination::Destination;
use crate::measure::document::Document;
use crate::show::note;
use crate::show::page::{BUSY_ADVICE, Page};

#[derive(clap::Args)]
pub struct Drawn {
    /// Draw the results in this SVG file
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    pub results: Results,
}

/// Where the results and the plot go.
pub struct Outputs<'a> {
    options: &'a Results,
    results: Destination,
    plot: Option<Destination>,
}

impl Drawn {
    /// Checks both, before any work.
    pub fn open(&self, inputs: &[PathBuf]) -> Result<Outputs<'_>> {
        let (results, plot) = self.results.open_with_picture(&self.plot, inputs)?;
        Ok(Outputs { options: &self.results, results, plot })
    }
}

impl Outputs<'_> {
    pub fn write<T: Serialize>(&self, page: &Page, document: impl FnOnce() -> Document<T>) -> Result<()> {
        self.options.write(&self.results, page, document)?;
        self.plot.as_ref().map_or(Ok(()), |plot| plot.write_bytes(page.svg()?.as_bytes()))
    }

    /// For what has just been measured. The results of a run that was stopped replace no file.
    pub fn write_measured<T: Serialize>(&mut self, page: &Page, document: Document<T>) -> Result<()> {
        if page.was_busy() && !self.options.shows_page(&self.results) {
            note!("warning: {}", BUSY_ADVICE.to_lowercase().trim_end_matches('.'));
        }
        if !document.complete {
            self.plot.iter_mut().chain([&mut self.results]).for_each(Destination::spare_existing);
        }
        self.write(page, || document)
    }
}
