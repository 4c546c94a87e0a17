//! Timing GPUs apart from their host.

use std::time::Duration;

use super::request::Request;
use crate::board::Board;
use crate::board::published;
use crate::error::Error;

/// Counts an empty board on the request's GPUs, and gives the time for which their kernels ran.
pub fn gpu_time(request: &Request, size: usize) -> Result<Duration, Error> {
    let board = Board::new(size)?;
    if !request.engine.is_on_gpu() || !board.has_published_count() {
        return Err(Error::Unsupported("only a GPU is timed so, on a board whose count is published".to_owned()));
    }
    let (solutions, took) = count_timing_kernels(request, &board)?;
    published::TOTAL.prove(size, solutions, &request.engine.device.to_string())?;
    Ok(took)
}

#[cfg(feature = "cuda")]
fn count_timing_kernels(request: &Request, board: &Board) -> Result<(u128, Duration), Error> {
    let work = request.work(board, request.method_for(board)?, None);
    let pool = request.engine.pool()?;
    request.engine.gpu_join(&work, crate::run::task::Pass::all(false), &pool)?.count_timing_kernels(&pool)
}

#[cfg(not(feature = "cuda"))]
fn count_timing_kernels(_: &Request, _: &Board) -> Result<(u128, Duration), Error> {
    Err(crate::methods::join::gpu::visible::without_cuda())
}
