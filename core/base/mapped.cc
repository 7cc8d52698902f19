#include "core/base/mapped.h"

#include <sys/mman.h>
#include <unistd.h>

#include <functional>
#include <map>
#include <mutex>

namespace som {
namespace {

struct Mappings {
  std::mutex mutex;
  std::map<char*, size_t, std::greater<>> sizes;  // By start, highest first.
};

Mappings& Open() {
  static auto* const mappings = new Mappings;  // Outlives every static that holds a mapping.
  return *mappings;
}

}  // namespace

std::shared_ptr<const void> MapForReading(int file, size_t size) {
  void* memory = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
  if (memory == MAP_FAILED) return nullptr;
  const std::shared_ptr<char> mapping(static_cast<char*>(memory), [size](char* start) {
    {
      const std::lock_guard lock(Open().mutex);
      Open().sizes.erase(start);
    }
    munmap(start, size);
  });
  const std::lock_guard lock(Open().mutex);
  Open().sizes[mapping.get()] = size;
  return mapping;
}

void ReleasePages(const void* first, size_t size) {
  const auto* bytes = static_cast<const char*>(first);
  const std::lock_guard lock(Open().mutex);
  const auto found = Open().sizes.lower_bound(bytes);
  if (found == Open().sizes.end()) return;
  const size_t offset = bytes - found->first;
  if (offset + size > found->second) return;
  const size_t before = offset % sysconf(_SC_PAGESIZE);
  madvise(found->first + offset - before, before + size, MADV_DONTNEED);
}

}  // namespace som
