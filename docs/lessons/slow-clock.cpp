// A stand-in for cores that slow down under load, for LD_PRELOAD on Linux.
//
// While two or more workers are alive, every clock runs a third faster. To the program, that is the same as cores that
// have fallen to 75% of their speed. A worker is a thread that has asked for its own CPU time.
#include <atomic>
#include <cstdint>
#include <ctime>
#include <dlfcn.h>
#include <mutex>

namespace {

std::atomic<int> workers;

struct Worker {
  Worker() { ++workers; }
  ~Worker() { --workers; }
};

// The nanoseconds by which one clock is ahead of the real one.
struct Lead {
  int64_t last_read = 0;
  int64_t gained = 0;

  int64_t shown(int64_t now) {
    if (workers >= 2 && last_read != 0) gained += (now - last_read) / 3;
    last_read = now;
    return now + gained;
  }
};

}  // namespace

extern "C" int clock_gettime(clockid_t clock, timespec* time) {
  static auto real = reinterpret_cast<int (*)(clockid_t, timespec*)>(dlsym(RTLD_NEXT, "clock_gettime"));
  static std::mutex lock;
  static Lead wall, process;
  thread_local Lead thread;

  Lead* lead;
  if (clock == CLOCK_MONOTONIC) {
    lead = &wall;
  } else if (clock == CLOCK_PROCESS_CPUTIME_ID) {
    lead = &process;
  } else if (clock == CLOCK_THREAD_CPUTIME_ID) {
    thread_local Worker worker;
    lead = &thread;
  } else {
    return real(clock, time);
  }

  std::lock_guard<std::mutex> guard(lock);
  if (real(clock, time) != 0) return -1;
  const int64_t second = 1'000'000'000;
  const int64_t shown = lead->shown(time->tv_sec * second + time->tv_nsec);
  *time = {shown / second, shown % second};
  return 0;
}
