//! A page as one HTML file that needs no other file, no network and no script.

use anyhow::Result;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::machine::Origin;
use super::page::{Page, Section};
use super::{listed, one_line, plot};
use crate::measure::doubts::{BUSY, DEBUG_BUILD, ONE_RUN, TOO_MANY_THREADS, TOO_SHORT, WIDE_SPREAD};

/// Even if some text escaped its element, it could run nothing and fetch nothing.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";

pub fn render(page: &Page, origins: &[Origin]) -> Result<String> {
    let title = match origins {
        [only] => one_line(&format!("nqueens {}: {}", only.command, only.name)),
        _ => "nqueens report".to_owned(),
    };
    let sections = page.sections.iter().map(|own| section(page, own)).collect::<Result<Vec<_>>>()?;
    let markup = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { (title) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                h1 { (title) }
                (verdicts(page))
                (machines(origins))
                @for section in sections { (section) }
                @for note in &page.notes { p.note { (note) } }
                (doubts(page))
            }
        }
    };
    Ok(markup.into_string() + "\n")
}

/// Failures first, then warnings, then findings.
fn verdicts(page: &Page) -> Markup {
    html! {
        @for verdict in page.verdicts().filter(|verdict| verdict.is_failure) { p.verdict.failure { (verdict.sentence) } }
        @for warning in page.warnings() { p.verdict.warning { (warning) } }
        @for verdict in page.verdicts().filter(|verdict| !verdict.is_failure) { p.verdict { (verdict.sentence) } }
    }
}

/// Each machine once, with the results that are from it.
fn machines(origins: &[Origin]) -> Markup {
    // The present clock differs from one reading to the next.
    let lasting = |origin: &Origin| Vec::from_iter(origin.items().into_iter().filter(|(item, _)| *item != "clock"));
    let mut machines: Vec<Vec<&Origin>> = Vec::new();
    for origin in origins {
        match machines.iter_mut().find(|own| lasting(own[0]) == lasting(origin)) {
            Some(own) => own.push(origin),
            None => machines.push(vec![origin]),
        }
    }
    let describe = |origin: &Origin| {
        let date = origin.date.as_ref().map(|date| format!(", {date}")).unwrap_or_default();
        one_line(&format!("{} ({}{date})", origin.name, origin.command))
    };
    html! {
        h2 { @if machines.len() == 1 { "The machine" } @else { "The machines" } }
        @for (number, own) in (1..).zip(&machines) {
            @if machines.len() > 1 { h3 { "Machine " (number) } }
            dl {
                dt { "results" }
                dd { (listed(&Vec::from_iter(own.iter().map(|origin| describe(origin))))) }
                @for (item, value) in own[0].items() { dt { (item) } dd { (one_line(&value)) } }
            }
        }
    }
}

fn section(page: &Page, section: &Section) -> Result<Markup> {
    let caveats = page.caveats(section);
    let plots = section.plots.iter().map(|panels| plot::sheet(panels.iter().chain(&caveats)));
    let plots = plots.collect::<Result<Vec<String>>>()?;
    Ok(html! {
        h2 { @if section.title.is_empty() { "Results" } @else { (section.title) } }
        // The plotting library has escaped all the text in these.
        @for svg in plots { div.wide { (PreEscaped(svg)) } }
        @for table in &section.tables { (table.html()) }
    })
}

fn doubts(page: &Page) -> Markup {
    let doubted = Vec::from_iter(page.sections.iter().filter(|section| section.doubts.each().next().is_some()));
    html! {
        @if !doubted.is_empty() { h2 { "Doubts" } }
        @for section in doubted {
            h3 { (section.title) }
            @for (doubt, figures) in section.doubts.each() {
                p { strong { (doubt) } ": " (figures) ". " span.note { (meaning(doubt)) } }
            }
        }
    }
}

/// For a reader who does not know the program.
fn meaning(doubt: &str) -> &'static str {
    match doubt {
        WIDE_SPREAD => "The runs differed by more than a tenth, so the machine was not steady.",
        ONE_RUN => "There is no second run to show how steady the machine was.",
        TOO_SHORT => "Starting the threads was much of the time.",
        TOO_MANY_THREADS => "Threads had to take turns.",
        DEBUG_BUILD => "The program was built with checks that slow it.",
        BUSY => "Other work had some of the CPUs.",
        _ => "",
    }
}
