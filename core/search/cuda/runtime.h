#pragma once

#include <cuda_runtime_api.h>

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/base/status.h"

// Owners for what the CUDA runtime hands out.
namespace som::cuda {

absl::Status Check(cudaError_t error);

// Runs at teardown, where no job is left to fail. It only keeps the error from the next job.
template <auto kRelease>
struct Releaser {
  template <typename T>
  void operator()(T* handle) const {
    if (kRelease(handle) != cudaSuccess) cudaGetLastError();
  }
};

using Stream = std::unique_ptr<CUstream_st, Releaser<cudaStreamDestroy>>;

absl::StatusOr<Stream> MakeStream();

// The bytes of device memory that a job may take: most of what is free, or SOM_GPU_MEMORY_MIB.
absl::StatusOr<int64_t> MemoryBudget();

// Device arrays that are freed together.
class DeviceMemory {
 public:
  // One that only counts gives null pointers.
  explicit DeviceMemory(bool only_count = false) : only_count_(only_count) {}

  // After a failure, which status() then gives, the pointers are null.
  template <typename T>
  void Take(T*& array, int64_t count) {
    array = static_cast<T*>(TakeBytes(count * sizeof(T)));
  }

  int64_t bytes() const { return bytes_; }
  const absl::Status& status() const { return status_; }

 private:
  void* TakeBytes(int64_t bytes);

  bool only_count_;
  int64_t bytes_ = 0;
  absl::Status status_;
  std::vector<std::unique_ptr<void, Releaser<cudaFree>>> arrays_;
};

// Copies between ordinary host memory and the device through a ring of pinned buffers. All threads
// fill or empty one buffer while the others are on the bus.
class Courier {
 public:
  // `largest` is about the most bytes that will be copied at once.
  static absl::StatusOr<Courier> Create(int64_t largest);

  // Returns when `from` has been read, which is before the stream has it all.
  template <typename T>
  absl::Status Upload(std::span<const T> from, T* to, cudaStream_t stream) {
    return UploadBytes(std::as_bytes(from), reinterpret_cast<std::byte*>(to), stream);
  }

  // Returns when `to` is complete.
  template <typename T>
  absl::Status Download(const void* from, std::span<T> to, cudaStream_t stream) {
    return DownloadBytes(static_cast<const std::byte*>(from), std::as_writable_bytes(to), stream);
  }

 private:
  struct Pinned {
    std::unique_ptr<void, Releaser<cudaFreeHost>> bytes;
    std::unique_ptr<CUevent_st, Releaser<cudaEventDestroy>> off_the_bus;
  };

  absl::Status UploadBytes(std::span<const std::byte> from, std::byte* to, cudaStream_t stream);
  absl::Status DownloadBytes(const std::byte* from, std::span<std::byte> to, cudaStream_t stream);
  int64_t PieceFor(int64_t bytes) const;

  std::array<Pinned, 4> ring_;
  int64_t capacity_ = 0;
  size_t turn_ = 0;
};

}  // namespace som::cuda
