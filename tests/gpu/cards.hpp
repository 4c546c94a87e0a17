// The emulated machine: its cards, their limits, and the failures that a test asks for.
//
// EMULATED_GPUS          their models, such as T4,H100; or none (H100)
// EMULATED_MEMORY        each one's bytes (the model's)
// EMULATED_INTEGRATED    1 if that memory is the host's
// EMULATED_MOST_USED     the bytes past which an allocation ends the process
// EMULATED_MIG           1 if each is a slice of a card
// EMULATED_WAVE          the multiprocessors that each says it has (1)
// EMULATED_PROHIBITED    a card, from 0, whose compute mode forbids its use
// EMULATED_DRIVER        its CUDA version, such as 11020 for 11.2 (12040); 0 for a toolkit's stub
// EMULATED_WATCHDOG      the microseconds after which a display's watchdog ends a kernel
// EMULATED_SHUFFLE       a seed, from 1, by which a warp's lanes and a block's warps run in shuffled order
// EMULATED_NO_BARRIER    a barrier to leave out, such as queued.cuh:120
// EMULATED_INSTANT       the copies to the host after which the device's own work takes no time, and is not done.
//                        That leaves the host's share to be timed. It prints the CPU time that came before.
// EMULATED_FAIL_ALLOC    the allocation, from 1, from which on they fail
// EMULATED_FAIL_LAUNCH   the launch, from 1, from which on they are refused
// EMULATED_FAULT         the launch, from 1, that is taken but faults as it runs
// EMULATED_MISCOUNT      the copy to the host, from 1, whose first sum is too high
// EMULATED_WORN          the copy to the host, from 1, from which on every sum is too high
// EMULATED_TALLY         a file that gets a line for each copy to the host, with the counts of tally.hpp
#pragma once
#include <cstdlib>
#include <sstream>
#include <string>
#include <vector>

inline unsigned long long setting(const char* name, unsigned long long otherwise) {
  const char* text = getenv(name);
  return text ? strtoull(text, nullptr, 10) : otherwise;
}

// From NVIDIA's table of compute capabilities.
struct Card {
  std::string model;
  int capability, shared_bytes;
  unsigned long long gibibytes;
};
constexpr unsigned SHARED_UNASKED = 48 << 10, REGISTERS_PER_BLOCK = 64 << 10, THREADS_PER_BLOCK = 1024;

inline std::vector<Card> cards() {
  const Card models[] = {{"P100", 60, 49152, 16}, {"T4", 75, 65536, 15}, {"A100", 80, 166912, 40},
                         {"RTX4090", 89, 101376, 24}, {"H100", 90, 232448, 80}};
  std::istringstream names(getenv("EMULATED_GPUS") ? getenv("EMULATED_GPUS") : "H100");
  std::vector<Card> found;
  for (std::string name; std::getline(names, name, ',');)
    for (const Card& card : models)
      if (card.model == name) found.push_back(card);
  return found;
}

inline int driver_version() { return setting("EMULATED_DRIVER", 12040); }

// The newest PTX that the driver reads, times ten. CUDA 11.2 reads 7.2, and 12.4 reads 8.4.
inline int newest_ptx() {
  const int major = driver_version() / 1000, minor = driver_version() % 1000 / 10;
  return major >= 11 ? 10 * (major - 4) + minor : 60 + 3 * (major - 9) + minor;
}

// The registers that ptxas gives each thread.
inline unsigned registers(const std::string& kernel, int capability) {
  const struct {
    std::string kernel;
    int capability;
    unsigned registers;
  } assembled[] = {
#include "registers.inc"
  };
  for (const auto& entry : assembled)
    if (entry.kernel == kernel && entry.capability == capability) return entry.registers;
  abort();
}
