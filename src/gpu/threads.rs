//! A thread for each GPU, however few the crew has.

use std::thread;

use crate::Error;
use crate::run::{Halt, catch_panic};

/// The results of `work` for GPUs `0..gpus`, each on a thread of its own. `meanwhile` runs on this one.
pub fn on_every_gpu<T: Send>(
    gpus: usize,
    halt: &Halt,
    work: impl Fn(usize) -> Result<T, Error> + Sync,
    meanwhile: impl FnOnce() -> Result<(), Error>,
) -> Result<Vec<T>, Error> {
    let work = |gpu| catch_panic(|| work(gpu)).inspect_err(|_| halt.fail());
    thread::scope(|scope| {
        let spawn = |gpu| thread::Builder::new().spawn_scoped(scope, move || work(gpu));
        let threads = (0..gpus).map(spawn).collect::<Result<Vec<_>, _>>();
        let threads = threads.map_err(|cause| Error::Threads(cause.to_string())).inspect_err(|_| halt.fail())?;
        let own = meanwhile();
        let mut results = Vec::new();
        let mut errors = Vec::new();
        for thread in threads {
            match thread.join().expect("no worker panics") {
                Ok(result) => results.push(result),
                Err(error) => errors.push(error),
            }
        }
        errors.extend(own.err());
        // The cause comes before the stops that follow from it.
        errors.into_iter().min_by_key(|error| matches!(error, Error::Cancelled)).map_or(Ok(results), Err)
    })
}
