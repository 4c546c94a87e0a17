//! Threads besides the pool's, which mostly wait: one for each GPU, and one that has the lists built.

use std::thread;

use crate::error::Error;
use crate::run::control::Halt;
use crate::run::pool::catch_panic;

/// The results of some jobs, each on a thread of its own. `meanwhile` runs on this one. A job that fails halts the run.
pub fn alongside<T: Send>(
    jobs: impl IntoIterator<Item = impl FnOnce() -> Result<T, Error> + Send>,
    halt: &Halt,
    meanwhile: impl FnOnce() -> Result<(), Error>,
) -> Result<Vec<T>, Error> {
    thread::scope(|scope| {
        let spawn = |job| thread::Builder::new().spawn_scoped(scope, || catch_panic(job).inspect_err(|_| halt.fail()));
        let threads = jobs.into_iter().map(spawn).collect::<Result<Vec<_>, _>>();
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

/// The same, with `work` for each of GPUs `0..gpus`.
pub fn on_every_gpu<T: Send>(
    gpus: usize,
    halt: &Halt,
    work: impl Fn(usize) -> Result<T, Error> + Sync,
    meanwhile: impl FnOnce() -> Result<(), Error>,
) -> Result<Vec<T>, Error> {
    let work = &work;
    alongside((0..gpus).map(|gpu| move || work(gpu)), halt, meanwhile)
}
