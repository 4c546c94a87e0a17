// The trial kernels for joins whose hits are many.
//
// As in proven.cu, a team of four threads takes a group of queries, and counts its hits slot by slot. But few queries
// pass the filter, and a warp goes at the pace of its team that has the most. So each team first lists those that
// pass in a queue, over as many steps as it holds, and then tests them without gaps.
#pragma once
#include "meeting.cuh"

namespace trial {

struct QueuedShared : BlockFacts {
  // By team, each query's distance from the step at which the queue was begun. A row has an odd number of words, so
  // that the teams' queues start in different banks.
  u16 queues[TRIAL_THREADS / TEAM][QUEUE + 2];
  u32 strips_drawn;
};
static_assert(sizeof(QueuedShared) <= TABLES);

// A team's walk through the steps of its group. The whole warp calls every method, and takes each step together.
class GroupWalk {
  // This number of steps keeps the distances within 16 bits.
  static constexpr u32 MOST_STEPS = (1 << 16) / STEP;
  const Meeting& meeting;
  const u32 quarter = threadIdx.x % TEAM;
  u32 step = 0;
  u32 end = 0;
  // This thread's queries in this step that have passed the filter, but are not in the queue yet.
  u32 live;

  __device__ u32 passing(u32 step) const {
    const u32* free = meeting.arena.at<u32>(meeting.order.queries.chunks) + u64(step / 4) * 32 * 4 * TEAM;
    return step < end ? meeting.passing<4 * TEAM>(free + step % 4 * TEAM + quarter) : 0;
  }

 public:
  // From this step on.
  const u64* queries;

  // A group past the table's last is empty.
  __device__ GroupWalk(const Meeting& meeting, u32 group) : meeting(meeting) {
    const JoinOrder& order = meeting.order;
    queries = meeting.arena.at<u64>(order.queries.pairs);
    if (group < order.table.groups) {
      const Group* bounds = meeting.arena.at<Group>(order.queries.groups) + order.table.first_group + group;
      queries += bounds[0].query;
      step = bounds[0].step;
      end = bounds[1].step;
    }
    live = passing(step);
  }

  __device__ bool is_over() const { return !__any_sync(ALL_LANES, step < end); }

  // Lists queries until some team's queue overflows, and gives the length of this team's.
  __device__ u32 fill(u16* queue) {
    u32 length = 0;
    for (u32 steps = 0; steps < MOST_STEPS && !is_over(); steps++) {
      // Asked for now, so that it has arrived when it is needed.
      const u32 next = passing(step + 1);
      const u32 own = __popc(live);
      const u32 neighbours = __shfl_xor_sync(ALL_LANES, own, 1);
      const u32 other_pairs = __shfl_xor_sync(ALL_LANES, own + neighbours, 2);
      u32 place = length + (quarter & 1 ? neighbours : 0) + (quarter & 2 ? other_pairs : 0);
      length += own + neighbours + other_pairs;
#pragma unroll 1
      for (; live && place < QUEUE; live &= live - 1) queue[place++] = steps * STEP + (__ffs(live) - 1) * TEAM + quarter;
      if (__any_sync(ALL_LANES, live)) {
        TALLY(full_group_queues, 1);
        return length < QUEUE ? length : QUEUE;
      }
      live = next;
      step++;
      queries += STEP;
    }
    return length;
  }
};

template <Goal GOAL, u32 LOOKUPS> class Queued {
  const Meeting& meeting;
  QueuedShared& own = *reinterpret_cast<QueuedShared*>(shared);
  const PairTables<LOOKUPS> tables;
  const u32 quarter = threadIdx.x % TEAM;

  __device__ u32 draw_strip() const {
    const u32 strip = threadIdx.x % WARP ? 0 : atomicAdd(&own.strips_drawn, 1u);
    return __shfl_sync(ALL_LANES, strip, 0, WARP);
  }

  // Tests a queue's queries, four at a time, and gives `visit` this thread's compatible slots for each.
  template <class Visit> __device__ void test(const u64* queries, const u16* queue, u32 length, Visit visit) const {
    // Each thread fetches one query for its team, a round ahead. Those of eight queens or fewer fit 32 bits.
    const auto fetch = [&](u32 place) { return place < length ? u32(queries[queue[place]]) : 0; };
    u32 fetched = fetch(quarter);
    for (u32 done = 0; __any_sync(ALL_LANES, done < length); done += TEAM) {
      const u32 own_query = fetched;
      fetched = fetch(done + TEAM + quarter);
      Slots hits[TEAM];
#pragma unroll
      for (u32 i = 0; i < TEAM; i++) {
        const u32 query = __shfl_sync(ALL_LANES, own_query, i, TEAM);
        hits[i] = done + i < length ? tables.compatible(tables.places(query), 0) : Slots{};
      }
      visit(hits);
    }
  }

  // Gives the sum of this thread's products: at most 128 slots x 2^25 queries, times a cell.
  __device__ u64 count_group(u32 group) const {
    u32* const cells = meeting.arena.cells(meeting.order.table, group);
    u64 products = 0;
    const auto take = [&](u32 slot, u32 count) {
      u32* cell = cells + own.row(quarter, slot);
      if (GOAL == Goal::Tabulate && count) atomicAdd(cell, count);
      // A product is not skipped for a count of 0: without a branch, many loads can be under way at once.
      if (GOAL == Goal::Multiply) products += u64(count) * *cell;
    };
    u16* const queue = own.queues[threadIdx.x / TEAM];
    GroupWalk walk(meeting, group);
    Counters counters{};
    do {
      const u64* const queries = walk.queries;
      const u32 length = walk.fill(queue);
      __syncwarp();
      test(queries, queue, length, [&](const Slots(&hits)[TEAM]) {
        for (Slots full = counters.add(hits); any(full);) {
          take(take_slot(full), 16);
          TALLY(full_counters, 1);
        }
      });
      __syncwarp();
    } while (!walk.is_over());
    counters.flush(take);
    return products;
  }

 public:
  __device__ explicit Queued(const Meeting& meeting) : meeting(meeting), tables(meeting.order.queries.width) {}

  // Groups differ in length, so each warp draws a strip of them whenever it is free.
  __device__ Sum run() const {
    Sum sum{};
    for (u32 strip = draw_strip(); strip * STRIP < meeting.order.table.groups; strip = draw_strip()) {
      const u64 products = count_group(strip * STRIP + threadIdx.x % WARP / TEAM);
      sum.low += u32(products);
      sum.high += products >> 32;
    }
    return sum;
  }
};

template <u32 LOOKUPS> using Tabulating = Queued<Goal::Tabulate, LOOKUPS>;
template <u32 LOOKUPS> using Multiplying = Queued<Goal::Multiply, LOOKUPS>;

template <template <u32> class Kernel> __device__ Sum join_queued(Arena arena, const JoinOrder& order) {
  const Meeting meeting{arena, order};
  meeting.fill_shared_memory();
  if (threadIdx.x == 0) reinterpret_cast<QueuedShared*>(shared)->strips_drawn = 0;
  __syncthreads();
  return run_unrolled<Kernel, PAIRED_ROWS / 2>(meeting);
}

}  // namespace trial
