// The kernels that have counted on a real card, and so the default. scripts/build-ptx holds their PTX to that which ran.
//
// A thread block takes one block of placements, and fills shared memory with each slot's row in the table of cells,
// and then its pair tables. A team of four threads takes one group of queries, and each thread keeps the counters of
// 128 slots in its registers. So a warp takes a strip of eight groups, and its counts for one slot meet the table as
// 32 neighbouring bytes.
#include "common.cuh"

static_assert(SHARED_BESIDE_TABLES == BLOCK_SLOTS * sizeof(u16));

template <class Visit> __device__ void for_each_slot(Slots slots, Visit visit) {
  u64 low = slots.words[0] | u64(slots.words[1]) << 32, high = slots.words[2] | u64(slots.words[3]) << 32;
  while (low | high) {
    visit(low ? __ffsll(low) - 1 : 63 + __ffsll(high));
    if (low) low &= low - 1;
    else high &= high - 1;
  }
}

// One block of placements, and the queries that it meets.
struct Meeting {
  const Arena arena;
  const JoinOrder& order;
  // This thread's place in its team, and so its quarter of the slots.
  const u32 part = threadIdx.x % TEAM;

  // The quarters alternate, so that a team's four rows are in different banks.
  __device__ u16& row(u32 slot, u32 part) const { return reinterpret_cast<u16*>(shared)[slot * TEAM + part]; }
  __device__ Slots* pair_tables() const { return shared + SHARED_BESIDE_TABLES / sizeof(Slots) + part; }

  __device__ void fill_shared_memory() const {
    const Block& block = arena.at<Block>(order.blocks.blocks)[blockIdx.x];
    const u32 rows = order.queries.rows, width = order.queries.width, spare = order.table.rows - 1;
    const u32 entries = rows ? rows / 2 * width * width + rows % 2 * width : 1;
    for (u32 entry = threadIdx.x / TEAM; entry < entries; entry += THREADS / TEAM) {
      Slots safe = block.present[part];
      const u32 first_row = entry / (width * width) * 2;
      for (u32 i = 0; i < 2 && first_row + i < rows; i++) {
        const u32 square = (first_row + i) * 16 + (i ? entry / width : entry) % width;
        const u8* diagonals = arena.at<u8>(order.queries.squares) + 2 * square;
        safe = safe & block.free[diagonals[0]][part] & block.free[diagonals[1]][part];
      }
      pair_tables()[entry * TEAM] = safe;
    }
    for (u32 slot = threadIdx.x; slot < BLOCK_SLOTS; slot += THREADS)
      row(slot % OWN_SLOTS, slot / OWN_SLOTS) = block.column_sets[slot] < spare ? block.column_sets[slot] : spare;
    __syncthreads();
  }

  // Tests the group's queries that take none of the block's common diagonals, four at a time, and gives `visit`
  // this thread's compatible slots for each. The whole warp calls it, even for groups past the table's last.
  template <class Visit> __device__ void test(u32 group, Visit visit) const {
    constexpr u64 IS_THERE = 1ull << 63;
    const u32 filter = arena.at<u32>(order.blocks.common)[blockIdx.x] | 1;
    const u32 lookups = order.queries.rows ? (order.queries.rows + 1) / 2 : 1;
    const u32 table_length = order.queries.width * order.queries.width * TEAM;
    const u32* chunks = arena.at<u32>(order.queries.chunks) + part;
    const u64* pairs = arena.at<u64>(order.queries.pairs) + part;
    u32 step = 0, end = 0;
    if (group < order.table.groups) {
      const Group* bounds = arena.at<Group>(order.queries.groups) + order.table.first_group + group;
      pairs += bounds[0].query, step = bounds[0].step, end = bounds[1].step;
    }
    for (; __any_sync(ALL_LANES, step < end); step++, pairs += STEP) {
      u32 live = step < end ? ~0u : 0;
      const u32* free = chunks + u64(step / 4) * 32 * 4 * TEAM + step % 4 * TEAM;
      for (u32 left = live & filter; left; left &= left - 1) live &= free[(__ffs(left) - 1) * 4 * TEAM];
      for (; __any_sync(ALL_LANES, live); live &= live - 1) {
        // Each thread fetches one query for its team.
        const u64 own = live ? pairs[(__ffs(live) - 1) * TEAM] | IS_THERE : 0;
        u64 queries[TEAM];
        Slots hits[TEAM];
#pragma unroll
        for (u32 i = 0; i < TEAM; i++) {
          queries[i] = __shfl_sync(ALL_LANES, own, i, TEAM);
          const u32 all = queries[i] & IS_THERE ? ~0u : 0;
          hits[i] = {{all, all, all, all}};
        }
#pragma unroll 1
        for (u32 pair = 0; pair < lookups; pair++)
#pragma unroll
          for (u32 i = 0; i < TEAM; i++)
            if (queries[i] & IS_THERE) {
              hits[i] = hits[i] & pair_tables()[pair * table_length + u8(queries[i] >> 8 * pair) * TEAM];
              TALLY(pairs, sizeof(Slots));
            }
        visit(hits);
      }
    }
  }
};

template <Goal GOAL> __device__ void join(Arena arena, u64 orders, u64 sums) {
  const JoinOrder& order = arena.at<JoinOrder>(orders)[blockIdx.y];
  if (blockIdx.x >= order.blocks.count) return;
  const Meeting meeting{arena, order};
  meeting.fill_shared_memory();
  Sum sum{};
  for (u32 group = threadIdx.x / TEAM; group / STRIP * STRIP < order.table.groups; group += THREADS / TEAM) {
    u32* const cells = arena.cells(order.table, group);
    // At most 128 slots x 2^25 queries, times a cell.
    u64 products = 0;
    const auto take = [&](u32 slot, u32 count) {
      u32* cell = cells + meeting.row(slot, meeting.part) * STRIP;
      // A product is not skipped for a count of 0: without a branch, many loads can be under way at once.
      if (GOAL == Goal::Tabulate && count == 0) return;
      if (GOAL == Goal::Tabulate) atomicAdd(cell, count);
      else products += u64(count) * *cell;
      TALLY(cells, sizeof(u32));
    };
    if constexpr (GOAL == Goal::Sparse) {
      meeting.test(group, [&](const Slots(&hits)[TEAM]) {
#pragma unroll
        for (u32 i = 0; i < TEAM; i++) for_each_slot(hits[i], [&](u32 slot) { take(slot, 1); });
      });
    } else {
      Counters counters{};
      meeting.test(group, [&](const Slots(&hits)[TEAM]) {
        for_each_slot(counters.add(hits), [&](u32 slot) { take(slot, 16); });
      });
      counters.flush(take);
    }
    sum.low += u32(products);
    sum.high += products >> 32;
  }
  if (GOAL != Goal::Tabulate) publish(sum, arena.at<Sum>(sums)[blockIdx.y]);
}

// Two thread blocks must fit one multiprocessor. With three, `multiply` would spill registers.

// Adds the light colour's counts to a table.
KERNEL(tabulate, THREADS, 2) { join<Goal::Tabulate>({base}, orders, sums); }

// Sums the heavy colour's counts times a table's cells.
KERNEL(multiply, THREADS, 2) { join<Goal::Multiply>({base}, orders, sums); }

// The same where hits are rare: it looks each one up.
KERNEL(scan, THREADS, 2) { join<Goal::Sparse>({base}, orders, sums); }

#include "weigh.cuh"
