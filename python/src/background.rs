//! Slow work goes on a thread of its own, because Python sees Ctrl-C only when its main thread asks.

use std::sync::Mutex;
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::Duration;

use pyo3::prelude::*;

const POLL_EVERY: Duration = Duration::from_millis(20);

/// The items that may be made before they are asked for, so that the two threads seldom wait for each other.
const AHEAD: usize = 1024;

/// The items of an iterator that another thread runs. Once this is dropped, that thread ends at its next item.
pub struct Background<T>(Mutex<Receiver<T>>);

impl<T: Send + 'static> Background<T> {
    pub fn start(mut items: impl Iterator<Item = T> + Send + 'static) -> PyResult<Self> {
        let (sender, receiver) = sync_channel(AHEAD);
        std::thread::Builder::new().spawn(move || items.try_for_each(|item| sender.send(item)).is_ok())?;
        Ok(Self(Mutex::new(receiver)))
    }

    /// Waits without the GIL. The error is what a signal's handler raised.
    pub fn next(&self, py: Python) -> PyResult<Option<T>> {
        self.next_while(py, || Ok(()))
    }

    /// The same, but it calls `meanwhile` each time that it wakes, and an error from that ends the wait too.
    pub fn next_while(&self, py: Python, mut meanwhile: impl FnMut() -> PyResult<()>) -> PyResult<Option<T>> {
        if let Some(ready) = self.0.try_lock().ok().and_then(|receiver| receiver.try_recv().ok()) {
            return Ok(Some(ready));
        }
        loop {
            match py.detach(|| self.0.lock().expect("waiting does not panic").recv_timeout(POLL_EVERY)) {
                Err(RecvTimeoutError::Timeout) => py.check_signals().and_then(|()| meanwhile())?,
                received => return Ok(received.ok()),
            }
        }
    }
}
