//! The format that a file's extension names: it stands in for `--format`, and gets a warning if it cannot be had.

use std::path::Path;

use clap::ValueEnum;

use crate::show::{note, one_line};

/// The extensions that name a format. `txt` is not among them, since every format here is text.
const FORMATS: [&str; 28] = [
    "bmp", "csv", "doc", "docx", "eps", "gif", "gz", "html", "jpeg", "jpg", "json", "jsonl", "markdown", "ods",
    "parquet", "pdf", "png", "svg", "tex", "tiff", "toml", "tsv", "webp", "xls", "xlsx", "xml", "yaml", "zip",
];

/// The format that the extension names, if the command has that one.
pub fn format<Format: ValueEnum>(path: Option<&Path>) -> Option<Format> {
    Format::from_str(format_named(path?)?, false).ok()
}

/// For a file whose format `--format` chooses.
pub fn warn<Format: ValueEnum>(path: Option<&Path>, written: &Format) {
    let name = |format: &Format| format.to_possible_value().expect("no format is hidden").get_name().to_owned();
    let offered: Vec<String> = Format::value_variants().iter().map(name).collect();
    compare(path, &name(written), &offered);
}

/// For a file that can have only one format.
pub fn warn_unless(path: Option<&Path>, written: &str) {
    compare(path, written, &[]);
}

fn compare(path: Option<&Path>, written: &str, offered: &[String]) {
    let Some((path, named)) = path.zip(path.and_then(format_named)).filter(|(_, named)| *named != written) else {
        return;
    };
    let is_offered = |format: &str| offered.iter().any(|own| own == format);
    let is_picture = ["bmp", "eps", "gif", "jpeg", "jpg", "pdf", "png", "tiff", "webp"].contains(&named);
    let advice = if is_offered(named) {
        format!("give --format {named}")
    } else if is_picture && written != "svg" && is_offered("svg") {
        format!("this command cannot write {named}, but --format svg draws a picture")
    } else {
        format!("this command cannot write {named} there")
    };
    let written = if ["csv", "html", "json", "markdown", "svg"].contains(&written) { written } else { "text" };
    note!("warning: {} will hold {written}, not {named}: {advice}", one_line(&path.display().to_string()));
}

fn format_named(path: &Path) -> Option<&'static str> {
    match path.extension()?.to_ascii_lowercase().to_str()? {
        "md" => Some("markdown"),
        "htm" => Some("html"),
        "yml" => Some("yaml"),
        extension => FORMATS.into_iter().find(|format| *format == extension),
    }
}
