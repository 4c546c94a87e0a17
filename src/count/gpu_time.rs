//! Timing GPUs apart from their host.

use std::time::Duration;

use super::Counter;
use crate::Error;
use crate::board::{Board, published};
use crate::gpu::Device;

impl Counter {
    /// Counts an empty board on the counter's [GPUs](Self::device), and gives the time for which their kernels ran,
    /// added up over the cards. What the host does is left out, so this rates the cards alone.
    ///
    /// The count is compared with the published one. If they differ, the error is [`Error::WrongCount`].
    pub fn gpu_time(&self, size: usize) -> Result<Duration, Error> {
        let board = Board::new(size)?;
        if self.device == Device::Cpu || !board.has_published_count() {
            return Err(Error::Unsupported("only a GPU is timed so, on a board whose count is published".to_owned()));
        }
        let (solutions, took) = self.count_timing_kernels(&board)?;
        published::TOTAL.prove(size, solutions, &self.device.to_string())?;
        Ok(took)
    }

    #[cfg(feature = "cuda")]
    fn count_timing_kernels(&self, board: &Board) -> Result<(u128, Duration), Error> {
        let work = self.work(board, self.method_for(board)?, None);
        let pool = self.pool()?;
        self.gpu_join(&work, crate::run::Pass::all(false), &pool)?.count_timing_kernels(&pool)
    }

    #[cfg(not(feature = "cuda"))]
    fn count_timing_kernels(&self, _: &Board) -> Result<(u128, Duration), Error> {
        Err(crate::gpu::without_cuda())
    }
}
