//! The files of a merge, each read once.

use std::io::{self, Read};
use std::path::PathBuf;

use anyhow::Result;
use nqueens::Checkpoint;
use sha2::{Digest, Sha256};

use crate::files;
use crate::show::{note, plural, warn_of_damage};

/// The damaged files that are named.
const MOST_WARNINGS: usize = 2;

/// Its lists are in one order, which is how a gap names the files.
pub struct Inputs {
    pub paths: Vec<PathBuf>,
    pub checkpoints: Vec<Checkpoint>,
    /// The SHA-256 of the very bytes that were merged: a file may be growing, or be a pipe.
    pub digests: Vec<String>,
}

impl Inputs {
    pub fn read(paths: Vec<PathBuf>) -> Result<Self> {
        let mut checkpoints = Vec::new();
        let mut digests = Vec::new();
        for path in &paths {
            let mut source = Hashed(files::open(path)?, Sha256::new());
            checkpoints.push(Checkpoint::read(files::name(path), &mut source)?);
            digests.push(format!("{:x}", source.1.finalize()));
        }
        let mut damaged = paths.iter().zip(&checkpoints).filter(|(_, file)| !file.damaged_lines().is_empty());
        damaged.by_ref().take(MOST_WARNINGS).for_each(|(path, file)| warn_of_damage(path, file.damaged_lines()));
        if let more @ 1.. = damaged.count() {
            note!("warning: lines are damaged in {}", plural(more, "other file"));
        }
        Ok(Self { paths, checkpoints, digests })
    }

    pub fn append(&mut self, others: Self) {
        self.paths.extend(others.paths);
        self.checkpoints.extend(others.checkpoints);
        self.digests.extend(others.digests);
    }
}

struct Hashed<R>(R, Sha256);

impl<R: Read> Read for Hashed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&len| self.1.update(&buffer[..len]))
    }
}
