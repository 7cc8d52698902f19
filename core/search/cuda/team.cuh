#pragma once

#include <cstdint>

namespace som::cuda {

inline constexpr int kWarp = 32;
inline constexpr unsigned kWholeWarp = 0xFFFFFFFF;

// Eight neighbouring threads that work on one vector: one for each strand of the exact distance.
struct Team {
  static constexpr int kSize = 8;

  __device__ static int64_t index() {
    return (static_cast<int64_t>(blockIdx.x) * blockDim.x + threadIdx.x) / kSize;
  }
  __device__ static int lane() { return threadIdx.x % kSize; }
  __device__ static int first_in_warp() { return threadIdx.x % kWarp - lane(); }
  __device__ static unsigned members() { return 0xFFU << first_in_warp(); }

  // In the exact distance's order. Every member gets the same bits.
  template <typename T>
  __device__ static T Sum(T value) {
    for (int step = kSize / 2; step > 0; step /= 2) {
      value += __shfl_xor_sync(members(), value, step);
    }
    return value;
  }
};

inline unsigned BlocksFor(int64_t threads, int block) {
  return static_cast<unsigned>((threads + block - 1) / block);
}

}  // namespace som::cuda

#define SOM_CUDA_TRY(call)                                                                \
  do {                                                                                    \
    if (const cudaError_t som_error = (call); som_error != cudaSuccess) return som_error; \
  } while (false)

// Queues a kernel, and returns from the caller if that fails.
#define SOM_CUDA_LAUNCH(kernel, blocks, threads, stream, ...)  \
  do {                                                         \
    kernel<<<(blocks), (threads), 0, (stream)>>>(__VA_ARGS__); \
    SOM_CUDA_TRY(cudaGetLastError());                          \
  } while (false)
