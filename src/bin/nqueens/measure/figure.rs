//! The figures of a score, and how the overall one follows from the others.

use nqueens::Setup;
use serde::{Deserialize, Serialize};

use super::entry::Mode;
use super::machine::Machine;
use super::score::{LOADS, Load, VERSION};
use super::statistics::{Conditions, add_doubts, differs, median, spread};

/// The name of the figure that sums up the CPU's loads.
pub const OVERALL: &str = "overall";

/// The favoured cores of one kind are a few percent faster than the rest.
const SLOW_FOR_ITS_KIND: f64 = 0.9;

/// One figure of a score, as it is saved.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Figure {
    pub score_version: u32,
    /// A load's name, or [`OVERALL`].
    pub load: String,
    pub mode: Mode,
    pub threads: usize,
    /// The best of the samples; overall, the geometric mean of the loads' scores.
    pub score: f64,
    /// (greatest - least) / median.
    pub spread: f64,
    /// The score of each round.
    pub samples: Vec<f64>,
    /// Reasons not to trust it.
    pub doubts: Vec<String>,
    /// The CPU time of all its spells together.
    pub cpu_seconds: f64,
    /// These five describe a load's count, and are `None` overall.
    pub n: Option<usize>,
    pub method: Option<String>,
    pub kernel: Option<String>,
    pub split_depth: Option<usize>,
    pub schedule: Option<String>,
    /// Whether each thread was bound to a CPU.
    #[serde(default)]
    pub pinned: bool,
    /// The number and the model of the GPU that it rates.
    pub card: Option<String>,
    /// The CPUs that its threads were bound to.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cpus: Vec<usize>,
    /// The one CPU that it rates, in [`Mode::PerCore`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cpu: Option<usize>,
    /// That CPU's kind of core, on a machine that has several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    /// That CPU's overall score over the median of the others of its kind, if there are any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub of_kind: Option<f64>,
    /// Whether even its best round is well below that median.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slower_than_kind: Option<bool>,
}

/// A load's score is its best round, since other work only ever slows one. Up to version 2 it was the median. On a
/// machine whose speed jumps, the medians of one thread and of all could then come from a slow spell and a fast one.
fn score_of(samples: &[f64], version: u32) -> f64 {
    let samples = samples.iter().copied();
    if version <= 2 { median(samples) } else { samples.fold(0.0, f64::max) }
}

fn geometric_mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    (values.map(f64::ln).sum::<f64>() / count).exp()
}

/// The geometric mean of some loads in each round that they all have.
fn rounds(loads: &[&Figure]) -> Vec<f64> {
    let rounds = loads.iter().map(|load| load.samples.len()).min().unwrap_or(0);
    (0..rounds).map(|round| geometric_mean(loads.iter().map(|load| load.samples[round]))).collect()
}

impl Figure {
    pub fn of_load(
        load: Load,
        setup: &Setup,
        mode: Mode,
        threads: usize,
        samples: Vec<f64>,
        conditions: Conditions,
    ) -> Self {
        Self {
            score_version: VERSION,
            load: load.name.to_owned(),
            mode,
            threads,
            score: score_of(&samples, VERSION),
            spread: spread(&samples),
            doubts: conditions.doubts(&samples, threads, false),
            samples,
            cpu_seconds: conditions.usage.iter().map(|run| run.cpu_seconds).sum(),
            n: Some(load.size),
            method: Some(setup.method().to_string()),
            kernel: Some(setup.kernel().to_owned()),
            split_depth: setup.split_depth(),
            schedule: setup.schedule().map(|schedule| schedule.to_string()),
            pinned: !conditions.pins.is_empty(),
            card: None,
            cpus: conditions.pins.iter().copied().take(threads).collect(),
            cpu: None,
            kind: None,
            of_kind: None,
            slower_than_kind: None,
        }
    }

    /// By a geometric mean, no load counts for more than another.
    pub fn overall(loads: &[&Self]) -> Self {
        let mut doubts: Vec<String> = loads.iter().flat_map(|load| load.doubts.clone()).collect();
        doubts.sort();
        doubts.dedup();
        let samples = rounds(loads);
        Self {
            load: OVERALL.to_owned(),
            score: geometric_mean(loads.iter().map(|load| load.score)),
            spread: spread(&samples),
            samples,
            doubts,
            cpu_seconds: loads.iter().map(|load| load.cpu_seconds).sum(),
            n: None,
            method: None,
            kernel: None,
            split_depth: None,
            schedule: None,
            ..loads[0].clone()
        }
    }

    /// Sets the overall figure of each CPU against those of the others of its kind.
    pub fn compare_within_kinds(figures: &mut [Self]) {
        let is_overall = |figure: &Self| figure.mode == Mode::PerCore && figure.load == OVERALL;
        let all: Vec<Self> = figures.iter().filter(|figure| is_overall(figure)).cloned().collect();
        for own in figures.iter_mut().filter(|figure| is_overall(figure)) {
            let others = all.iter().filter(|other| other.kind == own.kind && other.cpu != own.cpu);
            let others: Vec<f64> = others.map(|other| other.score).collect();
            let usual = (!others.is_empty()).then(|| median(others));
            own.of_kind = usual.map(|usual| own.score / usual);
            own.slower_than_kind = usual.map(|usual| own.extremes()[1] < SLOW_FOR_ITS_KIND * usual);
        }
    }

    /// The scores of its worst and its best round.
    pub fn extremes(&self) -> [f64; 2] {
        [f64::min, f64::max].map(|extreme| self.samples.iter().copied().fold(self.score, extreme))
    }

    pub fn find<'a>(figures: &'a [Self], load: &str, mode: Mode) -> Option<&'a Self> {
        figures.iter().find(|figure| figure.load == load && figure.mode == mode)
    }

    /// Whether one that was read can be drawn and divided by.
    pub(super) fn is_sound(&self) -> bool {
        let has_its_cpu = self.cpu.is_some() == (self.mode == Mode::PerCore);
        has_its_cpu
            && !self.samples.is_empty()
            && self.samples.iter().chain([&self.score]).all(|score| (1e-3..1e12).contains(score))
    }

    /// For sound figures that were read. It fails if a score is not what its samples or its loads give.
    pub(super) fn work_out_again(figures: &mut [Self], machine: &Machine) -> Result<(), String> {
        for load in figures.iter_mut().filter(|figure| figure.load != OVERALL) {
            load.settle_score(score_of(&load.samples, load.score_version), "samples")?;
            load.spread = spread(&load.samples);
            add_doubts(
                &mut load.doubts,
                Conditions::saved(machine, &load.cpus).doubts(&load.samples, load.threads, false),
            );
        }
        let loads: Vec<Self> = figures.iter().filter(|figure| figure.load != OVERALL).cloned().collect();
        // A later release may have another rule.
        for saved in figures.iter_mut().filter(|figure| figure.load == OVERALL && figure.score_version <= VERSION) {
            let parts: Vec<&Self> =
                loads.iter().filter(|load| (load.mode, load.cpu) == (saved.mode, saved.cpu)).collect();
            if parts.len() != LOADS.len() {
                return Err(format!("its overall score on {} lacks its {} loads", saved.mode.words(), LOADS.len()));
            }
            let Self { score, spread, samples, doubts, .. } = Self::overall(&parts);
            saved.settle_score(
                if saved.score_version == 1 { median(samples.iter().copied()) } else { score },
                "loads",
            )?;
            (saved.spread, saved.samples) = (spread, samples);
            add_doubts(&mut saved.doubts, doubts);
        }
        Self::compare_within_kinds(figures);
        Ok(())
    }

    fn settle_score(&mut self, expected: f64, source: &str) -> Result<(), String> {
        let Self { load, mode, score, .. } = self;
        if differs(*score, expected) {
            return Err(format!(
                "its {load:?} score on {} is {score:.0}, but its {source} give {expected:.0}",
                mode.words()
            ));
        }
        *score = expected;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Each is slow in another round, so every round's mean is below every load's median.
    fn loads(score_version: u32) -> [Figure; 3] {
        [(1000.0, [1, 1000, 1000]), (2000.0, [2000, 2, 2000]), (4000.0, [4000, 4000, 4])].map(|(score, samples)| {
            let figure = json!({
                "score_version": score_version, "load": "load", "mode": "one-thread", "threads": 1, "score": score,
                "spread": 1, "samples": samples, "doubts": ["busy"], "cpu_seconds": 1,
            });
            serde_json::from_value(figure).unwrap()
        })
    }

    fn contradiction(mut figures: Vec<Figure>) -> Option<String> {
        Figure::work_out_again(&mut figures, &Machine::default()).err()
    }

    #[test]
    fn the_overall_figure_is_the_geometric_mean_of_those_that_are_printed() {
        let overall = Figure::overall(&loads(VERSION).each_ref());
        assert!((overall.score - 2000.0).abs() < 1e-9 && (overall.samples[0] - 200.0).abs() < 1e-9);
        assert_eq!((overall.doubts, overall.cpu_seconds), (vec!["busy".to_owned()], 3.0));
    }

    #[test]
    fn a_cpu_is_slow_only_for_its_own_kind_and_in_every_round() {
        let cpus = [
            ("big", [2000.0, 2100.0]),
            ("big", [2000.0, 2000.0]),
            ("big", [1400.0, 1600.0]),
            ("big", [1000.0, 2000.0]),
            ("big", [2000.0, 2000.0]),
            ("little", [700.0, 700.0]),
        ];
        let figure = |(cpu, (kind, samples)): (usize, (&str, [f64; 2]))| Figure {
            load: OVERALL.to_owned(),
            mode: Mode::PerCore,
            cpu: Some(cpu),
            kind: Some(kind.to_owned()),
            score: median(samples),
            samples: samples.to_vec(),
            ..loads(VERSION)[0].clone()
        };
        let mut figures: Vec<Figure> = cpus.into_iter().enumerate().map(figure).collect();
        Figure::compare_within_kinds(&mut figures);
        let slow = figures.iter().filter(|figure| figure.slower_than_kind == Some(true));
        assert_eq!(Vec::from_iter(slow.map(|figure| (figure.cpu, figure.of_kind))), [(Some(2), Some(0.75))]);
        assert_eq!((figures[5].of_kind, figures[5].slower_than_kind), (None, None));
        assert!(figures[..5].iter().all(|figure| figure.slower_than_kind.is_some()));
    }

    #[test]
    fn each_version_is_held_to_its_own_rule() {
        let with_overall = |version, score| {
            let mut figures = loads(version).to_vec();
            figures.push(Figure { score, ..Figure::overall(&loads(version).each_ref()) });
            contradiction(figures)
        };
        assert_eq!([with_overall(1, 200.0), with_overall(VERSION, 2001.0), with_overall(99, 5.0)], [None, None, None]);
        assert!(with_overall(1, 2000.0).unwrap().ends_with("is 2000, but its loads give 200"));
        assert!(with_overall(VERSION, 200.0).unwrap().ends_with("is 200, but its loads give 2000"));
        let jumpy =
            |version, score| Figure { samples: vec![1100.0, 2000.0, 1600.0], score, ..loads(version)[0].clone() };
        assert_eq!([jumpy(2, 1600.0), jumpy(3, 2000.0)].map(|load| contradiction(vec![load])), [None, None]);
        assert!(contradiction(vec![jumpy(3, 1600.0)]).unwrap().ends_with("is 1600, but its samples give 2000"));
        let raised = Figure { score: 1100.0, ..loads(VERSION)[0].clone() };
        assert!(contradiction(vec![raised]).unwrap().ends_with("is 1100, but its samples give 1000"));
        assert!(
            contradiction(vec![Figure::overall(&loads(VERSION).each_ref())]).unwrap().ends_with("lacks its 3 loads")
        );
    }
}
