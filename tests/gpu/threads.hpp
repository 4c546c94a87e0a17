// Enough of CUDA's device side to run src/methods/join/gpu/kernels on a CPU, with one fibre for each thread.
//
// It checks the kernels' logic, and that they keep to their shared memory. A thread runs until it must wait for
// others, and in shuffled order a missing barrier shows. But a vote or a shuffle orders memory here, as on a card it
// need not. And it cannot show timing, or faults of a real compiler or driver.
#pragma once
#include <setjmp.h>
#include <ucontext.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <numeric>
#include <optional>
#include <random>
#include <string>
#include <utility>
#include <vector>

#define __global__
#define __device__
#define __shared__ thread_local
#define __launch_bounds__(...)
#define __ffs __builtin_ffs
#define __ffsll __builtin_ffsll
#define __popc(bits) unsigned(__builtin_popcount(bits))

struct Index {
  unsigned x, y;
};

constexpr unsigned MOST_THREADS = 1024;
thread_local Index threadIdx, blockIdx;

namespace fibres {

// makecontext starts a fibre, and after that _longjmp switches to it with no system call.
struct Fibre {
  jmp_buf resume;
  bool started = false, running = false;
  std::vector<char> stack;
};

struct Barrier {
  unsigned waiting, round;
};

struct State {
  Fibre all[MOST_THREADS];
  jmp_buf scheduler;
  std::function<void()> kernel;
  unsigned threads;
  Barrier block, warps[MOST_THREADS / 32];
  unsigned long long offers[2][MOST_THREADS];
  bool moved;
  // Set if the order of threads is shuffled.
  std::optional<std::minstd_rand> dice;
};
thread_local State state;

inline void yield() {
  if (!_setjmp(state.all[threadIdx.x].resume)) _longjmp(state.scheduler, 1);
}

inline void serve() {
  for (;;) {
    state.kernel();
    state.all[threadIdx.x].running = false;
    state.moved = true;
    yield();
  }
}

inline void enter(Fibre& fibre) {
  if (_setjmp(state.scheduler)) return;
  if (fibre.started) _longjmp(fibre.resume, 1);
  fibre.started = true;
  fibre.stack.resize(1 << 14);
  ucontext_t context;
  getcontext(&context);
  context.uc_stack = {fibre.stack.data(), 0, fibre.stack.size()};
  makecontext(&context, serve, 0);
  setcontext(&context);
}

// 0 to `len`, in the order in which they take their turns.
inline std::array<unsigned, 32> turns(unsigned len) {
  std::array<unsigned, 32> order;
  std::iota(order.begin(), order.end(), 0);
  if (state.dice) std::shuffle(order.begin(), order.begin() + len, *state.dice);
  return order;
}

// Runs a warp until it must wait for others or, if shuffled, for a random while. False if it could not move.
inline bool run_warp(unsigned warp) {
  const bool is_brief = state.dice && (*state.dice)() % 2;
  bool moved = false;
  do {
    state.moved = false;
    for (unsigned lane : turns(32)) {
      threadIdx.x = 32 * warp + lane;
      if (state.all[threadIdx.x].running) enter(state.all[threadIdx.x]);
    }
    moved |= state.moved;
  } while (state.moved && !is_brief);
  return moved;
}

// Runs one thread block. False if its threads wait for each other for ever.
inline bool run_block(unsigned threads) {
  state.threads = threads;
  for (unsigned i = 0; i < threads; i++) state.all[i].running = true;
  for (bool moved = true; moved;) {
    moved = false;
    const auto order = turns(threads / 32);
    for (unsigned i = 0; i < threads / 32; i++) moved |= run_warp(order[i]);
  }
  return std::none_of(state.all, state.all + threads, [](const Fibre& fibre) { return fibre.running; });
}

inline void wait(Barrier& barrier, unsigned threads) {
  const unsigned round = barrier.round;
  state.moved = true;
  if (++barrier.waiting == threads) barrier = {0, round + 1};
  while (barrier.round == round) yield();
  state.moved = true;
}

// Every lane offers a value, and sees the warp's. Rounds alternate between two sets of slots, so a
// lane that runs ahead overwrites nothing that another has yet to read.
inline const unsigned long long* exchange(unsigned long long value) {
  Barrier& barrier = state.warps[threadIdx.x / 32];
  unsigned long long* offers = state.offers[barrier.round % 2];
  offers[threadIdx.x] = value;
  wait(barrier, 32);
  return offers + threadIdx.x / 32 * 32;
}

// Whether a test has asked for the barrier on this line to be left out.
inline bool is_dropped(const char* file, int line) {
  static const char* const dropped = getenv("EMULATED_NO_BARRIER");
  return dropped && std::string(strrchr(file, '/') + 1) + ":" + std::to_string(line) == dropped;
}

}  // namespace fibres

#define __syncthreads() (fibres::is_dropped(__FILE__, __LINE__) ? void() : fibres::wait(fibres::state.block, fibres::state.threads))
#define __syncwarp() (fibres::is_dropped(__FILE__, __LINE__) ? void() : void(fibres::exchange(0)))

// Lanes are numbered within runs of `width`.
template <class T> T __shfl_sync(unsigned, T value, unsigned lane, unsigned width) {
  return fibres::exchange(value)[threadIdx.x % 32 / width * width + lane];
}

template <class T> T __shfl_xor_sync(unsigned, T value, unsigned distance) {
  return fibres::exchange(value)[(threadIdx.x % 32) ^ distance];
}

inline unsigned __ballot_sync(unsigned, bool vote) {
  const unsigned long long* votes = fibres::exchange(vote);
  unsigned mask = 0;
  for (unsigned lane = 0; lane < 32; lane++) mask |= unsigned(votes[lane]) << lane;
  return mask;
}

inline bool __any_sync(unsigned lanes, bool vote) { return __ballot_sync(lanes, vote); }

// The instruction dp4a.
inline unsigned dot(unsigned a, unsigned b, unsigned sum) {
  for (unsigned shift = 0; shift < 32; shift += 8) sum += (a >> shift & 255) * (b >> shift & 255);
  return sum;
}

template <class T> T atomicAdd(T* address, T value) {
  const T old = *address;
  *address += value;
  return old;
}
