//! Results in the format that was asked for. JSON and CSV are made from the same fields.

use std::fmt::Display;

use std::path::Path;

use anyhow::{Result, bail};
use serde::Serialize;
use serde_json::{Map, Value};

use super::table::Table;
use super::{incomplete, one_line};
use crate::measure::document::Document;
use crate::measure::machine::Machine;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    Csv,
    Json,
    Markdown,
    Bfile,
}

/// Why a command whose results are no sequence refuses [`Format::Bfile`].
pub const NO_SEQUENCE: &str = "--format bfile is for the sequences that `count` and `squares` make";

/// Text and Markdown come from the tables; JSON and CSV from the document.
pub fn render<T: Serialize>(
    format: Format,
    tables: &[Table],
    document: impl FnOnce() -> Document<T>,
) -> Result<String> {
    Ok(match format {
        Format::Text => joined(tables, Table::text),
        Format::Markdown => joined(tables, Table::markdown),
        Format::Json => serde_json::to_string_pretty(&document())? + "\n",
        Format::Csv => csv(&document())?,
        Format::Bfile => bail!(NO_SEQUENCE),
    })
}

/// The same for a run that ended early, for this `cause`. Every format says so.
pub fn render_partial<T: Serialize>(
    format: Format,
    tables: &[Table],
    document: impl FnOnce() -> Document<T>,
    cause: &str,
) -> Result<String> {
    let mut tables = tables.to_vec();
    let last = tables.pop().map(|last| last.with_notes([incomplete(cause)]));
    tables.extend(last);
    render(format, &tables, || Document { complete: false, ..document() })
}

/// Whether the file is JSON or CSV of ours that says it is incomplete.
pub fn is_incomplete(path: &Path) -> bool {
    #[derive(serde::Deserialize)]
    struct Ending {
        complete: bool,
    }
    let Some(text) = Some(path).filter(|path| path.is_file()).and_then(|path| std::fs::read(path).ok()) else {
        return false;
    };
    let in_csv = || csv::Reader::from_reader(&text[..]).deserialize().next()?.ok();
    serde_json::from_slice(&text).ok().or_else(in_csv).is_some_and(|ending: Ending| !ending.complete)
}

pub fn joined(tables: &[Table], form: fn(&Table) -> String) -> String {
    tables.iter().map(form).collect::<Vec<_>>().join("\n")
}

/// A sequence as OEIS takes it: each term on a line, after its index.
pub fn bfile(terms: impl IntoIterator<Item = (usize, impl Display)>) -> String {
    terms.into_iter().map(|(index, term)| format!("{index} {term}\n")).collect()
}

/// The results of a command on this machine.
pub fn document<T>(command: &str, results: Vec<T>) -> impl FnOnce() -> Document<T> {
    move || Document::new(command, Machine::detect(), results)
}

fn fields(value: &impl Serialize) -> Result<Map<String, Value>> {
    Ok(serde_json::from_value(serde_json::to_value(value)?)?)
}

/// These are columns even where they cannot be read.
const HARDWARE_COLUMNS: &str = "clock_mhz base_clock_mhz max_clock_mhz caches numa_nodes governor virtual";

/// The columns that follow the machine's name and the version, in order. Scripts count columns, so a new one goes at the end.
fn last_columns(kind_of_result: &str) -> Vec<&'static str> {
    let before_date = match kind_of_result {
        "score" => "mode cpu_seconds split_depth schedule pinned card",
        "estimate" => {
            "split_depth schedule estimated_core_hours estimated_core_hours_low estimated_core_hours_high \
             suggested_shards estimated_gpu_seconds estimated_host_seconds paced_by constraints"
        }
        "merge" => {
            "cpu_seconds split_depth schedule constraints scheme runs core_hours core_hours_left audited_tasks \
             audit_seed audit_detects classes half_turn quarter_turn audit_seed_from_files confirmed audits set_aside \
             doubted_runs"
        }
        _ => "cpu_seconds split_depth schedule constraints tasks mode machine_ratio cards",
    };
    [before_date, "date", HARDWARE_COLUMNS, "complete run_times"].into_iter().flat_map(str::split_whitespace).collect()
}

/// Each line has a result's fields, and then the machine's, and then the [`last_columns`].
fn csv<T: Serialize>(document: &Document<T>) -> Result<String> {
    let mut source = fields(&document.machine)?;
    source.insert("date".to_owned(), document.date.clone().into());
    source.insert("version".to_owned(), document.version.clone().into());
    source.insert("complete".to_owned(), document.complete.into());
    source.extend(document.label.clone().map(|label| ("label".to_owned(), label.into())));
    // One result at a time: as fields, each takes many times its size.
    let mut header = Map::new();
    for result in &document.results {
        header.extend(fields(result)?);
    }
    header.extend(source.clone());
    header.extend(HARDWARE_COLUMNS.split(' ').map(|name| (name.to_owned(), Value::Null)));
    // A report of scores has their columns.
    let last = last_columns(if header.contains_key("score_version") { "score" } else { &document.command });
    let mut header: Vec<&str> = header.keys().map(String::as_str).collect();
    header.sort_by_key(|column| last.iter().position(|own| own == column));
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(&header)?;
    for result in &document.results {
        let result = fields(result)?;
        // A result that names its own machine takes nothing from this one.
        let source = if result.contains_key("cpu") { &result } else { &source };
        writer.write_record(
            header.iter().map(|&name| result.get(name).or(source.get(name)).map(cell).unwrap_or_default()),
        )?;
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        // A spreadsheet would run text that starts like a formula. An apostrophe keeps it text.
        Value::String(text) => {
            let text = one_line(text);
            if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text }
        }
        Value::Array(items) => items.iter().map(cell).collect::<Vec<_>>().join("; "),
        Value::Object(fields) => fields.values().map(cell).collect::<Vec<_>>().join(" "),
        plain => plain.to_string(),
    }
}
