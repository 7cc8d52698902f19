#include "core/search/cuda/runtime.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "core/base/parallel.h"

namespace som::cuda {
namespace {

constexpr int64_t kMiB = 1 << 20;

void CopyInParallel(const void* from, void* to, int64_t bytes) {
  constexpr int64_t kBlock = 256 << 10;
  ParallelFor(bytes, kBlock, [&](int64_t begin, int64_t end) {
    std::memcpy(static_cast<char*>(to) + begin, static_cast<const char*>(from) + begin,
                end - begin);
  });
}

}  // namespace

absl::Status Check(cudaError_t error) {
  if (error == cudaSuccess) return absl::OkStatus();
  cudaGetLastError();  // Or the next launch on this thread would report it again.
  if (error == cudaErrorMemoryAllocation) {
    return absl::ResourceExhaustedError(
        "the GPU is out of memory; try again when it is less busy, or use --device cpu");
  }
  return absl::InternalError(
      absl::StrCat("the GPU failed: ", cudaGetErrorString(error), "; use --device cpu"));
}

absl::StatusOr<Stream> MakeStream() {
  cudaStream_t stream = nullptr;
  SOM_RETURN_IF_ERROR(Check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking)));
  return Stream(stream);
}

absl::StatusOr<int64_t> MemoryBudget() {
  size_t free = 0;
  size_t total = 0;
  SOM_RETURN_IF_ERROR(Check(cudaMemGetInfo(&free, &total)));
  // The rest is for the kernels' code, and for rounding each array up to whole pages.
  const int64_t budget = static_cast<int64_t>(free - free / 16) - 256 * kMiB;
  const char* cap = std::getenv("SOM_GPU_MEMORY_MIB");
  if (cap == nullptr) return budget;
  int32_t mebibytes = 0;
  if (!absl::SimpleAtoi(cap, &mebibytes) || mebibytes < 1) {
    return Invalid("SOM_GPU_MEMORY_MIB must be a whole number of MiB above 0, such as 4096");
  }
  return std::min(budget, mebibytes * kMiB);
}

void* DeviceMemory::TakeBytes(int64_t bytes) {
  bytes_ += bytes;
  void* array = nullptr;
  if (only_count_ || bytes == 0 || !status_.ok()) return nullptr;
  status_ = Check(cudaMalloc(&array, bytes));
  return status_.ok() ? arrays_.emplace_back(array).get() : nullptr;
}

absl::StatusOr<Courier> Courier::Create(int64_t largest) {
  Courier courier;
  courier.capacity_ = std::clamp(largest / std::ssize(courier.ring_), kMiB / 4, 8 * kMiB);
  for (Pinned& pinned : courier.ring_) {
    void* bytes = nullptr;
    SOM_RETURN_IF_ERROR(Check(cudaMallocHost(&bytes, courier.capacity_)));
    pinned.bytes.reset(bytes);
    cudaEvent_t event = nullptr;
    SOM_RETURN_IF_ERROR(Check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming)));
    pinned.off_the_bus.reset(event);
  }
  return courier;
}

// Even a copy that would fit one buffer goes in pieces, so that its two legs overlap.
int64_t Courier::PieceFor(int64_t bytes) const {
  return std::min(capacity_, std::max(2 * kMiB, CeilDiv(bytes, std::ssize(ring_))));
}

absl::Status Courier::UploadBytes(std::span<const std::byte> from, std::byte* to,
                                  cudaStream_t stream) {
  const int64_t piece = PieceFor(std::ssize(from));
  for (int64_t done = 0; done < std::ssize(from); done += piece) {
    const int64_t bytes = std::min(piece, std::ssize(from) - done);
    const Pinned& pinned = ring_[turn_++ % ring_.size()];
    SOM_RETURN_IF_ERROR(Check(cudaEventSynchronize(pinned.off_the_bus.get())));
    CopyInParallel(&from[done], pinned.bytes.get(), bytes);
    SOM_RETURN_IF_ERROR(Check(
        cudaMemcpyAsync(to + done, pinned.bytes.get(), bytes, cudaMemcpyHostToDevice, stream)));
    SOM_RETURN_IF_ERROR(Check(cudaEventRecord(pinned.off_the_bus.get(), stream)));
  }
  return absl::OkStatus();
}

absl::Status Courier::DownloadBytes(const std::byte* from, std::span<std::byte> to,
                                    cudaStream_t stream) {
  const int64_t piece = PieceFor(std::ssize(to));
  const int64_t pieces = CeilDiv(std::ssize(to), piece);
  const auto bytes_of = [&](int64_t i) { return std::min(piece, std::ssize(to) - i * piece); };
  int64_t asked = 0;
  for (int64_t i = 0; i < pieces; ++i) {
    for (; asked < std::min(pieces, i + std::ssize(ring_)); ++asked) {
      const Pinned& pinned = ring_[asked % ring_.size()];
      SOM_RETURN_IF_ERROR(Check(cudaStreamWaitEvent(stream, pinned.off_the_bus.get())));
      SOM_RETURN_IF_ERROR(Check(cudaMemcpyAsync(pinned.bytes.get(), from + asked * piece,
                                                bytes_of(asked), cudaMemcpyDeviceToHost, stream)));
      SOM_RETURN_IF_ERROR(Check(cudaEventRecord(pinned.off_the_bus.get(), stream)));
    }
    const Pinned& pinned = ring_[i % ring_.size()];
    SOM_RETURN_IF_ERROR(Check(cudaEventSynchronize(pinned.off_the_bus.get())));
    CopyInParallel(pinned.bytes.get(), &to[i * piece], bytes_of(i));
  }
  return absl::OkStatus();
}

}  // namespace som::cuda
