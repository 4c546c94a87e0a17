// A stand-in for NVIDIA's driver library. With it on LD_LIBRARY_PATH, the real binary runs its real host code, and
// its launches run the real kernel source on the CPU. scripts/test-gpu builds it, and cards.hpp has its settings.
//
// It is as strict as the driver's manual allows. Each thread has a current context. Work on a stream is put off
// until the host waits for that stream. A fault lasts until its context ends. Whatever the host does wrong is refused
// as the driver would, and also ends the process, since cudarc drops some errors unseen. So does a wait for a kernel
// in which the thread would spin.
#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstring>
#include <deque>
#include <list>
#include <map>
#include <mutex>

#include "cards.hpp"
#include "tally.hpp"
#include "threads.hpp"

// After those, which stand in for what they use.
#include "../../src/methods/join/gpu/kernels/proven.cu"
#include "../../src/methods/join/gpu/kernels/trial.cu"

// Past any card's limit, so that an overrun shows.
alignas(128) thread_local Slots shared[(256 << 10) / sizeof(Slots)];

namespace {

enum Result {
  SUCCESS = 0,
  INVALID_VALUE = 1,
  OUT_OF_MEMORY = 2,
  STUB_LIBRARY = 34,
  NO_DEVICE = 100,
  NO_BINARY_FOR_GPU = 209,
  UNSUPPORTED_PTX_VERSION = 222,
  NOT_FOUND = 500,
  ILLEGAL_ADDRESS = 700,
  LAUNCH_OUT_OF_RESOURCES = 701,
  LAUNCH_TIMEOUT = 702,
};

void require(bool rule_holds, const char* call, const char* otherwise) {
  if (rule_holds) return;
  fprintf(stderr, "the emulated driver refuses %s: %s\n", call, otherwise);
  abort();
}
#define REQUIRE(rule, otherwise) require(rule, __func__, otherwise)

using Kernel = void (*)(char*, u64, u64);
const std::map<std::string, Kernel> KERNELS = {
    {"tabulate", tabulate},  {"multiply", multiply}, {"scan", scan}, {"weigh", weigh}, {"trial_tabulate", trial_tabulate},
    {"trial_multiply", trial_multiply}, {"trial_scan", trial_scan}};

std::atomic<u64> allocations, launches, copies;

bool is_instant() { return copies >= setting("EMULATED_INSTANT", ~0ull); }

struct Context;

struct Stream {
  Context* const context;
  // Held while its work is done, so that other streams go on meanwhile.
  std::mutex lock;
  std::vector<std::function<Result()>> work;
  std::atomic<bool> has_kernel = false;

  explicit Stream(Context* context) : context(context) {}
  Result enqueue(std::function<Result()> step);
  Result synchronise();
};

struct Context {
  Card card;
  std::recursive_mutex lock;
  int users = 0;
  std::atomic<Result> fault = SUCCESS;
  std::map<char*, size_t> allocations;
  size_t allocated = 0;
  std::list<Stream> streams;

  size_t memory() const { return setting("EMULATED_MEMORY", card.gibibytes << 30); }

  bool owns(const void* address, size_t bytes) const {
    auto after = allocations.upper_bound((char*)address);
    return after != allocations.begin() && (char*)address + bytes <= std::prev(after)->first + std::prev(after)->second;
  }

  Result synchronise() {
    for (Stream& stream : streams) stream.synchronise();
    return fault;
  }
};

Result Stream::enqueue(std::function<Result()> step) {
  const std::lock_guard guard(lock);
  if (!context->fault) work.push_back(step);
  return context->fault;
}

Result Stream::synchronise() {
  const std::lock_guard guard(lock);
  for (auto& step : std::exchange(work, {}))
    if (const Result result = context->fault ? SUCCESS : step()) context->fault = result;
  has_kernel = false;
  return context->fault;
}

struct Event {
  Context* context;
  bool is_blocking;
  Stream* stream = nullptr;
};

struct Function {
  Context* context;
  std::string name;
  unsigned most_threads, registers, most_shared = SHARED_UNASKED;
};

struct Module {
  Context* context;
  std::string ptx;
  std::deque<Function> functions;
};

std::deque<Context>& contexts() {
  static auto& all = *[] {
    auto* all = new std::deque<Context>;
    for (const Card& card : cards()) all->emplace_back().card = card;
    return all;
  }();
  return all;
}

thread_local Context* current;

// Opens a call that needs a context.
#define IN_CONTEXT                                                     \
  REQUIRE(current && current->users, "the thread has no current context"); \
  Context& context = *current;                                         \
  const std::lock_guard guard(context.lock)

// The same for a call on a stream.
#define ON_STREAM \
  IN_CONTEXT;     \
  REQUIRE(stream && stream->context == &context, "the stream is the default one, or another device's")

// An allocation ends at a page that may not be touched.
constexpr size_t PAGE = 4096;
size_t whole_pages(size_t bytes) { return (bytes + 127) / 128 * 128 / PAGE * PAGE + PAGE; }

Result allocate(Context& context, char** address, size_t bytes) {
  REQUIRE(bytes > 0, "no bytes");
  if (context.fault) return context.fault;
  if (++allocations >= setting("EMULATED_FAIL_ALLOC", ~0ull) || context.allocated + bytes > context.memory()) return OUT_OF_MEMORY;
  const size_t length = whole_pages(bytes);
  char* pages = (char*)mmap(nullptr, length + PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED || mprotect(pages + length, PAGE, PROT_NONE)) return OUT_OF_MEMORY;
  *address = pages + length - (bytes + 127) / 128 * 128;
  // Fresh memory is not zero.
  if (!is_instant()) memset(*address, 0xa5, bytes);
  context.allocations[*address] = bytes;
  context.allocated += bytes;
  REQUIRE(context.allocated <= setting("EMULATED_MOST_USED", ~0ull), "the card takes more memory than it should");
  return SUCCESS;
}

Result release(Context& context, char* address) {
  REQUIRE(context.allocations.count(address), "the memory is not this device's");
  context.synchronise();
  const size_t bytes = context.allocations.extract(address).mapped();
  context.allocated -= bytes;
  munmap(address + (bytes + 127) / 128 * 128 - whole_pages(bytes), whole_pages(bytes) + PAGE);
  return context.fault;
}

// What is left for the host of a copy from pageable memory: it takes the bytes through a small buffer of the driver's.
void stage(const void* from, size_t bytes) {
  thread_local std::vector<char> buffer(1 << 20);
  for (size_t done = 0; done < bytes; done += buffer.size())
    memcpy(buffer.data(), static_cast<const char*>(from) + done, std::min(buffer.size(), bytes - done));
}

// The number after a PTX directive, from `from` on, without its point.
int directive(const std::string& ptx, const std::string& name, size_t from = 0) {
  const size_t at = ptx.find(name, from);
  REQUIRE(at < ptx.find('{', from), "the PTX lacks a directive");
  std::string text = ptx.substr(at + name.size(), 4);
  text.erase(std::remove(text.begin(), text.end(), '.'), text.end());
  return std::stoi(text);
}

Result run(unsigned grid_x, unsigned grid_y, unsigned threads, unsigned shared_bytes, std::function<void()> kernel) {
  constexpr u8 UNWRITTEN = 0x5a;
  u8 *begin = reinterpret_cast<u8*>(shared), *end = begin + sizeof shared;
  std::fill(begin, end, UNWRITTEN);
  fibres::state.kernel = kernel;
  if (const u64 seed = setting("EMULATED_SHUFFLE", 0)) fibres::state.dice.emplace(seed + launches);
  const auto began = std::chrono::steady_clock::now();
  for (blockIdx.y = 0; blockIdx.y < grid_y; blockIdx.y++)
    for (blockIdx.x = 0; blockIdx.x < grid_x; blockIdx.x++) {
      std::fill(begin, begin + shared_bytes, UNWRITTEN);
      memset(tally::bank_users, 0, threads / 8 * sizeof *tally::bank_users);
      REQUIRE(fibres::run_block(threads), "its threads wait for each other for ever");
    }
  REQUIRE(std::all_of(begin + shared_bytes, end, [](u8 byte) { return byte == UNWRITTEN; }), "it overran its shared memory");
  const u64 took = (std::chrono::steady_clock::now() - began) / std::chrono::microseconds(1);
  return took >= setting("EMULATED_WATCHDOG", ~0ull) ? LAUNCH_TIMEOUT : SUCCESS;
}

}  // namespace

extern "C" {

Result cuInit(unsigned) { return !driver_version() ? STUB_LIBRARY : contexts().empty() ? NO_DEVICE : SUCCESS; }
Result cuDriverGetVersion(int* version) { return *version = driver_version(), SUCCESS; }
Result cuDeviceGetCount(int* count) { return *count = contexts().size(), SUCCESS; }
Result cuDeviceGet(int* device, int ordinal) { return *device = ordinal, SUCCESS; }
Result cuDeviceTotalMem_v2(size_t* bytes, int device) { return *bytes = contexts().at(device).memory(), SUCCESS; }

Result cuDeviceGetName(char* name, int length, int device) {
  return snprintf(name, length, "Emulated %s", contexts().at(device).card.model.c_str()), SUCCESS;
}

Result cuDeviceGetUuid(u8 (*uuid)[16], int device) { return std::iota(*uuid, *uuid + 16, 0x78 + device), SUCCESS; }

// Only this call knows MIG, and drivers have it from CUDA 11.4.
Result cuDeviceGetUuid_v2(u8 (*uuid)[16], int device) {
  REQUIRE(driver_version() >= 11040, "this driver lacks the call");
  return std::iota(*uuid, *uuid + 16, (setting("EMULATED_MIG", 0) ? 0x10 : 0x78) + device), SUCCESS;
}

Result cuDeviceGetAttribute(int* value, int attribute, int device) {
  enum { KERNEL_EXEC_TIMEOUT = 17, COMPUTE_MODE = 20, PCI_BUS = 33, PCI_DEVICE = 34, PCI_DOMAIN = 50, CAPABILITY_MAJOR = 75 };
  enum { MULTIPROCESSORS = 16, INTEGRATED = 18, CAPABILITY_MINOR = 76, SHARED_PER_BLOCK_OPTIN = 97, MEMORY_POOLS_SUPPORTED = 115 };
  constexpr int PROHIBITED = 2;
  const Card& card = contexts().at(device).card;
  switch (attribute) {
    case KERNEL_EXEC_TIMEOUT: return *value = getenv("EMULATED_WATCHDOG") != nullptr, SUCCESS;
    // Blocks run one after another here.
    case MULTIPROCESSORS: return *value = setting("EMULATED_WAVE", 1), SUCCESS;
    case INTEGRATED: return *value = setting("EMULATED_INTEGRATED", 0), SUCCESS;
    case COMPUTE_MODE: return *value = setting("EMULATED_PROHIBITED", ~0ull) == u64(device) ? PROHIBITED : 0, SUCCESS;
    case PCI_DOMAIN: return *value = 1, SUCCESS;
    case PCI_BUS: return *value = 0x3a + device, SUCCESS;
    case PCI_DEVICE: return *value = 2, SUCCESS;
    case CAPABILITY_MAJOR: return *value = card.capability / 10, SUCCESS;
    case CAPABILITY_MINOR: return *value = card.capability % 10, SUCCESS;
    case SHARED_PER_BLOCK_OPTIN: return *value = card.shared_bytes, SUCCESS;
    case MEMORY_POOLS_SUPPORTED: return *value = 1, driver_version() < 11020 ? INVALID_VALUE : SUCCESS;
    default: return INVALID_VALUE;
  }
}

Result cuGetErrorString(Result error, const char** text) {
  switch (error) {
    case NO_DEVICE: return *text = "no CUDA-capable device is detected", SUCCESS;
    case OUT_OF_MEMORY: return *text = "out of memory", SUCCESS;
    default: return *text = "emulated failure", SUCCESS;
  }
}

Result cuDevicePrimaryCtxRetain(Context** context, int device) {
  *context = &contexts().at(device);
  const std::lock_guard guard((*context)->lock);
  return (*context)->users++, SUCCESS;
}

Result cuDevicePrimaryCtxRelease_v2(int device) {
  Context& context = contexts().at(device);
  const std::lock_guard guard(context.lock);
  if (--context.users > 0) return SUCCESS;
  REQUIRE(context.allocations.empty(), "memory was never freed");
  REQUIRE(context.streams.empty(), "a stream was never destroyed");
  return context.fault = SUCCESS;
}

Result cuCtxGetCurrent(Context** context) { return *context = current, SUCCESS; }
Result cuCtxSetCurrent(Context* context) { return current = context, SUCCESS; }

Result cuStreamCreate(Stream** stream, unsigned flags) {
  constexpr unsigned NON_BLOCKING = 1;
  IN_CONTEXT;
  REQUIRE(flags == NON_BLOCKING, "only streams that wait for no other are emulated");
  return *stream = &context.streams.emplace_back(&context), SUCCESS;
}

Result cuStreamDestroy_v2(Stream* stream) {
  ON_STREAM;
  REQUIRE(stream->work.empty(), "its work was never waited for");
  return context.streams.remove_if([&](const Stream& own) { return &own == stream; }), SUCCESS;
}

Result cuStreamSynchronize(Stream* stream) {
  ON_STREAM;
  REQUIRE(!stream->has_kernel || context.fault, "the thread would spin");
  return stream->synchronise();
}

Result cuEventCreate(Event** event, unsigned flags) {
  constexpr unsigned BLOCKING_SYNC = 1;
  IN_CONTEXT;
  if (context.fault) return context.fault;
  return *event = new Event{&context, bool(flags & BLOCKING_SYNC)}, SUCCESS;
}

Result cuEventRecord(Event* event, Stream* stream) {
  ON_STREAM;
  REQUIRE(event->context == &context, "the event is another device's");
  return event->stream = stream, SUCCESS;
}

Result cuEventSynchronize(Event* event) {
  REQUIRE(event->stream, "the event was never recorded");
  REQUIRE(event->is_blocking, "the thread would spin");
  tally::add("waits", 1);
  return event->stream->synchronise();
}

Result cuEventDestroy_v2(Event* event) {
  IN_CONTEXT;
  REQUIRE(event->context == &context, "the event is another device's");
  return delete event, SUCCESS;
}

Result cuModuleLoadData(Module** module, const char* ptx) {
  IN_CONTEXT;
  if (directive(ptx, "\n.version ") > newest_ptx()) return UNSUPPORTED_PTX_VERSION;
  if (directive(ptx, "\n.target sm_") > context.card.capability) return NO_BINARY_FOR_GPU;
  return *module = new Module{&context, ptx, {}}, SUCCESS;
}

Result cuModuleUnload(Module* module) {
  IN_CONTEXT;
  REQUIRE(module->context == &context, "the module is another device's");
  return delete module, SUCCESS;
}

Result cuModuleGetFunction(Function** function, Module* module, const char* name) {
  IN_CONTEXT;
  REQUIRE(module->context == &context, "the module is another device's");
  const size_t entry = module->ptx.find(std::string(".entry ") + name + "(");
  if (entry == std::string::npos) return NOT_FOUND;
  const unsigned most_threads = directive(module->ptx, ".maxntid ", entry);
  module->functions.push_back({&context, name, most_threads, registers(name, context.card.capability)});
  return *function = &module->functions.back(), SUCCESS;
}

Result cuFuncSetAttribute(Function* function, int attribute, int value) {
  constexpr int MAX_DYNAMIC_SHARED_SIZE_BYTES = 8;
  IN_CONTEXT;
  REQUIRE(function->context == &context, "the kernel is another device's");
  REQUIRE(attribute == MAX_DYNAMIC_SHARED_SIZE_BYTES && value <= context.card.shared_bytes, "too much shared memory");
  return function->most_shared = value, SUCCESS;
}

Result cuMemGetInfo_v2(size_t* free, size_t* total) {
  IN_CONTEXT;
  // The page cache has the rest of the host's memory, and gives it up on demand.
  if (setting("EMULATED_INTEGRATED", 0)) return *total = context.memory(), *free = 1 << 16, SUCCESS;
  return *total = context.memory(), *free = *total - context.allocated, SUCCESS;
}

Result cuMemAlloc_v2(char** address, size_t bytes) {
  IN_CONTEXT;
  return allocate(context, address, bytes);
}

Result cuMemFree_v2(char* address) {
  IN_CONTEXT;
  return release(context, address);
}

Result cuMemsetD8Async(void* address, u8 value, size_t bytes, Stream* stream) {
  ON_STREAM;
  REQUIRE(context.owns(address, bytes), "the memory is not this device's");
  if (is_instant()) return SUCCESS;
  return stream->enqueue([=] { return memset(address, value, bytes), SUCCESS; });
}

Result cuMemcpyHtoDAsync_v2(void* to, const void* from, size_t bytes, Stream* stream) {
  ON_STREAM;
  REQUIRE(context.owns(to, bytes), "the memory is not this device's");
  tally::add("uploads", 1);
  if (is_instant()) return stream->enqueue([=] { return stage(from, bytes), SUCCESS; });
  return stream->enqueue([=] { return memcpy(to, from, bytes), SUCCESS; });
}

Result cuMemcpyDtoDAsync_v2(void* to, const void* from, size_t bytes, Stream* stream) {
  ON_STREAM;
  REQUIRE(context.owns(to, bytes) && context.owns(from, bytes), "the memory is not this device's");
  tally::add("copies_within", 1);
  if (is_instant()) return SUCCESS;
  return stream->enqueue([=] { return memcpy(to, from, bytes), SUCCESS; });
}

Result cuMemcpyDtoHAsync_v2(void* to, const void* from, size_t bytes, Stream* stream) {
  ON_STREAM;
  REQUIRE(context.owns(from, bytes), "the memory is not this device's");
  REQUIRE(!stream->has_kernel, "a copy to pageable memory would spin until the kernel ends");
  return stream->enqueue([=] {
    is_instant() ? memset(to, 0, bytes) : memcpy(to, from, bytes);
    const u64 copy = ++copies;
    if (copy == setting("EMULATED_MISCOUNT", 0)) *static_cast<u64*>(to) += 1 << 20;
    if (copy >= setting("EMULATED_WORN", -1))
      for (size_t at = 0; at < bytes; at += sizeof(Sum)) *reinterpret_cast<u64*>(static_cast<char*>(to) + at) += 1 << 20;
    if (copy == setting("EMULATED_INSTANT", 0)) fprintf(stderr, "instant after %.1f s of CPU\n", double(clock()) / CLOCKS_PER_SEC);
    if (const char* path = getenv("EMULATED_TALLY")) tally::write(path);
    return SUCCESS;
  });
}

Result cuLaunchKernel(Function* function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned threads, unsigned threads_y,
                      unsigned threads_z, unsigned shared_bytes, Stream* stream, void** arguments, void**) {
  ON_STREAM;
  char* const arena = *static_cast<char**>(arguments[0]);
  const u64 orders = *static_cast<u64*>(arguments[1]), sums = *static_cast<u64*>(arguments[2]);
  REQUIRE(function->context == &context, "the kernel is another device's");
  REQUIRE(context.owns(arena, 1), "the memory is not this device's");
  REQUIRE(grid_x && grid_x < 1u << 31 && grid_y && grid_y <= 65535, "the grid is empty or too large");
  REQUIRE(grid_z * threads_y * threads_z == 1, "only two dimensions are emulated");
  REQUIRE(threads <= std::min(THREADS_PER_BLOCK, function->most_threads), "too many threads");
  // Each thread's registers are granted in eights.
  REQUIRE((function->registers + 7) / 8 * 8 * threads <= REGISTERS_PER_BLOCK, "too many registers");
  REQUIRE(shared_bytes <= function->most_shared, "too much shared memory");
  const u64 launch = ++launches;
  if (launch >= setting("EMULATED_FAIL_LAUNCH", ~0ull)) return LAUNCH_OUT_OF_RESOURCES;
  if (launch == setting("EMULATED_FAULT", 0)) return stream->enqueue([] { return ILLEGAL_ADDRESS; });
  if (is_instant()) return SUCCESS;
  stream->has_kernel = true;
  return stream->enqueue([=, name = function->name, kernel = KERNELS.at(function->name)] {
    const Result result = run(grid_x, grid_y, threads, shared_bytes, [=] { kernel(arena, orders, sums); });
    return tally::end_launch(name), result;
  });
}
}
