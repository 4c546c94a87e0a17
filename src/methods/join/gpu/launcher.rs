//! Running batches on one GPU.

use std::time::{Duration, Instant};

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};
use strum::VariantArray;

use super::batch::{Batch, Meeting};
use super::driver::{Arena, Gpu, Launch};
use super::kernel_set::{KernelSet, Program};
use super::layout::{JoinOrder, STRIP, Sum};
use super::watchdog::{Allowance, block_work};
use crate::error::Error;
use crate::methods::join::lists::block::Block;
use crate::run::control::Halt;

/// A time for each [`Program`].
pub type KernelTimes = [Duration; Program::VARIANTS.len()];

pub struct Launcher<'a> {
    gpu: &'a Gpu,
    arena: &'a Arena,
    kernels: &'a KernelSet,
    halt: &'a Halt,
    /// Each program's allowance, which is used if the card has a watchdog.
    allowances: [Allowance; Program::VARIANTS.len()],
    /// If this is set, the launcher waits for each kernel, and adds its time.
    pub times: Option<KernelTimes>,
}

fn orders_of(meetings: &[Meeting]) -> Vec<JoinOrder> {
    meetings.iter().map(|meeting| meeting.order).collect()
}

impl<'a> Launcher<'a> {
    pub fn new(gpu: &'a Gpu, arena: &'a Arena, kernels: &'a KernelSet, halt: &'a Halt) -> Self {
        Self { gpu, arena, kernels, halt, allowances: [Allowance::new(gpu.multiprocessors); _], times: None }
    }

    /// The solutions of each band in the batch, with all their weights. `meanwhile` runs while the kernels do.
    pub fn count(&mut self, mut batch: Batch, meanwhile: impl FnOnce()) -> Result<Vec<u128>, Error> {
        let mut sums = vec![Sum::zeroed(); batch.multiply.len() + batch.sparse.len()];
        if sums.is_empty() {
            meanwhile();
            return Ok(batch.totals(&sums));
        }
        let first_sum = batch.zeros(size_of_val(&sums[..]));
        let first_sparse_sum = first_sum + size_of_val(&sums[..batch.multiply.len()]) as u64;
        let [tabulate, multiply, sparse] = [&batch.tabulate, &batch.multiply, &batch.sparse].map(|own| orders_of(own));
        let weigh = std::mem::take(&mut batch.weigh);
        let strips = weigh.iter().map(|order| order.light.groups.div_ceil(STRIP as u32)).max().unwrap_or(0);
        let launches = [
            self.launch_of(Program::Tabulate, &tabulate, batch.write(&tabulate), 0),
            Launch {
                program: Program::Weigh,
                orders: batch.write(&weigh),
                sums: 0,
                grid: (strips, weigh.len() as u32),
                shared_bytes: 0,
            },
            self.launch_of(Program::Multiply, &multiply, batch.write(&multiply), first_sum),
            self.launch_of(Program::Sparse, &sparse, batch.write(&sparse), first_sparse_sum),
        ];

        let mut queue = self.gpu.counting(self.arena);
        let (at, written) = batch.all_written();
        queue.write(at, written)?;
        queue.clear(batch.all_zeros())?;
        // Weighing is bounded by the scratch space, which any card goes through in a small part of a second.
        for (launch, meetings) in launches.iter().zip([&batch.tabulate[..], &[], &batch.multiply, &batch.sparse]) {
            let is_cut = self.gpu.has_watchdog && !meetings.is_empty();
            if is_cut || self.times.is_some() {
                queue.wait()?;
            }
            let began = Instant::now();
            if is_cut {
                self.launch_in_parts(launch, meetings, &batch)?;
            } else {
                queue.launch(launch)?;
            }
            if let Some(times) = &mut self.times {
                queue.wait()?;
                times[launch.program as usize] += began.elapsed();
            }
        }
        meanwhile();
        queue.read(first_sum, cast_slice_mut(&mut sums))?;
        Ok(batch.totals(&sums))
    }

    /// The launch of some orders, which are at `at`.
    fn launch_of(&self, program: Program, orders: &[JoinOrder], at: u64, sums: u64) -> Launch {
        let blocks = orders.iter().map(|order| order.blocks.count as u32).max().unwrap_or(0);
        let shared = |own: &JoinOrder| self.kernels.shared_bytes(own.queries.rows as usize, own.queries.width as usize);
        let shared_bytes = orders.iter().map(shared).max().unwrap_or(0);
        Launch { program, orders: at, sums, grid: (blocks, orders.len() as u32), shared_bytes }
    }

    /// Does a launch's work in launches that a watchdog lets finish. Their orders take the place of its own.
    fn launch_in_parts(&mut self, whole: &Launch, meetings: &[Meeting], batch: &Batch) -> Result<(), Error> {
        // The blocks of all the orders, end to end.
        let mut work = Vec::new();
        let mut starts = vec![0];
        for meeting in meetings {
            work.extend(batch.filters(&meeting.order).map(|filter| block_work(meeting, filter)));
            starts.push(work.len());
        }
        let mut done = 0;
        while done < work.len() {
            self.halt.check()?;
            let blocks = self.allowances[whole.program as usize].next_launch(&work, done);
            let first = starts.partition_point(|&start| start <= blocks.start) - 1;
            let end = starts.partition_point(|&start| start < blocks.end);
            let clip = |index: usize| {
                let skipped = blocks.start.saturating_sub(starts[index]) as u64;
                let mut order = meetings[index].order;
                order.blocks.blocks += skipped * size_of::<Block>() as u64;
                order.blocks.common += skipped * size_of::<u32>() as u64;
                order.blocks.count = (blocks.end.min(starts[index + 1]) - starts[index]) as u64 - skipped;
                order
            };
            let orders: Vec<JoinOrder> = (first..end).map(clip).collect();
            let sums = whole.sums + (first * size_of::<Sum>()) as u64;

            let began = Instant::now();
            let mut queue = self.gpu.counting(self.arena);
            queue.write(whole.orders, cast_slice(&orders))?;
            queue.launch(&self.launch_of(whole.program, &orders, whole.orders, sums))?;
            queue.wait()?;
            done = blocks.end;
            self.allowances[whole.program as usize].learn(work[blocks].iter().sum(), began.elapsed());
        }
        Ok(())
    }
}
