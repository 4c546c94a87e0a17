//! What the sections for `bench` and `scaling` share.

use std::collections::HashMap;

use super::source::Source;
use crate::measure::entry::Entry;
use crate::show::plot::bars::Bar;
use crate::show::{cpu_list, percent, three_figures, time};

pub const SHORTER_IS_FASTER: &str = "median time: shorter is faster";

/// A board, and a method.
pub type Workload<'a> = (usize, Option<&'a str>, &'a str);

pub fn workload(entry: &Entry) -> Workload<'_> {
    (entry.n, entry.constraints.as_deref(), &entry.method)
}

/// The results of some sources, with those that have a ratio to each other together.
pub fn side_by_side<'a>(sources: &[&'a Source<Entry>]) -> Vec<(&'a Source<Entry>, &'a Entry)> {
    let results = sources.iter().flat_map(|&source| source.document.results.iter().map(move |entry| (source, entry)));
    let mut results: Vec<_> = results.collect();
    results.sort_by_key(|(_, entry)| {
        (workload(entry), entry.threads, entry.schedule.as_deref().map(|schedule| (entry.split_depth, schedule)))
    });
    results
}

/// For each board, method and number of threads, the results of the first source that has any.
pub struct Ratios<'a> {
    firsts: HashMap<(Workload<'a>, usize), Vec<&'a Entry>>,
    /// Whether any two sources have timed the same.
    are_shown: bool,
}

impl<'a> Ratios<'a> {
    pub fn new(sources: &'a [Source<Entry>]) -> Self {
        let mut firsts = HashMap::new();
        let mut are_shown = false;
        // Earlier sources replace later ones.
        for source in sources.iter().rev() {
            let mut own: HashMap<_, Vec<&Entry>> = HashMap::new();
            for entry in &source.document.results {
                own.entry((workload(entry), entry.threads)).or_default().push(entry);
            }
            are_shown |= own.keys().any(|work| firsts.contains_key(work));
            firsts.extend(own);
        }
        Self { firsts, are_shown }
    }

    /// How many times faster it is than the likest of those, or than the fastest of those that are equally like it.
    pub fn of(&self, entry: &'a Entry) -> f64 {
        let differences = |other: &Entry| {
            (other.schedule != entry.schedule, other.split_depth != entry.split_depth, other.kernel != entry.kernel)
        };
        let firsts = self.firsts[&(workload(entry), entry.threads)].iter();
        let likest = firsts.min_by(|a, b| differences(a).cmp(&differences(b)).then(a.seconds.total_cmp(&b.seconds)));
        likest.map_or(1.0, |first| first.seconds / entry.seconds)
    }

    pub fn cell(&self, entry: &'a Entry) -> String {
        if self.are_shown { three_figures(self.of(entry)) } else { String::new() }
    }

    pub fn meaning(&self) -> Option<String> {
        let meaning = "Ratio is how many times faster than the first source with the same board, method and threads.";
        self.are_shown.then(|| meaning.to_owned())
    }
}

/// The cells that say how a result was timed.
#[derive(Default)]
pub struct Cells {
    pub cpus: String,
    pub runs: String,
    pub median: String,
    pub minimum: String,
    pub spread: String,
    pub rate: String,
    pub remarks: String,
}

impl Cells {
    pub fn of(entry: &Entry) -> Self {
        let Some(timing) = &entry.timing else { return Self::default() };
        let shared = timing.past_physical_cores.then_some("past the physical cores");
        let remarks: Vec<&str> = shared.into_iter().chain(timing.doubts.iter().map(String::as_str)).collect();
        Self {
            cpus: cpu_list(&entry.cpus),
            runs: timing.samples.len().to_string(),
            median: time(entry.seconds),
            minimum: time(timing.minimum),
            spread: percent(timing.spread),
            rate: format!("{:.2e}", timing.solutions_per_second),
            remarks: remarks.join(", "),
        }
    }
}

/// A bar as long as a result's time.
pub fn time_bar(name: String, colour: usize, entry: &Entry) -> Bar {
    Bar { name, colour, length: entry.seconds, ends: entry.extremes(), figure: time(entry.seconds) }
}
