// Counts of what the host and the kernels have done, for EMULATED_TALLY.
#pragma once
#include <cstdio>
#include <cstring>
#include <map>
#include <mutex>
#include <string>

#include "threads.hpp"

namespace tally {

// What a kernel counts. `pairs` and `cells` are bytes of those tables.
#define EACH_EVENT(visit)                                                                                        \
  visit(pairs) visit(cells) visit(bank_conflicts) visit(full_counters) visit(full_group_queues) visit(full_query_queues) \
  visit(full_hit_queues) visit(hits_put_back)

#define AS_FIELD(event) unsigned long long event;
thread_local struct { EACH_EVENT(AS_FIELD) } launch;
#define TALLY(event, amount) (tally::launch.event += (amount))

// Shared memory serves eight threads' 16 bytes at once, if those are in different banks. This has the thread, from 1,
// that has used a bank: by those eight, then by the place of the read in the kernel, then by bank.
thread_local unsigned char bank_users[MOST_THREADS / 8][32][8];

inline void note_bank(unsigned read, unsigned address) {
  unsigned char& user = bank_users[threadIdx.x / 8][read][address / 16 % 8];
  launch.bank_conflicts += user && user != threadIdx.x % 8 + 1;
  user = threadIdx.x % 8 + 1;
}
#define NOTE_BANK tally::note_bank

std::mutex lock;
std::map<std::string, unsigned long long> totals;

inline void add(const std::string& name, unsigned long long amount) {
  const std::lock_guard guard(lock);
  totals[name] += amount;
}

inline void end_launch(const std::string& kernel) {
  add(kernel + ".launches", 1);
#define AS_TOTAL(event) add(kernel + "." #event, launch.event);
  EACH_EVENT(AS_TOTAL)
  launch = {};
}

// Appends a line of NAME=COUNT for all since the last.
inline void write(const char* path) {
  const std::lock_guard guard(lock);
  FILE* file = fopen(path, "a");
  for (const auto& [name, count] : std::exchange(totals, {})) fprintf(file, "%s=%llu ", name.c_str(), count);
  fprintf(file, "\n");
  fclose(file);
}

}  // namespace tally
