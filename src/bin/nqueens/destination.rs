//! Where results go. Nothing written here ever lands in a checkpoint.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use nqueens::Checkpoint;

use crate::files::{draft, is_descriptor, is_standard, resolve, unused, with_suffix};
use crate::show::{note, one_line};
use crate::stop::DraftGuard;
use crate::system;

/// The longest that streamed output waits in a buffer.
const FLUSH_EVERY: Duration = Duration::from_millis(50);

/// Somewhere to write, checked before the work starts.
pub enum Destination {
    Standard,
    /// A device, a pipe, or a file that the shell has opened.
    Stream(File, PathBuf),
    /// It is replaced whole, so a failed run leaves what was there.
    File(PathBuf),
}

impl Destination {
    /// `others` are the files that the command reads or writes besides, which this must not replace.
    pub fn open<'a>(path: Option<&Path>, others: impl IntoIterator<Item = &'a PathBuf>) -> Result<Self> {
        let Some(path) = path.filter(|path| !is_standard(path)) else {
            return Self::Standard
                .spare_checkpoint()
                .map(|()| Self::Standard)
                .context("cannot write to standard output");
        };
        let open = || {
            let target = resolve(path)?;
            let exists = path.exists() || is_descriptor(&target);
            let existing = exists.then(|| File::options().append(true).open(path)).transpose()?;
            let is_same = |other: &PathBuf| match (path.is_file(), other.is_file()) {
                (true, true) => same_file::is_same_file(path, other).unwrap_or(false),
                _ => existing.is_none() && resolve(other).is_ok_and(|other| other == target),
            };
            ensure!(!others.into_iter().any(is_same), "this command uses that file for something else");
            let destination = match existing {
                Some(stream) if !path.is_file() || is_descriptor(&target) => Self::Stream(stream, target),
                _ => draft(&target).map(|_| Self::File(target))?,
            };
            destination.spare_checkpoint()?;
            Ok(destination)
        };
        open().with_context(|| format!("cannot write {}", path.display()))
    }

    /// Where the results go, and where any picture does.
    pub fn with_picture<'a>(
        output: &Option<PathBuf>,
        picture: &'a Option<PathBuf>,
        inputs: impl IntoIterator<Item = &'a PathBuf> + Clone,
    ) -> Result<(Self, Option<Self>)> {
        let output = Self::open(output.as_deref(), inputs.clone().into_iter().chain(picture))?;
        let picture = picture.as_deref().map(|path| Self::open(Some(path), inputs)).transpose()?;
        let collide = matches!((&output, &picture), (Self::Standard, Some(Self::Standard)));
        ensure!(!collide, "the plot and the results cannot both go to standard output: give --output");
        Ok((output, picture))
    }

    fn path(&self) -> &Path {
        match self {
            Self::Standard => Path::new("/dev/stdout"),
            Self::Stream(_, path) | Self::File(path) => path,
        }
    }

    /// Whether what is written ends up in a file, even by the shell's `>`.
    pub fn is_saved(&self) -> bool {
        self.is_file() || self.path().is_file()
    }

    /// Fails if this leads to a checkpoint. One may appear at any time, so it is asked again before writing.
    fn spare_checkpoint(&self) -> io::Result<()> {
        let path = self.path();
        // A stream is only added to, which does no harm to a log, whatever that has quoted.
        let is_checkpoint = if self.is_file() { Checkpoint::is_in } else { Checkpoint::is_at_start_of };
        if path.is_file() && File::open(path).is_ok_and(is_checkpoint) {
            return Err(io::Error::other("it is a checkpoint, and would be lost"));
        }
        Ok(())
    }

    pub fn is_file(&self) -> bool {
        matches!(self, Self::File(_))
    }

    /// For the results of a run that ended early, which may be less than a file has. They go beside that.
    pub fn spare_existing(&mut self) {
        let Self::File(path) = self else { return };
        if path.metadata().is_ok_and(|existing| existing.len() > 0) {
            let beside = unused(with_suffix(path, ".partial"));
            let [old, new] = [&*path, &beside].map(|path| one_line(&path.display().to_string()));
            note!("{old} is left as it was; what this run has goes to {new}");
            *path = beside;
        }
    }

    /// Writes a result. If that fails, it goes to standard error, since it may have taken days.
    pub fn write_text(&self, text: &str) -> Result<()> {
        self.write_bytes(text.as_bytes())
            .inspect_err(|_| note!("the result, which could not be saved:\n{}", text.trim_end()))
    }

    /// Writes what is easily made again.
    pub fn write_bytes(&self, bytes: &[u8]) -> Result<()> {
        self.write(None, |out| out.write_all(bytes))
    }

    /// For a `fill` that takes long and cannot be asked to stop. Its reader never waits for a buffer
    /// to fill. A signal ends the process as it would anyway, but leaves no draft behind.
    pub fn stream(&self, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let guard = self.is_file().then(DraftGuard::watch).transpose()?;
        self.write(guard.as_ref(), |out| {
            let out = FlushedAside(Mutex::new((BufWriter::with_capacity(1 << 16, out), Ok(()))));
            let (filling, filled) = mpsc::channel::<()>();
            thread::scope(|scope| {
                let out = &out;
                let flush = move || {
                    while filled.recv_timeout(FLUSH_EVERY) == Err(RecvTimeoutError::Timeout) {
                        out.flush_aside();
                    }
                };
                // Without this thread the output only comes later.
                thread::Builder::new().spawn_scoped(scope, flush).ok();
                let _filling = filling;
                let mut out = out;
                fill(&mut out).and_then(|()| out.flush())
            })
        })
    }

    /// If the reader has closed the pipe, as `head` does, that is the end of it, and no error.
    fn write(
        &self,
        guard: Option<&DraftGuard>,
        fill: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>,
    ) -> Result<()> {
        let written = self.spare_checkpoint().and_then(|()| match self {
            Self::Standard => fill(&mut io::stdout()).and_then(|()| io::stdout().flush()),
            Self::Stream(stream, _) => fill(&mut &*stream),
            Self::File(path) => {
                let mut draft = guard.map_or_else(|| draft(path), |guard| guard.draft(path))?;
                fill(draft.as_file_mut())?;
                draft
                    .as_file()
                    .sync_data()
                    .or_else(|error| if system::is_unsupported(&error) { Ok(()) } else { Err(error) })?;
                self.spare_checkpoint()?;
                draft.persist(path).map(drop).map_err(|failure| failure.error)
            }
        });
        let place = if let Self::File(path) = self { path.display().to_string() } else { "the output".to_owned() };
        written
            .or_else(|error| if is_closed_pipe(&error) { Ok(()) } else { Err(error) })
            .with_context(|| format!("cannot write {place}"))
    }
}

fn is_closed_pipe(error: &io::Error) -> bool {
    /// Of the three ways in which Windows says so, the one that Rust does not know.
    const ERROR_PIPE_NOT_CONNECTED: i32 = 233;
    error.kind() == io::ErrorKind::BrokenPipe || cfg!(windows) && error.raw_os_error() == Some(ERROR_PIPE_NOT_CONNECTED)
}

/// A buffer that another thread flushes, with any error that the writer has yet to hear of.
struct FlushedAside<W>(Mutex<(W, io::Result<()>)>);

impl<W: Write> FlushedAside<W> {
    fn with<T>(&self, act: impl FnOnce(&mut W) -> io::Result<T>) -> io::Result<T> {
        let (out, flushed) = &mut *self.0.lock().expect("writing does not panic");
        std::mem::replace(flushed, Ok(())).and_then(|()| act(out))
    }

    fn flush_aside(&self) {
        let (out, flushed) = &mut *self.0.lock().expect("writing does not panic");
        if flushed.is_ok() {
            *flushed = out.flush();
        }
    }
}

impl<W: Write> Write for &FlushedAside<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.with(|out| out.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.with(W::flush)
    }
}
