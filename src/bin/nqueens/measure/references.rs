//! The scores in `results/scores/`, which are built into the binary to compare with.

use include_dir::{Dir, File, include_dir};

use super::document::Document;
use super::figure::Figure;
use super::saved::Saved;
use super::score::VERSION;

static FOLDER: Dir = include_dir!("$CARGO_MANIFEST_DIR/results/scores");

fn read(file: &File) -> Result<Document<Figure>, String> {
    match Saved::read(file.contents())? {
        Saved::Scores(document) => Ok(document),
        _ => Err("it holds no score".to_owned()),
    }
}

/// Those of this version of the score.
pub fn references() -> Vec<Document<Figure>> {
    let all = FOLDER.files().filter_map(|file| read(file).ok());
    all.filter(|document| document.results[0].score_version == VERSION).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::measure::doubts::WIDE_SPREAD;
    use crate::measure::entry::Mode;
    use crate::measure::figure::OVERALL;
    use crate::measure::score::{GPU_LOAD, LOADS};

    /// The rules in `docs/benchmarks.md`.
    fn check(Document { label, machine, results, .. }: &Document<Figure>) -> Result<(), &'static str> {
        let expected = if results[0].mode == Mode::Gpu {
            vec![(GPU_LOAD.name, Some(GPU_LOAD.size), Mode::Gpu); results.len()]
        } else {
            let loads = LOADS.iter().map(|load| (load.name, Some(load.size))).chain([(OVERALL, None)]);
            Mode::BOTH.iter().flat_map(|&mode| loads.clone().map(move |(name, size)| (name, size, mode))).collect()
        };
        let all = |holds: &dyn Fn(&Figure) -> bool| results.iter().all(holds);
        let rules = [
            (
                label.as_ref().is_some_and(|label| (1..=60).contains(&label.trim().len())),
                "needs a label of 1 to 60 bytes",
            ),
            (!machine.debug_build, "is from a debug build"),
            (all(&|own| own.score_version == VERSION), "is of another version of the score"),
            (results.iter().map(|own| (&*own.load, own.n, own.mode)).eq(expected), "lacks the usual loads"),
            (all(&|own| own.samples.len() >= 3), "needs three rounds: give a longer --duration"),
            (all(&|own| own.doubts.iter().all(|doubt| doubt == WIDE_SPREAD)), "has doubts besides a wide spread"),
            (all(&|own| own.mode != Mode::AllThreads || own.threads == machine.usable_cpus), "must use every CPU"),
        ];
        rules.into_iter().try_for_each(|(holds, problem)| if holds { Ok(()) } else { Err(problem) })
    }

    #[test]
    fn every_contributed_score_keeps_the_rules_and_is_shown() {
        for file in FOLDER.files() {
            let checked = read(file).and_then(|document| Ok(check(&document)?));
            assert_eq!(checked, Ok(()), "{}", file.path().display());
        }
        let labels: BTreeSet<_> = references().into_iter().map(|document| document.label).collect();
        assert!(!labels.is_empty());
        assert_eq!(labels.len(), FOLDER.entries().len(), "each needs a label of its own");
    }

    #[test]
    fn a_score_that_breaks_a_rule_is_told_which() {
        let sound = references().into_iter().find(|document| document.results[0].mode != Mode::Gpu).unwrap();
        let problem = |spoil: fn(&mut Document<Figure>)| {
            let mut document = sound.clone();
            spoil(&mut document);
            check(&document).unwrap_err()
        };
        assert!(problem(|own| own.label = None).contains("label"));
        assert!(problem(|own| own.machine.debug_build = true).contains("debug"));
        assert!(problem(|own| own.results[2].score_version = 1).contains("version"));
        assert!(problem(|own| own.results.truncate(4)).contains("loads"));
        assert!(problem(|own| own.results[1].samples.truncate(2)).contains("rounds"));
        assert!(problem(|own| own.results[5].doubts.push("busy".to_owned())).contains("doubts"));
        assert!(problem(|own| own.machine.usable_cpus += 1).contains("every CPU"));
    }
}
