//! Names of files, and where they lead. `-` names the standard streams.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use nqueens::{Checkpoint, Error};
use tempfile::NamedTempFile;

/// Linux gives up after as many.
const MOST_LINKS: usize = 40;

/// More than a checkpoint's first line can take, even with every square blocked.
const LONGEST_HEADER: u64 = 16 << 10;

pub fn is_standard(path: &Path) -> bool {
    path == Path::new("-")
}

/// What to call an input in messages.
pub fn name(path: &Path) -> String {
    if is_standard(path) { "standard input".to_owned() } else { path.display().to_string() }
}

pub fn open(path: &Path) -> Result<Box<dyn Read>> {
    if is_standard(path) {
        return Ok(Box::new(io::stdin().lock()));
    }
    Ok(Box::new(File::open(path).with_context(|| format!("cannot read {}", path.display()))?))
}

/// What some files and folders come to.
#[derive(Default)]
pub struct Checkpoints {
    /// A file that was named itself is among these. Whoever opens it will say if that fails.
    pub readable: Vec<PathBuf>,
    /// The files in folders that may be checkpoints, and why there is no telling.
    pub unreadable: Vec<(PathBuf, io::Error)>,
}

/// The checkpoints in a folder, by name. Other files and folders in it are passed over.
pub fn checkpoints_in(folder: &Path) -> Result<Checkpoints> {
    let paths = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = paths.with_context(|| format!("cannot read {}", folder.display()))?;
    paths.sort();
    let mut found = Checkpoints::default();
    for path in paths {
        match is_whole_checkpoint(&path) {
            Ok(true) => found.readable.push(path),
            Ok(false) => {}
            Err(cause) => found.unreadable.push((path, cause)),
        }
    }
    Ok(found)
}

/// As much of a checkpoint as tells its work.
pub fn start_of_checkpoint(path: &Path) -> Option<Checkpoint> {
    let file = Some(path).filter(|path| path.is_file() && !is_lock(path)).and_then(|path| File::open(path).ok())?;
    Checkpoint::read(path, file.take(LONGEST_HEADER)).ok()
}

/// Whether it is a checkpoint, and an error if it may be one but has a bad header, or cannot be read to its end.
fn is_whole_checkpoint(path: &Path) -> io::Result<bool> {
    if !path.metadata()?.is_file() || is_lock(path) {
        return Ok(false);
    }
    let mut file = File::open(path)?;
    // Asking whether it is one would take a failure to read for a no.
    file.by_ref().take(1).read_to_end(&mut Vec::new())?;
    file.rewind()?;
    if !Checkpoint::is_in(&file) {
        return Ok(false);
    }
    file.rewind()?;
    if let Err(Error::Checkpoint { problem, .. }) = Checkpoint::read(path, file.by_ref().take(LONGEST_HEADER)) {
        return Err(io::Error::other(problem));
    }
    io::copy(&mut file, &mut io::sink()).map(|_| true)
}

/// A running count keeps one beside its checkpoint. Where locks are mandatory, it cannot be read.
fn is_lock(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "nqueens-lock")
}

/// The shells of Windows leave `*` and `?` to the program, and no file's name there has them. Brackets are no wildcards.
pub fn expand(paths: &[PathBuf]) -> Vec<PathBuf> {
    let matches = |path: &PathBuf| {
        let pattern = path.to_str().filter(|name| cfg!(windows) && name.contains(['*', '?']) && !path.exists())?;
        let found: Vec<PathBuf> = glob::glob(&pattern.replace('[', "[[]")).ok()?.flatten().collect();
        Some(found).filter(|found| !found.is_empty())
    };
    paths.iter().flat_map(|path| matches(path).unwrap_or_else(|| vec![path.clone()])).collect()
}

/// These paths, with each folder replaced by its checkpoints.
pub fn checkpoints(paths: &[PathBuf]) -> Result<Checkpoints> {
    let mut all = Checkpoints::default();
    for path in expand(paths) {
        if !is_standard(&path) && path.is_dir() {
            let own = checkpoints_in(&path)?;
            all.readable.extend(own.readable);
            all.unreadable.extend(own.unreadable);
        } else {
            all.readable.push(path);
        }
    }
    Ok(all)
}

/// A name that starts with a dash would be read as an option.
pub fn argument(path: &Path) -> OsString {
    if path.as_os_str().as_encoded_bytes().starts_with(b"-") { Path::new(".").join(path).into() } else { path.into() }
}

/// The file that a path leads to, whether or not it exists yet. It stops at a descriptor of this process.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    // On Windows, `NUL` is a device in every folder.
    if let Some(device) = std::path::absolute(path).ok().filter(|path| cfg!(windows) && is_descriptor(path)) {
        return Ok(device);
    }
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        let folder =
            path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new(".")).canonicalize()?;
        let name = path.file_name().filter(|_| !path.to_string_lossy().ends_with(std::path::is_separator));
        path = folder.join(name.ok_or(io::ErrorKind::IsADirectory)?);
        match path.read_link() {
            Ok(target) if !is_descriptor(&path) => path = folder.join(target),
            _ => return Ok(path),
        }
    }
    Err(io::Error::other("too many links"))
}

/// Whether a resolved path names a file that the shell has opened, as `/dev/stdout` does, or a device of Windows.
pub fn is_descriptor(resolved: &Path) -> bool {
    if cfg!(windows) {
        return resolved.as_os_str().as_encoded_bytes().starts_with(br"\\.\");
    }
    resolved.starts_with("/proc") || resolved.starts_with("/dev/fd")
}

/// Whether another command would find the same file under this name.
pub fn is_lasting(path: &Path) -> bool {
    !is_standard(path) && resolve(path).is_ok_and(|file| file.is_file() && !is_descriptor(&file))
}

pub fn can_append(path: &Path) -> bool {
    File::options().append(true).open(path).is_ok()
}

pub fn is_same(a: &Path, b: &Path) -> bool {
    same_file::is_same_file(a, b).unwrap_or(false)
}

pub fn can_write_beside(path: &Path) -> bool {
    draft(path).is_ok()
}

/// This path or, if something is there, the first free one of `NAME-2.EXTENSION` and so on.
pub fn unused(path: PathBuf) -> PathBuf {
    let numbered = (2..).map(|copy| with_suffix(&path, &format!("-{copy}")));
    std::iter::once(path.clone()).chain(numbered).find(|path| path.symlink_metadata().is_err()).expect("endless names")
}

/// The path with something added to its name, before any extension.
pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(suffix);
    if let Some(extension) = path.extension() {
        name.push(".");
        name.push(extension);
    }
    path.with_file_name(name)
}

/// A new file beside `target`, with the permissions that it has or would get.
pub fn draft(target: &Path) -> io::Result<NamedTempFile> {
    let create = |path: &Path| File::options().write(true).create_new(true).open(path);
    let draft = tempfile::Builder::new().prefix(".nqueens").make_in(target.parent().unwrap_or(target), create)?;
    if let Ok(metadata) = target.metadata() {
        fs::set_permissions(&draft, metadata.permissions())?;
    }
    Ok(draft)
}
