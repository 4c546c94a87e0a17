//! Options that several commands share, so that each means the same in all of them.

pub mod constraints;
pub mod engine;
pub mod extension;
pub mod ignored;
pub mod keeping;
pub mod methods;
pub mod outputs;
pub mod pinning;
pub mod values;

use std::path::PathBuf;

use anyhow::{anyhow, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgGroup, Args, ValueEnum};
use nqueens::{Board, Counter, Method, Setup};
use serde::Serialize;

use crate::destination::Destination;
use crate::measure::document::Document;
use crate::show::export::{self, Format, NO_SEQUENCE};
use crate::show::page::Page;
use crate::show::{abridged, note};

/// How a count would run. If the options do not go together, the error names any method that would do.
pub fn setup(counter: &Counter, board: &Board) -> anyhow::Result<Setup> {
    counter.setup(board).map_err(|error| {
        let fits = |method: &Method| counter.clone().method(*method).setup(board).is_ok();
        let others: Vec<String> =
            [Method::Join, Method::Search].into_iter().filter(fits).map(|m| m.to_string()).collect();
        if others.is_empty() { error.into() } else { anyhow!("{error}: use --method {}", others.join(" or ")) }
    })
}

/// Requires at least one of two arguments, and says so in the usage line.
pub fn one_or_both(usual: &'static str, other: &'static str) -> ArgGroup {
    ArgGroup::new("input").args([usual, other]).required(true).multiple(true)
}

#[derive(Args)]
pub struct Threads {
    /// Worker threads, 1 to 4096 [default: RAYON_NUM_THREADS, else the usable CPUs]
    #[arg(short = 'j', long, value_name = "T", allow_negative_numbers = true, value_parser = values::threads)]
    pub threads: Option<usize>,
}

/// Where results go.
#[derive(Args)]
pub struct Output {
    /// Write the results to this file
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// No progress and no summary
    #[arg(short, long)]
    pub quiet: bool,
}

/// Where results go, and in what form.
#[derive(Args)]
pub struct Results {
    /// The form of the results [default: by the extension of --output, else text]
    #[arg(long, value_parser = formats_without_bfile(), ignore_case = true)]
    format: Option<Format>,
    #[command(flatten)]
    pub to: Output,
}

/// `bfile` is still read, so that the command can say what it is for.
fn formats_without_bfile() -> impl TypedValueParser<Value = Format> {
    let names =
        Format::value_variants().iter().filter_map(|own| Some(own.to_possible_value()?.hide(*own == Format::Bfile)));
    PossibleValuesParser::new(names).try_map(|name| Format::from_str(&name, true))
}

/// `--format`, for a command whose results are a sequence.
pub fn with_bfile(option: Arg) -> Arg {
    option.value_parser(clap::value_parser!(Format)).help(
        "The form of the results; bfile is a sequence for OEIS [default: by the extension of --output, else text]",
    )
}

impl Results {
    pub fn format(&self) -> Format {
        self.format.or(extension::format(self.to.output.as_deref())).unwrap_or(Format::Text)
    }

    /// Writes the results in their format. If they go to a file, the page is shown too.
    pub fn write<T: Serialize>(
        &self,
        destination: &Destination,
        page: &Page,
        document: impl FnOnce() -> Document<T>,
    ) -> anyhow::Result<()> {
        destination.write_text(&export::render(self.format(), page, destination.is_saved(), document)?)?;
        self.show_if_filed(destination, page);
        Ok(())
    }

    pub fn show_if_filed(&self, destination: &Destination, page: &Page) {
        if destination.is_file() && !self.to.quiet {
            note!("{}", abridged(&page.text(&page.origins)));
        }
    }

    /// Whether people get to see the page, as the results or beside them.
    pub fn shows_page(&self, destination: &Destination) -> bool {
        if destination.is_file() { !self.to.quiet } else { !matches!(self.format(), Format::Json | Format::Csv) }
    }

    /// Checks the output, which must be none of the `inputs`.
    pub fn open<'a>(&self, inputs: impl IntoIterator<Item = &'a PathBuf> + Clone) -> anyhow::Result<Destination> {
        Ok(self.open_with_picture(&None, inputs)?.0)
    }

    /// The same, and where any picture goes.
    pub fn open_with_picture<'a>(
        &self,
        picture: &'a Option<PathBuf>,
        inputs: impl IntoIterator<Item = &'a PathBuf> + Clone,
    ) -> anyhow::Result<(Destination, Option<Destination>)> {
        ensure!(self.format() != Format::Bfile, NO_SEQUENCE);
        self.open_for_sequence(picture, inputs)
    }

    /// The same, for results that can be a b-file.
    pub fn open_for_sequence<'a>(
        &self,
        picture: &'a Option<PathBuf>,
        inputs: impl IntoIterator<Item = &'a PathBuf> + Clone,
    ) -> anyhow::Result<(Destination, Option<Destination>)> {
        let destinations = Destination::with_picture(&self.to.output, picture, inputs)?;
        extension::warn(self.to.output.as_deref(), &self.format());
        extension::warn_unless(picture.as_deref(), "svg");
        Ok(destinations)
    }
}
