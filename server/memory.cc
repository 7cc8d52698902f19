#include "server/memory.h"

#include <malloc.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <limits>
#include <mutex>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"

namespace som::server {
namespace {

constexpr size_t kSmallestCounted = size_t{64} << 10;
constexpr size_t kSmallestRefused = size_t{1} << 20;
constexpr size_t kImpossible = size_t{1} << 60;
constexpr int64_t kLargestReserve = int64_t{1} << 30;

std::atomic<int64_t> limit = std::numeric_limits<int64_t>::max();
std::atomic<int64_t> held = 0;
thread_local bool thread_is_limited = false;

struct Spares {
  std::mutex mutex;
  std::vector<const SpareMemory*> all;
};

// Never destroyed, as threads may allocate while the process exits.
Spares& TheSpares() {
  static auto* const spares = new Spares;
  return *spares;
}

int64_t CountedSize(void* block) {
  const size_t size = malloc_usable_size(block);
  return size >= kSmallestCounted ? static_cast<int64_t>(size) : 0;
}

void* Allocate(size_t size, size_t alignment) {
  if (size >= kSmallestCounted) {
    const auto wanted = static_cast<int64_t>(std::min(size, kImpossible));
    const bool fits = SpareMemory::MakeRoom(wanted);
    if (!fits && size >= kSmallestRefused && thread_is_limited) throw OverBudget(wanted, held);
  }
  void* block = nullptr;
  if (alignment <= alignof(std::max_align_t)) {
    block = std::malloc(std::max<size_t>(size, 1));
  } else if (posix_memalign(&block, alignment, size) != 0) {
    block = nullptr;
  }
  if (block == nullptr) throw std::bad_alloc();
  if (const int64_t counted = CountedSize(block)) held += counted;
  return block;
}

void Free(void* block) {
  if (const int64_t counted = CountedSize(block)) held -= counted;
  std::free(block);
}

}  // namespace

void SetMemoryLimit(int64_t bytes) { limit = bytes; }
int64_t MemoryLimit() { return limit; }
int64_t MemoryReserve() { return std::min(limit / 8, kLargestReserve); }
int64_t MemoryForJobs() { return limit - 2 * MemoryReserve(); }
int64_t MemoryHeld() { return held; }

SpareMemory::SpareMemory(std::function<bool()> free_some) : free_some_(std::move(free_some)) {
  const std::lock_guard lock(TheSpares().mutex);
  TheSpares().all.push_back(this);
}

SpareMemory::~SpareMemory() {
  const std::lock_guard lock(TheSpares().mutex);
  std::erase(TheSpares().all, this);
}

bool SpareMemory::MakeRoom(int64_t bytes) {
  const int64_t most_held = limit - MemoryReserve() - bytes;
  if (held <= most_held) return true;
  if (most_held < 0) return false;
  const std::lock_guard lock(TheSpares().mutex);
  for (const SpareMemory* spare : TheSpares().all) {
    while (held > most_held && spare->free_some_()) {
    }
  }
  return held <= most_held;
}

std::string OverBudget::Explain() const {
  return absl::StrFormat(
      "the call needs %s more memory, and %s is in use of the %s that the server's --memory-limit "
      "leaves for data; try later, or with fewer rows, columns or units",
      SizeInWords(wanted_), SizeInWords(held_), SizeInWords(limit - MemoryReserve()));
}

MemoryRule::MemoryRule(bool limited) : was_limited_(std::exchange(thread_is_limited, limited)) {}
MemoryRule::~MemoryRule() { thread_is_limited = was_limited_; }

std::string SizeInWords(int64_t bytes) {
  constexpr std::array kUnits = {"bytes", "KiB", "MiB", "GiB", "TiB"};
  auto size = static_cast<double>(bytes);
  size_t unit = 0;
  for (; size >= 1024 && unit + 1 < kUnits.size(); ++unit) size /= 1024;
  return absl::StrFormat("%.4g %s", size, kUnits[unit]);
}

}  // namespace som::server

// The standard library builds the array and nothrow forms on these.
void* operator new(size_t size) { return som::server::Allocate(size, 1); }
void* operator new(size_t size, std::align_val_t alignment) {
  return som::server::Allocate(size, static_cast<size_t>(alignment));
}
void operator delete(void* block) noexcept { som::server::Free(block); }
void operator delete(void* block, size_t) noexcept { som::server::Free(block); }
void operator delete(void* block, std::align_val_t) noexcept { som::server::Free(block); }
void operator delete(void* block, size_t, std::align_val_t) noexcept { som::server::Free(block); }

#ifdef __SANITIZE_ADDRESS__
// ASan has a nothrow form of its own, whose blocks come back to the functions above.
extern "C" const char* __asan_default_options() { return "alloc_dealloc_mismatch=0"; }
#endif
