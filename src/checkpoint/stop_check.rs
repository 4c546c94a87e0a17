//! Giving up on reading when the count is cancelled. The checkpoints of the largest boards take seconds to read.

use std::cell::Cell;
use std::io::{self, Read};

use crate::run::control::{Control, Stopped};

/// The bytes that are still read after a stop, in a small part of a second. Scripts learn whether a checkpoint is for
/// their work by running with a time limit of zero.
const MOST_READ_LATE: u64 = 16 << 20;

/// One serves all the files of a count. The default never stops.
#[derive(Default)]
pub struct StopCheck {
    control: Control,
    read_late: Cell<u64>,
}

impl StopCheck {
    pub fn new(control: &Control) -> Self {
        Self { control: control.clone(), read_late: Cell::new(0) }
    }

    /// The source, but it fails with [`Stopped`] soon after the count is cancelled.
    pub fn watch(&self, source: impl Read) -> impl Read {
        Watched { source, check: self }
    }
}

struct Watched<'a, R> {
    source: R,
    check: &'a StopCheck,
}

impl<R: Read> Read for Watched<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let StopCheck { control, read_late } = self.check;
        let len = self.source.read(buffer)?;
        if control.is_cancelled() {
            read_late.set(read_late.get() + len as u64);
        }
        if read_late.get() > MOST_READ_LATE { Err(io::Error::other(Stopped)) } else { Ok(len) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checkpoint::problem::Problem;

    #[test]
    fn small_files_are_read_after_a_stop_until_they_add_up_to_too_much() {
        let control = Control::new();
        let check = StopCheck::new(&control);
        let read =
            |bytes| io::copy(&mut check.watch(io::repeat(0).take(bytes)), &mut io::sink()).map_err(Problem::from);
        assert!(read(2 * MOST_READ_LATE).is_ok());
        control.cancel();
        assert!(read(MOST_READ_LATE / 2).is_ok() && read(MOST_READ_LATE / 2).is_ok());
        assert!(matches!(read(1), Err(Problem::Stopped(_))));
    }
}
