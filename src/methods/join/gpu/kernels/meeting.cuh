// What a thread block of the trial kernels holds of its block of placements: pair tables, a filter, and rows of cells.
#pragma once
#include "common.cuh"

// scripts/build-ptx can make a build with others, to time beside this one.
#ifndef TRIAL_THREADS
#define TRIAL_THREADS THREADS
#endif
#ifndef TRIAL_BLOCKS_AT_ONCE
#define TRIAL_BLOCKS_AT_ONCE 2
#endif

namespace trial {

constexpr u32 WARPS = TRIAL_THREADS / WARP;

// The bytes that shared memory serves at once. They are two rows of pair tables, and so eight threads' quarters.
constexpr u32 LINE = 128, LINE_THREADS = LINE / sizeof(Slots);

// Where the pair tables start. A kernel's own `Shared` comes before them.
constexpr u32 TABLES = (TRIAL_SHARED_FIXED + TRIAL_SHARED_PER_THREAD * TRIAL_THREADS) / LINE * LINE;

// A filter has up to 24 diagonals and bit 0, and is read in fours.
constexpr u32 FILTER_BITS = 28;

// Read in one go.
struct alignas(16) Four { u32 at[4]; };

// The start of each kernel's shared memory.
struct BlockFacts {
  // Where each slot's row starts in a strip of cells. The quarters alternate, so that a team's are in different banks.
  Four rows[OWN_SLOTS / 4][TEAM];
  // The bits of the filter, lowest first, and then zeros. Its bit 0 picks the queries that are there.
  Four filter[FILTER_BITS / 4];

  __device__ u32 row(u32 quarter, u32 slot) const { return rows[slot / 4][quarter].at[slot % 4]; }
};

__device__ inline bool any(Slots slots) { return slots.words[0] | slots.words[1] | slots.words[2] | slots.words[3]; }

// Removes one slot, and gives its number. There must be one.
__device__ inline u32 take_slot(Slots& slots) {
  u64 low = slots.words[0] | u64(slots.words[1]) << 32;
  u64 high = slots.words[2] | u64(slots.words[3]) << 32;
  const bool is_low = low;
  const u64 half = is_low ? low : high;
  const u64 rest = half & (half - 1);
  low = is_low ? rest : low;
  high = is_low ? high : rest;
  slots = {{u32(low), u32(low >> 32), u32(high), u32(high >> 32)}};
  return __ffsll(half) - 1 + (is_low ? 0 : 64);
}

#ifdef __CUDA_ARCH__
// The sum of c and of each byte of a times that of b. It picks a byte, scales it and adds a start in one step.
__device__ inline u32 dot(u32 a, u32 b, u32 c) {
  asm("dp4a.u32.u32 %0, %1, %2, %0;" : "+r"(c) : "r"(a), "r"(b));
  return c;
}
#endif

// The table rows that a query reads: one for each pair of its first eight queens, and one for each later queen.
__device__ inline u32 lookups(u32 queens) {
  return queens > PAIRED_ROWS ? queens - PAIRED_ROWS / 2 : queens ? (queens + 1) / 2 : 1;
}

// Each line holds a row of an even table and a row of the next table, and neighbouring teams read the two tables in
// opposite order. So no two reads ever meet in a bank. A last table that has no partner is stored twice.
//
// No query has two queens in one column, so each table has a row to spare for each column. Those rows serve the
// queens after the eighth, one to a table. That keeps the longest queries of N = 28 within 64 KiB.
template <u32 LOOKUPS> class PairTables {
  static constexpr u32 PAIRS = LOOKUPS < PAIRED_ROWS / 2 ? LOOKUPS : PAIRED_ROWS / 2;
  static constexpr u32 LONE = LOOKUPS - PAIRS;
  const u32 width;
  const u32 side = threadIdx.x / TEAM % 2;
  // By lookup: what picks its byte of a query and makes a line of it, and where its table starts.
  u32 picks[PAIRS];
  u32 starts[PAIRS];

 public:
  // Where each of a query's rows is, for this thread's own quarter.
  struct Places { u32 at[LOOKUPS]; };

  __device__ explicit PairTables(u32 width) : width(width) {
#pragma unroll
    for (u32 i = 0; i < PAIRS; i++) {
      const u32 pair = (i ^ 1) < PAIRS ? i ^ side : i;
      picks[i] = LINE << 8 * pair;
      starts[i] = TABLES + i / 2 * width * width * LINE + (i % 2 ^ side) * LINE / 2 + threadIdx.x % TEAM * sizeof(Slots);
    }
  }

  __device__ Places places(u64 query) const {
    Places places;
#pragma unroll
    for (u32 i = 0; i < PAIRS; i++) places.at[i] = dot(u32(query), picks[i], starts[i]);
    if constexpr (LONE > 0) {
#pragma unroll
      for (u32 i = 0; i < LONE; i++) {
        const u32 columns = u8(query >> (32 + i / 2 * 8));
        // A division by the width, which is exact for a byte.
        const u32 second = columns * (65535 / width + 1) >> 16;
        const u32 queen = (i ^ 1) < LONE ? i ^ side : i;
        const u32 column = queen % 2 ? second : columns - second * width;
        places.at[PAIRS + i] = starts[i] + column * (width + 1) * LINE;
      }
    }
    return places;
  }

  // The slots that a query allows, in the quarter that is this thread's place in its team, xor `turn`.
  __device__ Slots compatible(const Places& places, u32 turn) const {
    Slots slots;
#pragma unroll
    for (u32 i = 0; i < LOOKUPS; i++) {
      const u32 place = places.at[i] ^ turn * u32(sizeof(Slots));
      const Slots row = *reinterpret_cast<const Slots*>(reinterpret_cast<const char*>(shared) + place);
      slots = i ? slots & row : row;
      NOTE_BANK(i * TEAM + turn, place);
      TALLY(pairs, sizeof(Slots));
    }
    return slots;
  }
};

// One block of placements, and the queries that it meets.
struct Meeting {
  const Arena arena;
  const JoinOrder& order;
  // A query that takes any of these diagonals clashes with the whole block.
  const u32 filter = arena.at<u32>(order.blocks.common)[blockIdx.x];

  __device__ const Block& block() const { return arena.at<Block>(order.blocks.blocks)[blockIdx.x]; }
  __device__ const Squares& squares() const { return *arena.at<Squares>(order.queries.squares); }
  __device__ BlockFacts& facts() const { return *reinterpret_cast<BlockFacts*>(shared); }

  // The caller waits for the other threads afterwards.
  __device__ void fill_shared_memory() const {
    fill_pair_tables();
    if (order.queries.rows > PAIRED_ROWS) fill_lone_rows();
    const u32 spare = order.table.rows - 1;
    for (u32 slot = threadIdx.x; slot < BLOCK_SLOTS; slot += TRIAL_THREADS) {
      const u32 row = block().column_sets[slot] < spare ? block().column_sets[slot] : spare;
      facts().rows[slot % OWN_SLOTS / 4][slot / OWN_SLOTS].at[slot % 4] = row * STRIP;
    }
    if (threadIdx.x < FILTER_BITS) {
      u32 left = filter | 1;
      for (u32 i = 0; i < threadIdx.x && left; i++) left &= left - 1;
      facts().filter[threadIdx.x / 4].at[threadIdx.x % 4] = left ? __ffs(left) - 1 : 0;
    }
  }

  // Of 32 queries, those that pass the filter. `free` has their words, by diagonal. Four loads are under way at once.
  template <u32 STRIDE> __device__ u32 passing(const u32* free) const {
    u32 live = ~0u;
#pragma unroll 2
    for (u32 i = 0; i <= __popc(filter) / 4; i++) {
      const Four bits = facts().filter[i];
      live &= free[bits.at[0] * STRIDE] & free[bits.at[1] * STRIDE] & free[bits.at[2] * STRIDE] & free[bits.at[3] * STRIDE];
    }
    return live;
  }

 private:
  // Whether a query with a queen here can pass the filter. If not, the square's rows are never read.
  __device__ bool is_open(u32 row, u32 column) const {
    const u8* bits = squares().in_queries[row][column];
    const u64 closed = u64(filter) << 32;
    return !((closed >> bits[0] | closed >> bits[1]) & 1);
  }

  // This thread's quarter of the slots that leave both diagonals of a square free.
  __device__ Slots safe(u32 row, u32 column) const {
    const u8* bits = squares().in_blocks[row][column];
    return block().free[bits[0]][threadIdx.x % TEAM] & block().free[bits[1]][threadIdx.x % TEAM];
  }

  // This thread's part of a line of tables 2 x `couple` and the next.
  __device__ Slots& entry(u32 couple, u32 first, u32 second) const {
    const u32 width = order.queries.width;
    const u32 line = (couple * width + second) * width + first;
    return shared[TABLES / sizeof(Slots) + line * LINE_THREADS + threadIdx.x % LINE_THREADS];
  }

  // A job is eight threads' work: one column of the first queen, with the even or the odd columns of the second.
  __device__ void fill_pair_tables() const {
    const u32 rows = order.queries.rows;
    const u32 width = order.queries.width;
    const u32 last_table = lookups(rows < PAIRED_ROWS ? rows : PAIRED_ROWS) - 1;
    for (u32 job = threadIdx.x / LINE_THREADS; job < (last_table / 2 + 1) * 32; job += TRIAL_THREADS / LINE_THREADS) {
      const u32 first = job % 16;
      const u32 parity = job / 16 % 2;
      const u32 couple = job / 32;
      const u32 own_table = 2 * couple + threadIdx.x / TEAM % 2;
      const u32 row = 2 * (own_table < last_table ? own_table : last_table);
      if (first >= width || (rows && !is_open(row, first))) continue;
      const Slots slots = rows ? safe(row, first) : block().present[threadIdx.x % TEAM];
      if (row + 1 >= rows) {
        if (parity == 0) entry(couple, first, 0) = slots;
        continue;
      }
#pragma unroll
      for (u32 i = 0; i < 8; i++) {
        const u32 second = 2 * i + parity;
        if (second < width && second != first && is_open(row + 1, second)) entry(couple, first, second) = slots & safe(row + 1, second);
      }
    }
  }

  __device__ void fill_lone_rows() const {
    const u32 last_row = order.queries.rows - 1;
    for (u32 job = threadIdx.x / LINE_THREADS; PAIRED_ROWS + job / 16 * 2 <= last_row; job += TRIAL_THREADS / LINE_THREADS) {
      const u32 column = job % 16;
      const u32 couple = job / 16;
      const u32 row = PAIRED_ROWS + 2 * couple + threadIdx.x / TEAM % 2;
      if (column < order.queries.width) entry(couple, column, column) = safe(row < last_row ? row : last_row, column);
    }
  }
};

// Runs a `Kernel` that is compiled for as many lookups as the queries have, so that the loops over them are unrolled.
template <template <u32> class Kernel, u32 MOST, u32 LOOKUPS = 1> __device__ Sum run_unrolled(const Meeting& meeting) {
  if constexpr (LOOKUPS < MOST)
    if (lookups(meeting.order.queries.rows) > LOOKUPS) return run_unrolled<Kernel, MOST, LOOKUPS + 1>(meeting);
  return Kernel<LOOKUPS>(meeting).run();
}

}  // namespace trial
