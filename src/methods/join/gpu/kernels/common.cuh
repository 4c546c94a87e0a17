// What both sets of kernels use. After any change in this folder, run scripts/build-ptx.
//
// Each kernel's grid is its pieces by its orders.
#pragma once
#include "layout.cuh"

constexpr u32 WARP = 32, ALL_LANES = ~0u, BLOCK_SLOTS = 512, OWN_SLOTS = BLOCK_SLOTS / TEAM;
static_assert(STRIP * TEAM == WARP && STEP == 32 * TEAM);

// For the emulator, which counts what the kernels do.
#ifndef TALLY
#define TALLY(event, amount)
#define NOTE_BANK(read, address)
#endif

extern __shared__ Slots shared[];

#define KERNEL(name, threads, blocks_at_once) \
  extern "C" __global__ void __launch_bounds__(threads, blocks_at_once) name(char* base, u64 orders, u64 sums)

enum class Goal { Tabulate, Multiply, Sparse };

#define EACH_WORD(op)                                                                                              \
  __device__ inline Slots operator op(Slots a, Slots b) {                                                          \
    return {{a.words[0] op b.words[0], a.words[1] op b.words[1], a.words[2] op b.words[2], a.words[3] op b.words[3]}}; \
  }
EACH_WORD(&)
EACH_WORD(|)
EACH_WORD(^)

// Four bits for each slot, one in each field.
struct Counters {
  Slots ones, twos, fours, eights;

  // Adds a and b to `bits`, and gives the carries.
  __device__ static Slots full_add(Slots& bits, Slots a, Slots b) {
    const Slots carries = (a & b) | (bits & (a ^ b));
    bits = bits ^ a ^ b;
    return carries;
  }

  // Gives the slots that reach 16.
  __device__ Slots add(const Slots (&hits)[TEAM]) {
    const Slots first = full_add(ones, hits[0], hits[1]), second = full_add(ones, hits[2], hits[3]);
    return full_add(eights, full_add(fours, full_add(twos, first, second), {}), {});
  }

  // In every 2 x `bits` bits, swaps the high half of a with the low half of b.
  __device__ static void trade(u32& a, u32& b, u32 bits) {
    const u32 differing = ((a >> bits) ^ b) & ~0u / ((1 << bits) + 1);
    a ^= differing << bits;
    b ^= differing;
  }

  // Calls visit(slot, count) for every slot.
  template <class Visit> __device__ void flush(Visit visit) const {
#pragma unroll
    for (u32 word = 0; word < 4; word++) {
      // Transposes each 4 x 4 bits, so that nibble i of counts[j] is that of slot 4i + j.
      u32 counts[4] = {ones.words[word], twos.words[word], fours.words[word], eights.words[word]};
      trade(counts[0], counts[1], 1), trade(counts[2], counts[3], 1);
      trade(counts[0], counts[2], 2), trade(counts[1], counts[3], 2);
#pragma unroll
      for (u32 slot = 0; slot < 32; slot += 4)
#pragma unroll
        for (u32 j = 0; j < 4; j++) visit(32 * word + slot + j, counts[j] >> slot & 15);
    }
  }
};

// Adds the whole warp's sums to a total. Each of under 2^32 warps adds less than 2^32 to its low part.
__device__ void publish(Sum sum, Sum& total) {
  for (u32 distance = WARP / 2; distance; distance /= 2) {
    sum.low += __shfl_xor_sync(ALL_LANES, sum.low, distance);
    sum.high += __shfl_xor_sync(ALL_LANES, sum.high, distance);
  }
  const u64 low = u32(sum.low), high = sum.high + (sum.low >> 32);
  if (threadIdx.x % WARP == 0 && low) atomicAdd(&total.low, low);
  if (threadIdx.x % WARP == 0 && high) atomicAdd(&total.high, high);
}

struct Arena {
  char* base;

  template <class T> __device__ T* at(u64 offset) const { return reinterpret_cast<T*>(base + offset); }

  // A group's cell in the first row. Its others follow in steps of STRIP.
  __device__ u32* cells(const DeviceTable& table, u32 group) const {
    return at<u32>(table.cells) + u64(group / STRIP) * table.rows * STRIP + group % STRIP;
  }
};
