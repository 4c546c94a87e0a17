// What the host and the kernels share. Every u64 is an offset into one arena, unless it says otherwise.
//
// scripts/build-ptx turns each constant and each field here into an assertion about its namesake in Rust, so
// keep to one of them on a line.
#pragma once

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;

constexpr u32 THREADS = 256;
constexpr u32 TEAM = 4;
constexpr u32 STEP = 128;
constexpr u32 STRIP = 8;
constexpr u32 BUNCH = 1024;
constexpr u32 QUEUE = 96;
constexpr u32 PAIRED_ROWS = 8;
constexpr u32 SHARED_BESIDE_TABLES = 1024;
constexpr u32 TRIAL_SHARED_FIXED = 2304;
constexpr u32 TRIAL_SHARED_PER_THREAD = 49;

// One thread's quarter of a block's slots, a bit for each.
struct alignas(16) Slots { u32 words[4]; };

struct Block {
  Slots free[64][TEAM];
  Slots present[TEAM];
  u16 column_sets[512];
};

struct Group {
  u32 query;
  u32 step;
};

// By row and column of the queries, the bits of a square's two diagonals.
struct Squares {
  u8 in_blocks[12][16][2];
  u8 in_queries[12][16][2];
};

// The bunches that hold the queries of one band.
struct BunchRange {
  u64 common;  // u32[bunch]: the central diagonals that all its queries take
  u32 first;
  u32 end;
};

struct QueryList {
  u64 squares;  // Squares
  u64 groups;   // Group[]; in bunches, a BunchRange
  u64 pairs;    // u64[query]: a byte for each pair of rows; in bunches, the top two bytes are its group
  u64 chunks;   // u32[step / 4][diagonal][step % 4][TEAM]; in bunches, u32[bunch][diagonal][32]
  u32 rows;
  u32 width;
};

struct BlockList {
  u64 blocks;  // Block[]
  u64 common;  // u32[block]: the central diagonals that all its placements take, as the queries number them
  u64 count;   // no offset
};

struct DeviceTable {
  u64 cells;  // u32[group / STRIP][row][group % STRIP], with groups counted from the first
  u32 first_group;
  u32 groups;
  u32 rows;  // the last is a spare
  u32 unused;
};

struct JoinOrder {
  QueryList queries;
  BlockList blocks;
  DeviceTable table;
};

// An odd column set's row in each colour's table, and then that of its mirror image.
struct MirrorRows {
  u16 light[2];
  u16 heavy[2];
  u32 mirrors;
};

struct WeighOrder {
  DeviceTable light;
  DeviceTable heavy;
  u64 mirror_rows;      // MirrorRows[odd]
  u64 has_image;  // u8[group]
  u32 first_row;  // of this unit, in the heavy table
  u32 odd;
  u32 doubled_odd;
  u32 doubled_groups;
  u32 factor;
  u32 unused;
};

// low + 2^32 x high; no offsets. Neither can roll over, so no carry has to pass between two atomic additions.
struct Sum {
  u64 low;
  u64 high;
};
