// The trial kernel for joins whose hits are few.
//
// Each hit is looked up by itself, so queries need not stay in their groups. They come in bunches that share
// diagonals, and a block skips most bunches unseen. The queries that pass the filter, and then their hits, go through
// a queue each. A warp takes from a queue only when that has something for every thread.
#pragma once
#include "meeting.cuh"

namespace trial {

static_assert(BUNCH == 32 * WARP);

// Each is drained below one warp's worth before a warp adds to it.
struct WarpQueues {
  // A quarter of a query's compatible slots; and its group's first cell x 4, plus which quarter it is.
  Slots hits[2 * WARP];
  u32 origins[2 * WARP];
  // The positions of queries in their list.
  u32 passed[2 * WARP];
};

struct BunchedShared : BlockFacts {
  WarpQueues warps[WARPS];
};
static_assert(sizeof(BunchedShared) <= TABLES);

// One warp's work. The whole warp calls every method.
template <u32 LOOKUPS> class Bunched {
  // Its group is past every table's last.
  static constexpr u64 NO_QUERY = ~0ull;
  const Meeting& meeting;
  const JoinOrder& order = meeting.order;
  WarpQueues& queues = reinterpret_cast<BunchedShared*>(shared)->warps[threadIdx.x / WARP];
  const PairTables<LOOKUPS> tables;
  const u32 lane = threadIdx.x % WARP;
  // The lengths of the queues, which are the same in every thread.
  u32 hits = 0;
  u32 passed = 0;
  // A query and a cell are used a round after they are asked for, when they have arrived.
  u64 fetched_query = NO_QUERY;
  u32 fetched_cell = 0;
  // A thread looks up fewer than 2^32 cells.
  u64 total = 0;

  // This thread's place among those that add to a queue. It moves the queue's end past them all.
  __device__ u32 join_queue(u32& length, bool adds) const {
    const u32 adders = __ballot_sync(ALL_LANES, adds);
    const u32 place = length + __popc(adders & ((1u << lane) - 1));
    length += __popc(adders);
    return place;
  }

  __device__ void push_hits(Slots slots, u32 origin) {
    const u32 place = join_queue(hits, any(slots));
    if (any(slots)) {
      queues.hits[place] = slots;
      queues.origins[place] = origin;
    }
  }

  // Each of `count` threads looks up one hit of one quarter, and puts the rest of that quarter back.
  __device__ void look_up(u32 count) {
    hits -= count;
    total += fetched_cell;
    fetched_cell = 0;
    Slots slots{};
    u32 origin = 0;
    __syncwarp();
    if (lane < count) {
      slots = queues.hits[hits + lane];
      origin = queues.origins[hits + lane];
      const u32 row = meeting.facts().row(origin % TEAM, take_slot(slots));
      fetched_cell = meeting.arena.at<u32>(order.table.cells)[origin / TEAM + row];
      TALLY(hits_put_back, any(slots));
    }
    __syncwarp();
    push_hits(slots, origin);
  }

  // Each of `count` threads fetches a query, and each thread tests the one that it fetched last.
  __device__ void test(u32 count) {
    const u64 query = fetched_query;
    passed -= count;
    __syncwarp();
    fetched_query = lane < count ? meeting.arena.at<u64>(order.queries.pairs)[queues.passed[passed + lane]] : NO_QUERY;
    __syncwarp();

    // A table may have only some of the groups of its band.
    const u32 group = u32(query >> 48) - order.table.first_group;
    Slots quarters[TEAM] = {};
    if (group < order.table.groups) {
      const auto places = tables.places(query);
#pragma unroll
      for (u32 turn = 0; turn < TEAM; turn++) quarters[turn] = tables.compatible(places, turn);
    }
    const u32 first_cell = group / STRIP * order.table.rows * STRIP + group % STRIP;
#pragma unroll
    for (u32 turn = 0; turn < TEAM; turn++) {
      push_hits(quarters[turn], first_cell * TEAM + (lane % TEAM ^ turn));
      while (hits >= WARP) {
        TALLY(full_hit_queues, 1);
        look_up(WARP);
      }
    }
  }

  __device__ void filter_bunch(u32 bunch) {
    u32 live = meeting.passing<WARP>(meeting.arena.at<u32>(order.queries.chunks) + u64(bunch) * BUNCH + lane);
    while (__any_sync(ALL_LANES, live)) {
      const u32 place = join_queue(passed, live);
      if (live) queues.passed[place] = bunch * BUNCH + (__ffs(live) - 1) * WARP + lane;
      live &= live - 1;
      if (passed >= WARP) {
        TALLY(full_query_queues, 1);
        test(WARP);
      }
    }
  }

  // Each thread of the block looks at up to 32 bunches from `first` on. Neighbouring bunches pass or fail together,
  // so they go to different warps.
  __device__ void meet_bunches(const BunchRange& range, u32 first) {
    const u32* const common = meeting.arena.at<u32>(range.common);
    const u32 own_first = first + lane * WARPS + threadIdx.x / WARP;
    u32 open = 0;
#pragma unroll 4
    for (u32 i = 0; i < 32 && own_first + i * TRIAL_THREADS < range.end; i++)
      open |= u32(!(common[own_first + i * TRIAL_THREADS] & meeting.filter)) << i;
    while (const u32 finders = __ballot_sync(ALL_LANES, open)) {
      const u32 finder = __ffs(finders) - 1;
      const u32 bunch = __shfl_sync(ALL_LANES, own_first + (__ffs(open) - 1) * TRIAL_THREADS, finder, WARP);
      if (lane == finder) open &= open - 1;
      filter_bunch(bunch);
    }
  }

 public:
  __device__ explicit Bunched(const Meeting& meeting) : meeting(meeting), tables(meeting.order.queries.width) {}

  __device__ Sum run() {
    const BunchRange range = *meeting.arena.at<BunchRange>(order.queries.groups);
    for (u32 first = range.first; first < range.end; first += 32 * TRIAL_THREADS) meet_bunches(range, first);
#pragma unroll 1
    while (passed || __any_sync(ALL_LANES, fetched_query != NO_QUERY)) test(passed);
    while (hits) look_up(hits);
    total += fetched_cell;
    return {u32(total), total >> 32};
  }
};

__device__ inline Sum join_bunched(Arena arena, const JoinOrder& order) {
  const Meeting meeting{arena, order};
  meeting.fill_shared_memory();
  __syncthreads();
  // Twelve queens take four lookups for their pairs, and four alone.
  return run_unrolled<Bunched, 8>(meeting);
}

}  // namespace trial
