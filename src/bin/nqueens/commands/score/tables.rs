//! A score for people: its own figures, and its place among the references.

use crate::measure::document::Document;
use crate::measure::entry::Mode;
use crate::measure::figure::{Figure, OVERALL};
use crate::measure::references::references;
use crate::measure::score::{GPU_LOAD, VERSION};
use crate::show::machine::provenance;
use crate::show::scores::{self, points};
use crate::show::table::Column::{Figures, Words};
use crate::show::table::Squeeze::Footnote;
use crate::show::table::Table;
use crate::show::{percent, plural};

const THIS_MACHINE: &str = "> this machine";

pub fn all(document: &Document<Figure>) -> Vec<Table> {
    let first = &document.results[0];
    let rule = if first.mode == Mode::Gpu {
        format!("only the kernels of Q({}) are timed", first.n.unwrap_or(GPU_LOAD.size))
    } else {
        let threads = document.results[document.results.len() - 1].threads;
        format!("all threads are {threads}; overall is the geometric mean of the loads")
    };
    let method = format!(
        "Score version {VERSION}; higher is better; {rule}; every count matches OEIS A000170; \
         a load's figure is the median of {}{}; spread is (best - worst) / median.",
        plural(first.samples.len(), "round"),
        if first.pinned { ", pinned" } else { "" }
    );
    let notes = provenance(document).into_iter().chain([method]);

    let references = references();
    let names = references.iter().map(|other| other.label.as_deref().unwrap_or(&other.machine.cpu));
    let mut machines = vec![(THIS_MACHINE, &document.results[..])];
    machines.extend(names.zip(references.iter().map(|other| &other.results[..])));
    if first.mode == Mode::Gpu {
        vec![scores::cards(&machines).with_notes(notes)]
    } else {
        vec![loads(&document.results).with_notes(notes), standing(&machines)]
    }
}

fn loads(figures: &[Figure]) -> Table {
    let columns = [
        Words("load"),
        Words("method"),
        Words("kernel"),
        Figures("one thread"),
        Figures("spread"),
        Figures("all threads"),
        Figures("spread"),
        Words("remarks"),
    ];
    let (one, all) = figures.split_at(figures.len() / 2);
    let rows = one.iter().zip(all).map(|(one, all)| {
        let [method, kernel] = [&one.method, &one.kernel].map(|words| words.clone().unwrap_or_default());
        let remarks = scores::remarks([one, all]);
        [one.load.clone(), method, kernel, points(one), percent(one.spread), points(all), percent(all.spread), remarks]
    });
    Table::new(columns, rows).squeezed_by(&[Footnote("remarks")])
}

/// The overall figures of this machine, which comes first, and of the others: the best on one thread at the top.
fn standing(machines: &[(&str, &[Figure])]) -> Table {
    let mut rated = Vec::new();
    for &(name, figures) in machines {
        if let [Some(one), Some(all)] = Mode::BOTH.map(|mode| Figure::find(figures, OVERALL, mode)) {
            rated.push((name, [one, all]));
        }
    }
    let [on_one, on_all] = [0, 1].map(|mode| {
        let own = rated[0].1[mode].score;
        1 + rated.iter().filter(|(_, other)| other[mode].score > own).count()
    });
    let place = format!(
        "Of these {}, this machine is number {on_one} on one thread and number {on_all} on all; \
         `nqueens report --references` has the others in full.",
        rated.len()
    );
    rated.sort_by(|(_, [a, _]), (_, [b, _])| b.score.total_cmp(&a.score));
    let rows =
        rated.iter().map(|&(name, [one, all])| [name.to_owned(), points(one), all.threads.to_string(), points(all)]);
    Table::new([Words("overall"), Figures("one thread"), Figures("threads"), Figures("all threads")], rows)
        .with_notes([place])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_machine_is_placed_on_one_thread_and_on_all() {
        let sound = references().into_iter().find(|document| document.results[0].mode != Mode::Gpu).unwrap().results;
        let scoring = |one: f64, all: f64| -> Vec<Figure> {
            let score = |figure: &Figure| if figure.mode == Mode::OneThread { one } else { all };
            sound.iter().map(|figure| Figure { score: score(figure), ..figure.clone() }).collect()
        };
        let text =
            standing(&[("own", &scoring(20.0, 10.0)), ("slow", &scoring(10.0, 99.0)), ("fast", &scoring(30.0, 30.0))]);
        let text = text.markdown();
        let [fast, own, slow] = ["| fast | 30 |", "| own | 20 |", "| slow | 10 |"].map(|row| text.find(row).unwrap());
        assert!(fast < own && own < slow && text.contains("number 2 on one thread and number 3 on all"), "{text}");
    }
}
