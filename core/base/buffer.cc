#include "core/base/buffer.h"

#include <sys/mman.h>

namespace som {
namespace {

constexpr size_t kCacheLine = 64;
constexpr size_t kHugePage = size_t{2} << 20;

std::align_val_t AlignmentFor(size_t bytes) {
  return std::align_val_t{bytes >= kHugePage ? kHugePage : kCacheLine};
}

}  // namespace

void* AllocateAligned(size_t bytes) {
  void* memory = ::operator new(bytes, AlignmentFor(bytes));
  if (bytes >= kHugePage) madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
}

void FreeAligned(void* memory, size_t bytes) { ::operator delete(memory, AlignmentFor(bytes)); }

}  // namespace som
