// The kernels that are meant to keep their lanes busy. They have not run on a real card, so they are not the default.
//
// A thread block takes one block of placements. meeting.cuh says what it keeps in shared memory.
#include "bunched.cuh"
#include "queued.cuh"

#define TRIAL_KERNEL(name) KERNEL(name, TRIAL_THREADS, TRIAL_BLOCKS_AT_ONCE)

// Adds the light colour's counts to a table.
TRIAL_KERNEL(trial_tabulate) {
  const Arena arena{base};
  const JoinOrder& order = arena.at<JoinOrder>(orders)[blockIdx.y];
  if (blockIdx.x < order.blocks.count) trial::join_queued<trial::Tabulating>(arena, order);
}

// Sums the heavy colour's counts times a table's cells.
TRIAL_KERNEL(trial_multiply) {
  const Arena arena{base};
  const JoinOrder& order = arena.at<JoinOrder>(orders)[blockIdx.y];
  if (blockIdx.x < order.blocks.count) publish(trial::join_queued<trial::Multiplying>(arena, order), arena.at<Sum>(sums)[blockIdx.y]);
}

// The same where hits are few, for queries in bunches.
TRIAL_KERNEL(trial_scan) {
  const Arena arena{base};
  const JoinOrder& order = arena.at<JoinOrder>(orders)[blockIdx.y];
  if (blockIdx.x < order.blocks.count) publish(trial::join_bunched(arena, order), arena.at<Sum>(sums)[blockIdx.y]);
}

#include "weigh.cuh"
