//! The row search on vectors.
//!
//! A recursive search spends most of its time on mispredicted branches. This one keeps a buffer of
//! states for each row and sweeps a batch at a time: every state gives up one untried square, and
//! the parents and children that are still alive are compressed into their buffers. It goes deeper
//! as soon as a batch is ready there, so all the buffers stay in the first-level cache.

use bytemuck::Zeroable;

use super::rows::{Row, State};
use crate::limits::MAX_SIZE;
use crate::run::control::{Halt, Stopped};
use crate::simd::{LANES, Routine, Vector, window, window_mut};

/// The states in one sweep.
const BATCH: usize = 256;

/// A buffer is swept once it has a batch, and one sweep adds at most another.
const CAPACITY: usize = 2 * BATCH;

/// A child is dropped at once if it has no free square in any of this many rows.
const LOOKAHEAD: usize = 3;

/// Three masks and the untried squares, as separate arrays so that vectors can load them.
#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(64))]
struct Buffer {
    fields: [[u32; CAPACITY + LANES]; 4],
    len: usize,
}

impl Buffer {
    /// Appends the chosen lanes at `len`, and returns the new length.
    #[inline(always)]
    fn append<V: Vector>(&mut self, len: usize, states: [V; 4], keep: u16) -> usize {
        debug_assert!(len < CAPACITY, "the remainder only spares a bounds check");
        for (field, lanes) in self.fields.iter_mut().zip(states) {
            lanes.compress(keep, window_mut(field, len % CAPACITY));
        }
        len + keep.count_ones() as usize
    }
}

/// One worker's buffers, by depth.
pub struct Buffers(Box<[Buffer; MAX_SIZE + 1]>);

impl Default for Buffers {
    fn default() -> Self {
        Self(bytemuck::zeroed_box())
    }
}

/// Counts the ways to fill `rows`, starting from each of `states`.
pub struct CountSubtrees<'a> {
    pub rows: &'a [Row],
    pub states: &'a [State],
    pub buffers: &'a mut Buffers,
    pub halt: &'a Halt,
}

impl Routine for CountSubtrees<'_> {
    type Output = Result<u128, Stopped>;

    #[inline(always)]
    fn run<V: Vector>(self) -> Self::Output {
        let Self { rows, states, buffers: Buffers(buffers), halt } = self;
        let last = match rows {
            [] => return Ok(states.len() as u128),
            [row] => return Ok(states.iter().map(|state| u128::from(state.free(*row).count_ones())).sum()),
            _ => rows.len() - 1,
        };
        buffers.iter_mut().for_each(|buffer| buffer.len = 0);
        let mut waiting = states.iter().filter(|state| state.free(rows[0]) != 0);
        let mut solutions = 0;
        // Only the shallowest buffer that has any states is swept with less than a batch.
        let mut depth = 0;
        let mut shallowest = 0;
        while shallowest < last {
            let [parents, children] = buffers.get_disjoint_mut([depth, depth + 1]).expect("two depths");
            if depth == 0 {
                for state in waiting.by_ref().take(BATCH - parents.len) {
                    let fields = [state.columns, state.rightward, state.leftward, state.free(rows[0])];
                    parents.fields.iter_mut().zip(fields).for_each(|(field, value)| field[parents.len] = value);
                    parents.len += 1;
                }
            }
            if parents.len >= BATCH || (depth == shallowest && parents.len > 0) {
                halt.check()?;
                sweep::<V>(parents, children, &rows[depth..]);
                if depth + 1 == last {
                    // One column is left, so a child with a free square is one solution.
                    solutions += std::mem::take(&mut children.len) as u128;
                }
                depth += usize::from(children.len >= BATCH);
            } else if depth == shallowest {
                depth += 1;
                shallowest += 1;
            } else {
                depth -= 1;
            }
        }
        Ok(solutions)
    }
}

/// Takes one square from each of the last batch of parents, which stand in the first of `rows`.
#[inline(always)]
fn sweep<V: Vector>(parents: &mut Buffer, children: &mut Buffer, rows: &[Row]) {
    let first = parents.len.saturating_sub(BATCH);
    let end = parents.len;
    // Lanes past the end have nothing to try, so they leave neither parent nor child.
    *window_mut(&mut parents.fields[3], end) = [0; LANES];
    // Near the bottom, the last row is looked at more than once: its step is 0.
    let ahead: [Row; LOOKAHEAD] = std::array::from_fn(|i| rows[(i + 1).min(rows.len() - 1)]);
    let mut kept = first;
    let mut born = children.len;
    for at in (first..end).step_by(LANES) {
        let [columns, rightward, leftward, untried] = &parents.fields;
        debug_assert!(at < CAPACITY, "the remainder only spares a bounds check");
        let at = at % CAPACITY;
        let columns = V::load(window(columns, at));
        let untried = V::load(window(untried, at));
        let rightward = V::load(window(rightward, at));
        let leftward = V::load(window(leftward, at));
        let rest = untried.drop_lowest();
        let queen = untried.without(rest);
        kept = parents.append(kept, [columns, rightward, leftward, rest], rest.nonzero_lanes());

        let taken = columns.or(queen);
        let right = rightward.or(queen).shift_left(rows[0].step);
        let left = leftward.or(queen).shift_right(rows[0].step);
        let free = V::splat(ahead[0].allowed).without(taken.or(right).or(left));
        let mut scarcest = queen.min(free);
        let mut distance = 0;
        for i in 1..LOOKAHEAD {
            distance += ahead[i - 1].step;
            let attacked = taken.or(right.shift_left(distance)).or(left.shift_right(distance));
            scarcest = scarcest.min(V::splat(ahead[i].allowed).without(attacked));
        }
        born = children.append(born, [taken, right, left, free], scarcest.nonzero_lanes());
    }
    parents.len = kept;
    children.len = born;
}
