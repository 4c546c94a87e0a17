// The colour join's two kernels. After any change, run scripts/build-ptx to regenerate join.ptx.
//
// A thread block takes one or two blocks of placements of one unit, and fills shared memory with
// their pair tables. A table row is 64 bytes for each block, and a team of 4 or 8 threads reads it,
// 16 bytes each; a 128-byte row has no bank conflicts. Each warp gathers the queries that cannot be
// skipped into a queue, and its teams test them against the table.
//
// The structures mirror src/gpu/layout.rs. Every pointer in them is an offset into one arena.

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;

constexpr u32 WARP = 32, THREADS = 512, WARPS = THREADS / WARP, ALL_LANES = ~0u;
constexpr u32 BLOCK_SLOTS = 512, PARTS_PER_BLOCK = 4, QUEUE = 2 * WARP;

struct Block {
  uint4 free[64][PARTS_PER_BLOCK];
  uint4 present[PARTS_PER_BLOCK];
  u16 cells[BLOCK_SLOTS];
};

struct QueryList {
  u64 squares;  // u8[row][16][2]: each square's two diagonals
  u64 places;   // u16[query][lookup]: 16 x the table row
  u64 cells;    // dense: u32[even + 1], where each group starts; sparse: u16[query]
  u64 free;     // dense: u64[query / 64][8]; sparse: u32[chunk][32][16]
  u64 common;   // sparse: u32[chunk]
  u32 chunks, rows;
};

struct BlockList {
  u64 blocks;
  u64 common;  // u32[block]: the central diagonals that all its placements take
  u64 count;
};

struct Side {
  QueryList queries;
  BlockList blocks;
};

struct Order {
  Side sides[2];  // light, heavy
  u64 table;      // u32[even][odd]: the light colour's weighted counts
  u64 mirrors;    // u32[odd]
  u64 sum;        // u64[2], the low word first
  u32 even, odd, doubled_even, doubled_odd, width, unused;
};

// The pair tables, then the warps' queues, then the slots' cells.
extern __shared__ uint4 shared[];

__device__ inline uint4 operator&(uint4 a, uint4 b) { return {a.x & b.x, a.y & b.y, a.z & b.z, a.w & b.w}; }

struct Sum {
  u64 low, high;

  __device__ void add(u64 value) {
    low += value;
    high += low < value;
  }

  // Adds the whole warp's sums to a 128-bit total.
  __device__ void publish(u64* total) {
    for (u32 distance = WARP / 2; distance; distance /= 2) {
      const u64 other_low = __shfl_xor_sync(ALL_LANES, low, distance);
      high += __shfl_xor_sync(ALL_LANES, high, distance);
      add(other_low);
    }
    if (threadIdx.x % WARP == 0 && (low | high)) {
      high += atomicAdd(total, low) + low < low;
      if (high) atomicAdd(total + 1, high);
    }
  }
};

// What one thread knows of its block's work.
struct Context {
  char* arena;
  const Order& order;
  const QueryList& queries;
  const Block* blocks;
  u32 together, parts, common, lane, part, table_rows;

  template <class T> __device__ T* at(u64 offset) const { return reinterpret_cast<T*>(arena + offset); }

  __device__ Context(char* arena, const Order& order, const Side& side, u32 together)
      : arena(arena), order(order), queries(side.queries), together(together), parts(together * PARTS_PER_BLOCK) {
    const u32 first = blockIdx.x * together, rows = queries.rows;
    blocks = at<Block>(side.blocks.blocks) + first;
    common = at<u32>(side.blocks.common)[first] & at<u32>(side.blocks.common)[first + together - 1];
    lane = threadIdx.x % WARP;
    part = threadIdx.x % parts;
    table_rows = rows ? rows / 2 * order.width * order.width + rows % 2 * order.width : 1;
  }

  __device__ uint4* queue() const { return shared + table_rows * parts + threadIdx.x / WARP * QUEUE; }
  __device__ u16* cells() const { return reinterpret_cast<u16*>(shared + table_rows * parts + WARPS * QUEUE); }

  __device__ void fill_shared_memory() const {
    const Block& block = blocks[part / PARTS_PER_BLOCK];
    const u32 width = order.width, own = part % PARTS_PER_BLOCK;
    for (u32 entry = threadIdx.x / parts; entry < table_rows; entry += THREADS / parts) {
      uint4 safe = block.present[own];
      const u32 first_row = entry / (width * width) * 2;
      for (u32 i = 0; i < 2 && first_row + i < queries.rows; i++) {
        const u8* diagonals = at<u8>(queries.squares) + ((first_row + i) * 16 + (i ? entry / width : entry) % width) * 2;
        safe = safe & block.free[diagonals[0]][own] & block.free[diagonals[1]][own];
      }
      shared[entry * parts + part] = safe;
    }
    for (u32 slot = threadIdx.x; slot < together * BLOCK_SLOTS; slot += THREADS)
      cells()[slot] = blocks[slot / BLOCK_SLOTS].cells[slot % BLOCK_SLOTS];
    __syncthreads();
  }
};

// A warp's queries that are waiting to be tested: six 16-bit table offsets each, and a cell.
template <u32 LOOKUPS> struct Queue {
  const Context& context;
  u32 len;

  // Lane i adds the query at `position` if bit i of `live` is set.
  __device__ void push(u32 live, u32 position, u32 cell) {
    if (live >> context.lane & 1) {
      const u16* places = context.at<u16>(context.queries.places) + u64(position) * LOOKUPS;
      u32 words[3] = {};
#pragma unroll
      for (u32 i = 0; i < LOOKUPS; i++) words[i / 2] |= places[i] / 16 * context.parts << i % 2 * 16;
      context.queue()[len + __popc(live & ((1u << context.lane) - 1))] = {words[0], words[1], words[2], cell};
    }
    len += __popc(live);
  }

  // Calls visit(this thread's 128 compatible slots, the query's cell) for each query of its team.
  template <class Visit> __device__ void drain(Visit visit) {
    __syncwarp();
    const uint4 *table = shared + context.part, *queue = context.queue();
    for (u32 i = context.lane / context.parts; i < len; i += WARP / context.parts) {
      const uint4 query = queue[i];
      const u32 words[3] = {query.x, query.y, query.z};
      uint4 slots = table[query.x & 0xffff];
#pragma unroll
      for (u32 j = 1; j < LOOKUPS; j++) slots = slots & table[words[j / 2] >> j % 2 * 16 & 0xffff];
      visit(slots, query.w);
    }
    len = 0;
    __syncwarp();
  }
};

// Each warp takes one group of queries at a time. A 32-bit lane holds one odd column set.
template <u32 LOOKUPS> __device__ void join_dense(const Context& context, bool heavy) {
  const Order& order = context.order;
  const u32 *starts = context.at<u32>(context.queries.cells), *free = context.at<u32>(context.queries.free);
  // Once the teams have pooled their counts, team t reports lane t of each part.
  const u32 team = context.lane / context.parts;
  const u32 odd = team < 4 ? context.cells()[(context.part * 4 + team) * 32] : order.odd;
  const u32 mirrors = odd < order.odd ? context.at<u32>(order.mirrors)[odd] : 0;
  Queue<LOOKUPS> queue{context, 0};
  Sum sum{};
  for (u32 even = threadIdx.x / WARP; even < order.even; even += WARPS) {
    u32 pairs[4] = {};
    const auto count = [&](uint4 slots, u32) {
      pairs[0] += __popc(slots.x), pairs[1] += __popc(slots.y), pairs[2] += __popc(slots.z), pairs[3] += __popc(slots.w);
    };
    const u32 start = starts[even], end = starts[even + 1];
    for (u32 word = start / WARP; word * WARP < end; word++) {
      const u32 first = word * WARP;
      u32 live = (start > first ? ~0u << (start - first) : ~0u) & (end - first < WARP ? ~(~0u << (end - first)) : ~0u);
      for (u32 left = context.common; left; left &= left - 1) live &= free[(word / 2 * 8 + __ffs(left) - 1) * 2 + word % 2];
      queue.push(live, first + context.lane, 0);
      if (queue.len > QUEUE - WARP) queue.drain(count);
    }
    queue.drain(count);

    u32 own = 0;
#pragma unroll
    for (u32 i = 0; i < 4; i++) {
      for (u32 distance = context.parts; distance < WARP; distance *= 2)
        pairs[i] += __shfl_xor_sync(ALL_LANES, pairs[i], distance);
      if (team == i) own = pairs[i];
    }
    if (own == 0 || odd >= order.odd) continue;
    u32* cell = context.at<u32>(order.table) + u64(even) * order.odd + odd;
    if (heavy) sum.add(u64(own) * *cell);
    else atomicAdd(cell, own * mirrors * (even < order.doubled_even && odd < order.doubled_odd ? 2 : 1));
  }
  if (heavy) sum.publish(context.at<u64>(order.sum));
}

// Each warp takes one chunk of queries at a time, and looks up each hit in the light table.
template <u32 LOOKUPS> __device__ void join_sparse(const Context& context) {
  constexpr u32 WORDS = BLOCK_SLOTS / WARP;
  const Order& order = context.order;
  const u32 *chunk_common = context.at<u32>(context.queries.common), *light = context.at<u32>(order.table);
  const u16* odd_cells = context.cells() + context.part * 128;
  Queue<LOOKUPS> queue{context, 0};
  Sum sum{};
  u32 in_flight = 0;  // added one hit late, so that the warp does not wait for the load
  const auto look_up = [&](uint4 slots, u32 even) {
    u64 low = slots.x | u64(slots.y) << 32, high = slots.z | u64(slots.w) << 32;
    while (low | high) {
      const u32 slot = low ? __ffsll(low) - 1 : 63 + __ffsll(high);
      if (low) low &= low - 1;
      else high &= high - 1;
      sum.add(in_flight);
      in_flight = light[u64(even) * order.odd + odd_cells[slot]];
    }
  };
  for (u32 chunk = threadIdx.x / WARP; chunk < context.queries.chunks; chunk += WARPS) {
    if (chunk_common[chunk] & context.common) continue;
    const u32* free = context.at<u32>(context.queries.free) + u64(chunk) * 32 * WORDS + context.lane % WORDS;
    u32 own_word = context.lane < WORDS ? ~0u : 0;
    for (u32 left = context.common; left; left &= left - 1) own_word &= free[(__ffs(left) - 1) * WORDS];
    for (u32 words = __ballot_sync(ALL_LANES, own_word != 0); words; words &= words - 1) {
      const u32 word = __ffs(words) - 1, position = chunk * BLOCK_SLOTS + word * WARP + context.lane;
      const u32 even = context.at<u16>(context.queries.cells)[position];
      const u32 counted = __ballot_sync(ALL_LANES, even < order.even);
      queue.push(__shfl_sync(ALL_LANES, own_word, word) & counted, position, even);
      if (queue.len > QUEUE - WARP) queue.drain(look_up);
    }
  }
  queue.drain(look_up);
  sum.add(in_flight);
  sum.publish(context.at<u64>(order.sum));
}

template <bool SPARSE, u32 LOOKUPS = 1> __device__ void join_with_lookups(const Context& context, bool heavy) {
  if constexpr (LOOKUPS < 6) {
    if (context.queries.rows > 2 * LOOKUPS) return join_with_lookups<SPARSE, LOOKUPS + 1>(context, heavy);
  }
  if constexpr (SPARSE) join_sparse<LOOKUPS>(context);
  else join_dense<LOOKUPS>(context, heavy);
}

// The grid is the blocks of placements, `together` at a time, by the orders.
template <bool SPARSE> __device__ void join(char* arena, u64 orders, u32 heavy, u32 together) {
  const Order& order = reinterpret_cast<const Order*>(arena + orders)[blockIdx.y];
  const Side& side = order.sides[heavy];
  if (blockIdx.x * together >= side.blocks.count) return;
  const Context context(arena, order, side, together);
  if (!SPARSE && context.blocks->cells[0] >= order.odd) return;
  context.fill_shared_memory();
  join_with_lookups<SPARSE>(context, heavy);
}

extern "C" __global__ void __launch_bounds__(THREADS) dense_join(char* arena, u64 orders, u32 heavy, u32 together) {
  join<false>(arena, orders, heavy, together);
}

extern "C" __global__ void __launch_bounds__(THREADS) sparse_join(char* arena, u64 orders, u32 heavy, u32 together) {
  join<true>(arena, orders, heavy, together);
}
