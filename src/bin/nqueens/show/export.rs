//! Results in the format that was asked for. JSON and CSV are made from the same fields.

use std::fmt::Display;
use std::path::Path;

use anyhow::{Result, bail};
use serde::Serialize;
use serde_json::{Map, Value};

use super::machine::Origin;
use super::page::Page;
use super::{html, one_line};
use crate::measure::document::Document;
use crate::measure::machine::Machine;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    Csv,
    Json,
    Markdown,
    Html,
    Bfile,
}

/// Why a command whose results are no sequence refuses [`Format::Bfile`].
pub const NO_SEQUENCE: &str = "--format bfile is for the sequences that `count` and `squares` make";

/// Text, Markdown and HTML come from the page; JSON and CSV from the document. They say when and where the results were
/// had, unless they are text for someone at that machine's screen, which is not `is_saved`.
pub fn render<T: Serialize>(
    format: Format,
    page: &Page,
    is_saved: bool,
    document: impl FnOnce() -> Document<T>,
) -> Result<String> {
    let origins = |document: Document<T>| match &page.origins[..] {
        [] => vec![Origin::new(document.shown_label().unwrap_or(&document.machine.cpu), &document)],
        of_files => of_files.to_vec(),
    };
    Ok(match format {
        Format::Text if !is_saved => page.text(&page.origins),
        Format::Text => page.text(&origins(document())),
        Format::Markdown => page.markdown(&origins(document())),
        Format::Html => html::render(page, &origins(document()))?,
        Format::Json => serde_json::to_string_pretty(&document())? + "\n",
        Format::Csv => csv(&document())?,
        Format::Bfile => bail!(NO_SEQUENCE),
    })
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

/// A sequence as OEIS takes it: each term on a line, after its index.
pub fn bfile(terms: impl IntoIterator<Item = (usize, impl Display)>) -> String {
    terms.into_iter().map(|(index, term)| format!("{index} {term}\n")).collect()
}

/// The results of a command on this machine.
pub fn document<T>(command: &str, results: Vec<T>) -> impl FnOnce() -> Document<T> {
    move || Document::new(command, Machine::detect(), results)
}

/// The cells of a value, by column.
fn fields(value: &impl Serialize) -> Result<Map<String, Value>> {
    let mut fields: Map<String, Value> = serde_json::from_value(serde_json::to_value(value)?)?;
    // The column `cpu` is the machine's name, and `cpus` has the number of the one that a result rates.
    fields.retain(|name, value| name != "shares" && !(name == "cpu" && value.is_number()));
    for (name, columns) in [("factors", FACTOR_COLUMNS), ("boundaries", BOUNDARY_COLUMNS)] {
        if let Some(parts) = fields.shift_remove(name) {
            fields.extend(columns.split(' ').map(|column| (column.to_owned(), parts[column].clone())));
        }
    }
    Ok(fields)
}

const FACTOR_COLUMNS: &str = "load_balance serial cpu_share clock contention";
const BOUNDARY_COLUMNS: &str = "slow_cores_from shared_cores_from second_node_from";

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
    let groups = [
        before_date,
        "date",
        HARDWARE_COLUMNS,
        "complete run_times",
        FACTOR_COLUMNS,
        "limited_by ceiling measured_clock_mhz",
        BOUNDARY_COLUMNS,
        "cpus kind of_kind slower_than_kind core_kinds command",
        "rounds duration_seconds small_counts loaded_cpus speeds miscounts",
    ];
    groups.into_iter().flat_map(str::split_whitespace).collect()
}

/// Each line has a result's fields, and then the machine's, and then the [`last_columns`].
fn csv<T: Serialize>(document: &Document<T>) -> Result<String> {
    let mut source = fields(&document.machine)?;
    source.insert("date".to_owned(), document.date.clone().into());
    source.insert("version".to_owned(), document.version.clone().into());
    source.insert("complete".to_owned(), document.complete.into());
    source.extend(document.label.clone().map(|label| ("label".to_owned(), label.into())));
    source.extend(document.burn_in.as_ref().map(fields).transpose()?.unwrap_or_default());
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
