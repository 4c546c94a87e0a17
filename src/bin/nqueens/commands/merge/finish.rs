//! The commands that finish a count. Each works as printed, beside the others, and does only what is missing.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use nqueens::{Counter, Merged, Shard};

use crate::files::{self, argument};
use crate::show::note;
use crate::show::shell;

/// With more gaps than this, one command does them all.
const MOST_COMMANDS: usize = 10;

/// With more files than this to skip, their folder is named if that comes to the same.
const MOST_SKIPS: usize = 4;

/// Prints a command for each gap in the merge of these files, or one for all.
pub fn suggest(merged: &Merged, inputs: &[PathBuf]) {
    note!("To finish:");
    let is_lasting: Vec<bool> = inputs.iter().map(|path| files::is_lasting(path)).collect();
    let mut lasting = inputs.iter().zip(&is_lasting).filter(|(_, lasting)| **lasting).map(|(path, _)| path);
    let folder = lasting.find(|path| files::can_write_beside(path)).and_then(|path| path.parent());
    let mut resumed = HashSet::new();
    let mut lost = None;
    let mut print = |shard: Option<Shard>, begun_in: Option<usize>, mut holders: Vec<usize>| {
        if holders.is_empty() && has_older_scheme(merged) {
            holders.push(is_lasting.iter().position(|&lasting| lasting).unwrap_or(0));
        }
        let mut words: Vec<OsString> = ["nqueens", "count"].map(OsString::from).into();
        words.extend(arguments(merged).into_iter().map(OsString::from));
        words.extend(shard.iter().flat_map(|shard| ["--shard".into(), shard.to_string().into()]));
        let part = shard.map_or("rest".to_owned(), |shard| format!("shard-{}-of-{}", shard.index(), shard.of()));
        // Only one run at a time can write to a file.
        let own = begun_in.filter(|&i| is_lasting[i] && files::can_append(&inputs[i]) && resumed.insert(&inputs[i]));
        // A file that is there already may be for other work.
        let fresh =
            || files::unused(folder.unwrap_or(Path::new("")).join(format!("q{}-{part}.txt", merged.board().size())));
        let file = own.map_or_else(fresh, |i| inputs[i].clone());
        lost = holders.iter().find(|&&i| !is_lasting[i]).map(|&i| &inputs[i]).or(lost);
        let skipped = holders.iter().filter(|&&i| is_lasting[i] && inputs[i] != file).map(|&i| &*inputs[i]);
        words.extend(by_folder(skipped.collect(), inputs).iter().flat_map(|path| ["--skip".into(), argument(path)]));
        words.extend(["--checkpoint".into(), argument(&file)]);
        note!("  {}", shell::command(words));
    };
    if merged.gaps().len() <= MOST_COMMANDS {
        merged.gaps().iter().for_each(|gap| print(gap.shard(), gap.begun_in(), gap.holders().collect()));
    } else {
        print(None, None, (0..inputs.len()).collect());
        let left = merged.gaps().len();
        let of = merged.gaps()[0].shard().map_or(1, Shard::of);
        note!("That does the {left} unfinished shards of {of}, which --format json lists.");
        note!("To share it out, give each machine a --shard I/K and a checkpoint of its own.");
    }
    if let Some(path) = lost {
        note!("{} cannot be read again: add --skip with the file behind it, to spare its tasks", files::name(path));
    }
}

/// These files, with a folder in the place of many, if it has no checkpoint but those that were merged.
fn by_folder<'a>(skipped: BTreeSet<&'a Path>, inputs: &[PathBuf]) -> BTreeSet<&'a Path> {
    if skipped.len() <= MOST_SKIPS {
        return skipped;
    }
    let folder = |path: &'a Path| path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    let merged: HashSet<PathBuf> = inputs.iter().flat_map(|path| path.canonicalize()).collect();
    let is_merged = |path: &PathBuf| path.canonicalize().is_ok_and(|path| merged.contains(&path));
    let mut whole: BTreeSet<&Path> = skipped.iter().map(|path| folder(path)).collect();
    whole.retain(|folder| files::checkpoints_in(folder).is_ok_and(|all| all.readable.iter().all(is_merged)));
    skipped.into_iter().map(|path| if whole.contains(folder(path)) { folder(path) } else { path }).collect()
}

/// Whether a new count would be cut into other tasks. A run then needs one of the files to follow.
fn has_older_scheme(merged: &Merged) -> bool {
    let fresh = Counter::new().method(merged.setup().method()).setup(merged.board());
    fresh.is_ok_and(|fresh| fresh.scheme() != merged.setup().scheme())
}

/// The arguments that make `nqueens count` do the same work.
fn arguments(merged: &Merged) -> Vec<String> {
    let board = merged.board();
    let setup = merged.setup();
    let mut words = vec![board.size().to_string()];
    let mut option = |name: &str, value: &dyn ToString| words.extend([name.to_owned(), value.to_string()]);
    option("--method", &setup.method());
    setup.branching().inspect(|branching| option("--branching", branching));
    setup.split_depth().inspect(|depth| option("--split-depth", depth));
    board.queens().for_each(|square| option("--queen", &square));
    board.blocked().for_each(|square| option("--block", &square));
    words.extend(merged.has_double_check().then(|| "--double-check".to_owned()));
    words
}
