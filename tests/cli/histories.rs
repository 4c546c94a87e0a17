//! Random histories of a count, in which any run, audit or mend may lie.
//!
//! A command lies by having some of the lines that it wrote changed afterwards, with valid checksums. A liar is always
//! wrong in the same way, so that two of them can agree.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::{Desk, Ran, sealed};

/// The counts, and whether each is published.
const BOARDS: [(&str, bool); 3] = [
    ("12 --method join", true),
    ("11 --block a1 --method join", false),
    ("9 --block 1,2 --method classic --split-depth 2 --double-check", false),
];

/// Honest commands must reach the right total in this many rounds.
const MOST_ROUNDS: usize = 12;

struct History {
    desk: Desk,
    rng: fastrand::Rng,
    /// The right count of each task.
    truth: HashMap<String, u128>,
    /// The tasks that liars get wrong.
    hard_tasks: Vec<String>,
}

/// A line that gives a task's count.
struct Claim {
    task: String,
    count: u128,
    run: String,
}

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

impl History {
    fn new(board: &str, seed: u64) -> Self {
        let desk = Desk::new();
        desk.run(&format!("{board} --checkpoint truth")).ok();
        let truth: HashMap<_, _> = claims(&desk.read("truth")).map(|claim| (claim.task, claim.count)).collect();
        let mut rng = fastrand::Rng::with_seed(seed);
        let tasks: BTreeSet<&String> = truth.keys().collect();
        let hard_tasks = rng.choose_multiple(tasks.into_iter().cloned(), truth.len() / 4);
        std::fs::create_dir(desk.path("d")).unwrap();
        Self { desk, rng, truth, hard_tasks }
    }

    fn files(&self) -> BTreeMap<String, String> {
        let names = self.desk.path("d").read_dir().unwrap().map(|file| file.unwrap().file_name());
        names.map(|name| format!("d/{}", name.display())).map(|name| (name.clone(), self.desk.read(&name))).collect()
    }

    /// Runs a command, which lies with this chance.
    fn paste(&mut self, command: &str, chance: f64) {
        let before = self.files();
        self.desk.paste(command);
        if self.rng.f64() >= chance {
            return;
        }
        for (name, text) in self.files() {
            let old = before.get(&name).map_or(0, String::len);
            let header = text.lines().next().unwrap_or_default();
            let lie = |line: &str| match words(line)[..] {
                [kind @ ("task" | "audit"), task, ..] if self.hard_tasks.iter().any(|hard| hard == task) => {
                    sealed(header, &format!("{kind} {task} {} 0", self.truth[task] + 8))
                }
                // It would have set aside whatever differs from its own count.
                ["aside", task, ..] if self.hard_tasks.iter().any(|hard| hard == task) => String::new(),
                _ => format!("{line}\n"),
            };
            self.desk.write(&name, &(text[..old].to_owned() + &text[old..].lines().map(lie).collect::<String>()));
        }
    }

    /// Merges, and asserts that any total is what the runs that are not known to lie have found.
    fn merge(&self) -> Ran {
        let ran = self.desk.run("merge d");
        let all: String = self.files().into_values().collect();
        let liars: BTreeSet<&str> = all.lines().map(words).filter(|own| own[0] == "aside").map(|own| own[3]).collect();
        if ran.code == Some(0) {
            let mut counts: HashMap<String, BTreeSet<u128>> = HashMap::new();
            for claim in claims(&all).filter(|claim| !liars.contains(&*claim.run)) {
                counts.entry(claim.task).or_default().insert(claim.count);
            }
            assert!(counts.len() == self.truth.len() && counts.values().all(|own| own.len() == 1), "{ran:?}\n{all}");
            let first_pass = counts.iter().filter(|(task, _)| task.starts_with("1."));
            assert_eq!(ran.out.trim(), first_pass.flat_map(|(_, counts)| counts).sum::<u128>().to_string(), "{all}");
        } else {
            assert!(matches!(ran.code, Some(1 | 3)) && !ran.commands().is_empty(), "{ran:?}");
        }
        ran
    }

    /// Follows the printed commands until there is a total, or for `rounds` rounds.
    fn follow(&mut self, rounds: usize, chance_of_lying: f64) -> Ran {
        for _ in 0..rounds {
            let merged = self.merge();
            if merged.code == Some(0) {
                return merged;
            }
            merged.commands().iter().for_each(|command| self.paste(command, chance_of_lying));
        }
        self.merge()
    }
}

fn claims(journals: &str) -> impl Iterator<Item = Claim> {
    let mut run = "";
    journals.lines().map(words).filter_map(move |words| match words[..] {
        ["task" | "audit", task, count, ..] => {
            Some(Claim { task: task.to_owned(), count: count.parse().unwrap(), run: run.to_owned() })
        }
        ["run", .., id] => {
            run = id;
            None
        }
        _ => None,
    })
}

#[test]
fn no_total_rests_on_a_known_liar_and_the_printed_commands_end_in_the_right_one() {
    let mut lies_found = 0;
    for (seed, (board, is_published)) in (0..24).zip(BOARDS.into_iter().cycle()) {
        let mut history = History::new(board, seed);
        let shards = history.rng.usize(1..=3);
        for shard in 1..=shards {
            history.paste(&format!("nqueens {board} --shard {shard}/{shards} --checkpoint d/{shard}.txt"), 0.6);
        }
        for audit in 0..history.rng.usize(..=3) {
            let file = history.rng.choice(["1", "audit", "other"]).unwrap();
            let sample = history.rng.choice(["3", "10", "all"]).unwrap();
            history.paste(&format!("nqueens merge d --audit {sample} --seed {audit} --checkpoint d/{file}.txt"), 0.6);
        }
        history.follow(3, 0.5);

        let mut merged = history.follow(MOST_ROUNDS, 0.0).ends(0, "");
        // Liars that agree, or that nothing checks, go unseen until someone honest audits them.
        if !is_published {
            history.paste("nqueens merge d --audit all --checkpoint d/honest.txt", 0.0);
            merged = history.follow(MOST_ROUNDS, 0.0).ends(0, "");
        }
        let right: u128 = history.truth.iter().filter(|(task, _)| task.starts_with("1.")).map(|(_, count)| count).sum();
        assert_eq!(merged.out.trim(), right.to_string(), "seed {seed}");
        lies_found += usize::from(merged.err.contains("set aside"));
    }
    assert!(lies_found >= 12, "{lies_found}");
}
