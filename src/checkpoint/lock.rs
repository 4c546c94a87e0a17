//! Keeping a second run off a journal.
//!
//! The lock is on an empty file beside the journal, and not on the journal itself. On CIFS a lock is mandatory, and
//! would keep out readers such as `merge`. And a lock ends when its file is closed, which the journal is now and then.

use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use same_file::Handle;

/// One more is needed only when a run ends at that very moment.
const ATTEMPTS: usize = 3;

/// Another run has the lock.
pub struct Taken;

/// Its file goes when it is dropped. One that a killed run leaves behind is not locked, and serves the next.
pub struct Lock {
    path: PathBuf,
    handle: Handle,
}

impl Lock {
    /// For a journal that exists. It is `None` where no lock can be had, as on a file system without them.
    pub fn take(journal: &Path) -> Result<Option<Self>, Taken> {
        let Some(path) = path_beside(journal) else { return Ok(None) };
        for _ in 0..ATTEMPTS {
            // NFS locks only a file that is open for writing, and Windows none that is open only to append. One that
            // another user has left may be only readable, which is enough on a local disk.
            let opened = File::options().read(true).write(true).create(true).truncate(false).open(&path);
            let opened = opened.or_else(|_| File::open(&path));
            let Ok(handle) = opened.and_then(Handle::from_file) else { return Ok(None) };
            let locked = handle.as_file().try_lock();
            if matches!(locked, Err(TryLockError::WouldBlock)) {
                return Err(Taken);
            }
            let lock = Self { path: path.clone(), handle };
            // Otherwise a run that was ending has removed the file meanwhile.
            if locked.is_err() || lock.is_in_place() {
                return Ok(locked.ok().map(|()| lock));
            }
        }
        Ok(None)
    }

    /// Takes it again if its file has been removed, as with the folder. Failing that, it is tried the next time.
    pub fn renew(&mut self, journal: &Path) {
        if !self.is_in_place()
            && let Ok(Some(lock)) = Self::take(journal)
        {
            *self = lock;
        }
    }

    fn is_in_place(&self) -> bool {
        Handle::from_path(&self.path).is_ok_and(|named| named == self.handle)
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        if self.is_in_place() {
            fs::remove_file(&self.path).ok();
        }
    }
}

/// Links are followed, so that every name of a journal leads to one lock.
fn path_beside(journal: &Path) -> Option<PathBuf> {
    let journal = journal.canonicalize().ok()?;
    let mut name = OsString::from(".");
    name.push(journal.file_name()?);
    name.push(".nqueens-lock");
    Some(journal.with_file_name(name))
}
