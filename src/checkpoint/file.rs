//! A journal's file: locked, only ever appended to, and kept under its name.
//!
//! An editor or rsync replaces a file by renaming another over it, and records written to the old one
//! would be lost with it. So the journal's whole text stays in memory. When the name leads elsewhere,
//! or the file is not as it was left, whatever it lacks is written again.
//!
//! That also makes it safe where there are no locks. Two runs on one file count the same tasks. If one
//! spoils a line of the other's, that line fails its checksum and its writer puts it back.

use std::collections::HashMap;
use std::fs::{File, OpenOptions};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::contents::Contents;
use super::header::{Header, MAGIC};
use super::lock::{Lock, Taken};
use super::problem::Problem;
use super::snapshot::Checkpoint;
use super::stop_check::StopCheck;
use crate::error::Error;

pub struct JournalFile {
    path: PathBuf,
    /// `None` from [`close`](Self::close) until it is next written to.
    handle: Option<Handle>,
    /// `None` on a file system that has no locks.
    lock: Option<Lock>,
    /// The file's length, as this process left it.
    len: u64,
    /// Every line that the file has had, whole.
    text: Vec<u8>,
    /// Whether some of those came while it could not be opened.
    is_behind: bool,
    /// Whether records had to be put back.
    pub was_restored: bool,
}

impl JournalFile {
    /// Opens or creates the file, and changes nothing in it.
    pub fn open(path: &Path, stop: &StopCheck) -> Result<(Self, Checkpoint), Error> {
        let handle = open(path).map_err(|problem| problem.in_file(path))?;
        let lock = Lock::take(path).map_err(|Taken| Problem::Locked.in_file(path))?;
        let path = path.to_owned();
        let text = Vec::new();
        let mut file = Self { path, handle: Some(handle), lock, len: 0, text, is_behind: false, was_restored: false };
        let checkpoint = file.read(stop)?;
        Ok((file, checkpoint))
    }

    /// What it holds. No line may be waiting to be written.
    pub fn read(&mut self, stop: &StopCheck) -> Result<Checkpoint, Error> {
        let (contents, text) = read(self.file(), stop).map_err(|problem| self.error(problem))?;
        self.text = text;
        Ok(Checkpoint { name: self.path.clone(), contents })
    }

    pub fn error(&self, problem: Problem) -> Error {
        problem.in_file(&self.path)
    }

    pub fn is_locked(&self) -> bool {
        self.lock.is_some()
    }

    /// Adds whole lines to the file that has the name now. If that fails, they are still kept for
    /// [`rescue`](Self::rescue).
    pub fn append(&mut self, lines: &str, header: &Header) -> Result<(), Problem> {
        self.text.extend(lines.as_bytes());
        if self.handle.is_none() {
            match open(&self.path) {
                // On Windows, whatever is uploading it may hold it for a while.
                Err(Problem::Locked) => {
                    self.is_behind = true;
                    return Ok(());
                }
                opened => self.handle = opened.ok(),
            }
        }
        if self.in_place().is_some() && self.is_as_left() {
            self.write(lines.as_bytes())?;
        } else {
            self.complete(header)?;
        }
        self.lock.iter_mut().for_each(|lock| lock.renew(&self.path));
        Ok(())
    }

    /// The same, but while the file is open it does not look up the name. On a cluster's file system every lookup
    /// goes to one server.
    pub fn append_unchecked(&mut self, lines: &str, header: &Header) -> Result<(), Problem> {
        if !self.is_as_left() {
            return self.append(lines, header);
        }
        self.text.extend(lines.as_bytes());
        self.write(lines.as_bytes())
    }

    /// Whether the file is open, and has the length that this process gave it.
    fn is_as_left(&self) -> bool {
        let has_length = |handle: &Handle| handle.as_file().metadata().is_ok_and(|own| own.len() == self.len);
        !self.is_behind && self.handle.as_ref().is_some_and(has_length)
    }

    /// Reads what has the name now, drops a torn last line, and adds the lines that it lacks.
    pub fn complete(&mut self, header: &Header) -> Result<(), Problem> {
        let lost = |problem| Problem::Lost(Box::new(problem));
        if self.in_place().is_none() {
            self.was_restored |= self.handle.is_some();
            self.handle = Some(open(&self.path).map_err(lost)?);
        }
        // It is nearly always as it was left, and parsing it would hold up a stop.
        if !self.text.is_empty() && holds_only(self.file(), &self.text).unwrap_or(false) {
            self.len = self.text.len() as u64;
            return Ok(());
        }
        let (contents, present) = read(self.file(), &StopCheck::default()).map_err(lost)?;
        contents.fits(header).map_err(lost)?;
        self.was_restored |= contents.intact_len < self.len;
        self.len = contents.intact_len;
        self.file().set_len(self.len).map_err(Problem::Unwritable)?;

        let mut missing = Vec::from(if contents.unterminated { "\n" } else { "" });
        missing.extend(missing_lines(&self.text, &present));
        if contents.headers.is_empty() {
            // A new file survives a power cut only once its folder is synced. Not every system can.
            File::open(self.folder()).and_then(|folder| folder.sync_all()).ok();
        }
        self.is_behind = false;
        self.write(&missing)
    }

    pub fn sync(&self) -> Result<(), Problem> {
        self.handle.iter().try_for_each(|handle| sync(handle.as_file())).map_err(Problem::Unwritable)
    }

    /// Lets a folder that syncs to the cloud upload it, which some do only when a file is closed. The lock stays.
    pub fn close(&mut self) -> Result<(), Problem> {
        self.sync()?;
        self.handle = None;
        Ok(())
    }

    /// Saves the text under a new name, if the old one no longer leads to this journal.
    pub fn rescue(&self, header: &Header) -> Option<PathBuf> {
        if self
            .in_place()
            .is_some_and(|file| read(file, &StopCheck::default()).is_ok_and(|(own, _)| own.fits(header).is_ok()))
        {
            return None;
        }
        [self.folder(), Path::new("."), &std::env::temp_dir()].into_iter().find_map(|folder| {
            let mut copy =
                tempfile::Builder::new().prefix("nqueens-rescued-").suffix(".txt").tempfile_in(folder).ok()?;
            copy.write_all(&self.text).and_then(|()| sync(copy.as_file())).ok()?;
            Some(copy.keep().ok()?.1)
        })
    }

    /// The open file, if the name still leads to it.
    fn in_place(&self) -> Option<&File> {
        // Opening a pipe of that name would never return.
        let is_named = |own: &&Handle| self.path.is_file() && Handle::from_path(&self.path).is_ok_and(|it| it == **own);
        self.handle.as_ref().filter(is_named).map(Handle::as_file)
    }

    fn file(&self) -> &File {
        self.handle.as_ref().expect("it is opened before it is used").as_file()
    }

    fn folder(&self) -> &Path {
        self.path.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."))
    }

    fn write(&mut self, bytes: &[u8]) -> Result<(), Problem> {
        let mut file = self.file();
        file.seek(SeekFrom::Start(self.len)).and_then(|_| file.write_all(bytes)).map_err(Problem::Unwritable)?;
        self.len += bytes.len() as u64;
        Ok(())
    }
}

/// Some file systems cannot, such as SMB shares on macOS. Closing the file then sends it on its way.
fn sync(file: &File) -> io::Result<()> {
    match file.sync_data() {
        Err(cause) if matches!(cause.kind(), ErrorKind::Unsupported | ErrorKind::InvalidInput) => Ok(()),
        // On macOS this has a number of its own, which Rust gives no kind.
        #[cfg(unix)]
        Err(cause) if cause.raw_os_error() == Some(rustix::io::Errno::NOTSUP.raw_os_error()) => Ok(()),
        synced => synced,
    }
}

fn lines(text: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    text.split_inclusive(|&byte| byte == b'\n')
}

/// What must follow `present` for it to have all the lines of `text`, each under its own run.
fn missing_lines(text: &[u8], present: &[u8]) -> Vec<u8> {
    let is_heading = |line: &&[u8]| line.starts_with(b"run ") || line.starts_with(MAGIC.as_bytes());
    let mut held: HashMap<&[u8], usize> = HashMap::new();
    lines(present).for_each(|line| *held.entry(line.trim_ascii()).or_default() += 1);
    let mut missing = Vec::new();
    let mut current = lines(present).rfind(is_heading);
    let mut own = None;
    // The empty line at the end stands for those that are still to come.
    for line in lines(text).chain([&b""[..]]) {
        own = Some(line).filter(is_heading).or(own);
        match held.get_mut(line.trim_ascii()) {
            Some(copies @ 1..) if !line.is_empty() => *copies -= 1,
            _ => {
                if !is_heading(&line) && own.map(<[u8]>::trim_ascii) != current.map(<[u8]>::trim_ascii) {
                    missing.extend(own.filter(|own| own.starts_with(b"run ")).unwrap_or_default());
                }
                current = own;
                missing.extend(line);
            }
        }
    }
    missing
}

fn open(path: &Path) -> Result<Handle, Problem> {
    if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return Err(Problem::NotAFile);
    }
    Ok(Handle::from_file(open_to_add(File::options().read(true).create(true), path)?)?)
}

#[cfg(not(windows))]
fn open_to_add(options: &mut OpenOptions, path: &Path) -> Result<File, Problem> {
    options.append(true).open(path).map_err(Problem::Io)
}

/// The file is shared with all but writers. In append mode, a torn line could not be cut off.
#[cfg(windows)]
fn open_to_add(options: &mut OpenOptions, path: &Path) -> Result<File, Problem> {
    use std::os::windows::fs::OpenOptionsExt;

    use windows_sys::Win32::Foundation::ERROR_SHARING_VIOLATION;
    use windows_sys::Win32::Storage::FileSystem::{FILE_SHARE_DELETE, FILE_SHARE_READ};

    options.write(true).share_mode(FILE_SHARE_READ | FILE_SHARE_DELETE).open(path).map_err(|cause| {
        let is_held = cause.raw_os_error() == Some(ERROR_SHARING_VIOLATION as i32);
        if is_held { Problem::Locked } else { Problem::Io(cause) }
    })
}

fn holds_only(mut file: &File, text: &[u8]) -> io::Result<bool> {
    let mut buffer = vec![0; 1 << 16];
    file.rewind()?;
    for part in text.chunks(buffer.len()) {
        file.read_exact(&mut buffer[..part.len()])?;
        if buffer[..part.len()] != *part {
            return Ok(false);
        }
    }
    Ok(file.read(&mut buffer)? == 0)
}

/// What a file holds, and its whole lines.
fn read(mut file: &File, stop: &StopCheck) -> Result<(Contents, Vec<u8>), Problem> {
    file.rewind()?;
    let contents = Contents::read(stop.watch(file))?;
    let mut text = Vec::new();
    file.rewind()?;
    file.take(contents.intact_len).read_to_end(&mut text)?;
    text.extend(contents.unterminated.then_some(b'\n'));
    Ok((contents, text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg_attr(windows, ignore = "a folder with an open file cannot be removed")]
    fn a_closed_journal_stays_locked_and_goes_on_where_it_ended() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("q");
        let whole = include_str!("../../tests/fixtures/checkpoint-1/join-12.txt");
        let lines: Vec<&str> = whole.split_inclusive('\n').collect();
        std::fs::write(&path, lines[..2].concat()).unwrap();
        let (mut file, checkpoint) = JournalFile::open(&path, &StopCheck::default()).unwrap();
        let header = &checkpoint.contents.headers[0];
        file.complete(header).unwrap();

        for (index, line) in lines.iter().enumerate().skip(2) {
            file.close().unwrap();
            if cfg!(target_os = "linux") {
                let open = std::fs::read_dir("/proc/self/fd").unwrap().flat_map(|entry| entry?.path().read_link());
                assert!(!open.collect::<Vec<_>>().contains(&path.canonicalize().unwrap()));
            }
            assert!(JournalFile::open(&path, &StopCheck::default()).err().unwrap().to_string().contains("another run"));
            assert_eq!(file.was_restored, index > 5);
            if index == 5 {
                std::fs::remove_dir_all(&folder).and_then(|()| std::fs::create_dir(&folder)).unwrap();
            }
            file.append(line, header).unwrap();
            assert_eq!(std::fs::read_to_string(&path).unwrap(), lines[..=index].concat());
        }
    }
}
