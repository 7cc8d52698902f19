#pragma once

#include <cstddef>
#include <new>
#include <utility>
#include <vector>

namespace som {

void* AllocateAligned(size_t bytes);
void FreeAligned(void* memory, size_t bytes);

template <typename T>
struct BufferAllocator {
  using value_type = T;

  BufferAllocator() = default;
  template <typename U>
  explicit BufferAllocator(const BufferAllocator<U>& /*other*/) {}

  T* allocate(size_t count) { return static_cast<T*>(AllocateAligned(count * sizeof(T))); }
  void deallocate(T* memory, size_t count) { FreeAligned(memory, count * sizeof(T)); }
  template <typename U>
  void construct(U* place) {
    new (place) U;
  }
  bool operator==(const BufferAllocator&) const = default;
};

// A vector for bulk numbers: aligned to cache lines, on huge pages when large, and left
// uninitialised unless a value is given, so that the threads that fill it also fault it in.
template <typename T>
using Buffer = std::vector<T, BufferAllocator<T>>;

}  // namespace som
