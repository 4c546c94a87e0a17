//! The commands that finish a count. Each works as printed, beside the others, and does only what is missing.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};

use nqueens::{Merged, Method};

use crate::files;
use crate::show::{note, shell_words};

/// Prints a command for each gap in the merge of these files.
pub fn suggest(merged: &Merged, inputs: &[PathBuf]) {
    let is_lasting: Vec<bool> = inputs.iter().map(|path| files::is_lasting(path)).collect();
    let mut lasting = inputs.iter().zip(&is_lasting).filter(|(_, lasting)| **lasting).map(|(path, _)| path);
    let folder = lasting.find(|path| files::can_write_beside(path)).and_then(|path| path.parent());
    let (mut resumed, mut lost) = (HashSet::new(), None);
    for gap in merged.gaps() {
        let mut words: Vec<OsString> = ["nqueens", "count"].map(OsString::from).into();
        words.extend(arguments(merged).into_iter().map(OsString::from));
        let mut stem = format!("q{}", merged.board().size());
        if let Some(shard) = gap.shard() {
            words.extend(["--shard".into(), shard.to_string().into()]);
            stem = format!("{stem}-shard-{}-of-{}", shard.index(), shard.of());
        }
        // Only one run at a time can write to a file.
        let is_writable = |path: &Path| File::options().append(true).open(path).is_ok();
        let own = gap.begun_in().filter(|&i| is_lasting[i] && is_writable(&inputs[i]) && resumed.insert(&inputs[i]));
        let file = own.map_or_else(|| unused(folder.unwrap_or(Path::new("")), &stem), |i| inputs[i].clone());
        let mut named = HashSet::from([&file]);
        for holder in gap.holders().filter(|&holder| named.insert(&inputs[holder])) {
            if is_lasting[holder] {
                words.extend(["--skip".into(), argument(&inputs[holder])]);
            } else {
                lost = Some(&inputs[holder]);
            }
        }
        words.extend(["--checkpoint".into(), argument(&file)]);
        note!("  {}", shell_words(words));
    }
    if let Some(path) = lost {
        note!("{} cannot be read again: add --skip with the file behind it, to spare its tasks", files::name(path));
    }
}

/// The arguments that make `nqueens count` do the same work.
fn arguments(merged: &Merged) -> Vec<String> {
    let (board, setup) = (merged.board(), merged.setup());
    let mut words = vec![board.size().to_string()];
    let mut option = |name: &str, value: &dyn ToString| words.extend([name.to_owned(), value.to_string()]);
    option("--method", &setup.method());
    // Only the join on even boards has more than one.
    let has_schemes = setup.method() == Method::Join && board.size() % 2 == 0;
    setup.scheme().filter(|_| has_schemes).inspect(|scheme| option("--scheme", scheme));
    setup.branching().inspect(|branching| option("--branching", branching));
    setup.split_depth().inspect(|depth| option("--split-depth", depth));
    board.queens().for_each(|square| option("--queen", &square));
    board.blocked().for_each(|square| option("--block", &square));
    words.extend(merged.has_double_check().then(|| "--double-check".to_owned()));
    words
}

/// A file that is there already may be for other work.
fn unused(folder: &Path, stem: &str) -> PathBuf {
    let names = std::iter::once(format!("{stem}.txt")).chain((2..).map(|copy| format!("{stem}-{copy}.txt")));
    names.map(|name| folder.join(name)).find(|path| path.symlink_metadata().is_err()).expect("endless names")
}

/// A name that starts with a dash would be read as an option.
fn argument(path: &Path) -> OsString {
    if path.as_os_str().as_encoded_bytes().starts_with(b"-") { Path::new(".").join(path).into() } else { path.into() }
}
