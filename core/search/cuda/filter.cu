// Multiplies packed rows by packed units on the tensor cores, and keeps the survivors.
#include <cuda_pipeline_primitives.h>

#include "core/search/cuda/survivors.cuh"

namespace som::cuda {
namespace {

// A slice is 32 values of a vector, 16 bytes for each thread of a quad. A product does not depend
// on the order of its terms, so rows and units both go to the tensor cores as they lie in memory.
constexpr int kSlice = 32;
constexpr int kThreadRows = 4;  // Of the 32 that a warp takes.

// A stage is `slices` slices of `blocks` blocks of units. Rows that are no deeper than a stage stay
// in registers; `deep` ones are read again for each chunk of units.
template <int slices, int blocks, int threads, int stages, int resident, bool deep>
struct Shape {
  static constexpr int kSlices = slices;
  static constexpr int kBlocks = blocks;
  static constexpr int kUnits = blocks * kBlockUnits;
  static constexpr int kThreads = threads;
  static constexpr int kStages = stages;
  static constexpr int kResident = resident;  // Thread blocks on one multiprocessor.
  static constexpr bool kDeep = deep;

  struct Stage {
    uint4 packed[kSlices * kUnits * kQuad];
    float4 terms[kUnits / 2];
  };
  struct Shared {
    Stage ring[kStages];
    Shortlist lists[kThreadRows][kThreads];
  };
};

// sums += a * b, for 16 rows, 8 units and 16 values.
__device__ inline void MultiplyAdd(float (&sums)[4], uint4 a, uint32_t b0, uint32_t b1) {
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
      "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b0), "r"(b1));
}

// Steps through the stages of each chunk. Every other chunk runs backwards, so that it starts with
// the part of the rows that is still in the cache.
struct Cursor {
  __device__ int stage() const { return chunk % 2 == 0 ? step : steps - 1 - step; }
  __device__ void Advance() {
    if (++step < steps) return;
    step = 0;
    ++chunk;
  }

  int steps;
  int chunk = 0;
  int step = 0;
};

template <class S>
__global__ void __launch_bounds__(S::kThreads, S::kResident)
    FilterRows(Space space, UnitLists lists, Slab slab, Goal goal) {
  extern __shared__ uint4 memory[];
  auto& shared = *reinterpret_cast<typename S::Shared*>(memory);
  const int lane = threadIdx.x % kWarp;
  const int first_place = blockIdx.x * S::kThreads + threadIdx.x - lane + lane / kQuad;
  const int pieces = (S::kDeep ? space.depth : S::kSlices * kSlice) / 8;  // Of 16 bytes, a vector.
  const int steps = pieces / (S::kSlices * kQuad);

  const uint4* own_rows = reinterpret_cast<const uint4*>(slab.packed) +
                          static_cast<int64_t>(first_place) * pieces + lane % kQuad;
  uint4 rows[S::kSlices][kThreadRows];
  const auto load_rows = [&](int stage, int slice) {
#pragma unroll
    for (int r = 0; r < kThreadRows; ++r) {
      rows[slice][r] = __ldcg(own_rows + 8 * r * pieces + (stage * S::kSlices + slice) * kQuad);
    }
  };
  RowTerms row_terms[kThreadRows];
#pragma unroll
  for (int r = 0; r < kThreadRows; ++r) row_terms[r] = slab.terms[first_place + 8 * r];
#pragma unroll
  for (int slice = 0; slice < S::kSlices; ++slice) load_rows(0, slice);

  const int bucket = slab.tile_buckets[first_place / kTileRows];
  if (bucket < 0) return;
  const int group = bucket / kLevels;
  const int list = group * lists.stride;
  // The levels say which units can beat the reference, which rules none out as second best.
  const bool whole_list = goal.k > 1 || bucket % kLevels == kLevels - 1;
  const int units = whole_list ? lists.units : lists.sorting.starts[bucket + 1] - list;
  const int chunks = (units + S::kUnits - 1) / S::kUnits;

  Cursor fetching{steps};
  const auto fetch = [&](typename S::Stage& stage) {
    if (fetching.chunk < chunks) {
      const int64_t first = list + fetching.chunk * S::kUnits;
      const uint4* from = reinterpret_cast<const uint4*>(lists.packed) +
                          (first + threadIdx.x / kQuad) * pieces +
                          fetching.stage() * S::kSlices * kQuad + threadIdx.x % kQuad;
#pragma unroll
      for (int i = 0; i < S::kSlices * S::kUnits * kQuad; i += S::kThreads) {
        const int unit = i / kQuad % S::kUnits;
        const int slice = i / kQuad / S::kUnits;
        __pipeline_memcpy_async(&stage.packed[i + threadIdx.x],
                                from + unit * pieces + slice * kQuad, sizeof(uint4));
      }
      if (threadIdx.x < S::kUnits / 2) {
        __pipeline_memcpy_async(&stage.terms[threadIdx.x], lists.terms + first + 2 * threadIdx.x,
                                sizeof(float4));
      }
      fetching.Advance();
    }
    __pipeline_commit();
  };
#pragma unroll
  for (int i = 0; i < S::kStages - 1; ++i) fetch(shared.ring[i]);

  Survivors survivors[kThreadRows];
#pragma unroll
  for (int r = 0; r < kThreadRows; ++r) {
    survivors[r].Start(space, row_terms[r], lists.groups[group], shared.lists[r][threadIdx.x]);
  }

  int turn = S::kStages - 1;
  Cursor next{steps};
  for (int chunk = 0; chunk < chunks; ++chunk) {
    float sums[2][S::kUnits / 8][4] = {};
    for (int step = 0; step < steps; ++step) {
      __pipeline_wait_prior(S::kStages - 2);
      __syncthreads();
      fetch(shared.ring[turn]);
      turn = turn == S::kStages - 1 ? 0 : turn + 1;
      next.Advance();
#pragma unroll
      for (int slice = 0; slice < S::kSlices; ++slice) {
        uint4 a[2][2];
#pragma unroll
        for (int half = 0; half < 2; ++half) {
          const uint4 top = rows[slice][2 * half];
          const uint4 bottom = rows[slice][2 * half + 1];
          a[half][0] = {top.x, bottom.x, top.y, bottom.y};
          a[half][1] = {top.z, bottom.z, top.w, bottom.w};
        }
        if (S::kDeep) load_rows(next.stage(), slice);
#pragma unroll
        for (int n = 0; n < S::kUnits / 8; ++n) {
          const uint4 b = shared.ring[turn].packed[(slice * S::kUnits + 8 * n) * kQuad + lane];
          MultiplyAdd(sums[0][n], a[0][0], b.x, b.y);
          MultiplyAdd(sums[1][n], a[1][0], b.x, b.y);
          MultiplyAdd(sums[0][n], a[0][1], b.z, b.w);
          MultiplyAdd(sums[1][n], a[1][1], b.z, b.w);
        }
      }
    }

#pragma unroll
    for (int block = 0; block < S::kBlocks; ++block) {
      UnitTerms terms[kShare];
#pragma unroll
      for (int n = 0; n < kShare / 2; ++n) {
        const float4 pair = shared.ring[turn].terms[(8 * block + n) * kQuad + lane % kQuad];
        terms[2 * n] = {pair.x, pair.y};
        terms[2 * n + 1] = {pair.z, pair.w};
      }
#pragma unroll
      for (int r = 0; r < kThreadRows; ++r) {
        float products[kShare];
#pragma unroll
        for (int i = 0; i < kShare; ++i) {
          products[i] = sums[r / 2][8 * block + i / 2][r % 2 * 2 + i % 2];
        }
        survivors[r].Offer(products, terms, chunk * S::kBlocks + block, goal.k,
                           shared.lists[r][threadIdx.x]);
      }
    }
  }

#pragma unroll
  for (int r = 0; r < kThreadRows; ++r) {
    survivors[r].Finish(shared.lists[r][threadIdx.x], lists.unit_at + list, slab,
                        first_place + 8 * r, goal);
  }
}

template <class S>
cudaError_t Launch(const Space& space, const UnitLists& lists, const Slab& slab, Goal goal,
                   cudaStream_t stream) {
  constexpr int kBytes = sizeof(typename S::Shared);
  static_assert(kBytes <= 99 << 10, "more shared memory than every supported GPU has");
  SOM_CUDA_TRY(
      cudaFuncSetAttribute(FilterRows<S>, cudaFuncAttributeMaxDynamicSharedMemorySize, kBytes));
  FilterRows<S>
      <<<slab.places / S::kThreads, S::kThreads, kBytes, stream>>>(space, lists, slab, goal);
  return cudaGetLastError();
}

}  // namespace

cudaError_t Filter(const Space& space, const UnitLists& lists, const Slab& slab, Goal goal,
                   cudaStream_t stream) {
  SOM_CUDA_TRY(cudaMemsetAsync(slab.unfiltered, 0, sizeof(int32_t), stream));
  const auto launch = space.depth == kSlice       ? Launch<Shape<1, 1, 128, 3, 3, false>>
                      : space.depth == 2 * kSlice ? Launch<Shape<2, 1, 128, 3, 3, false>>
                                                  : Launch<Shape<2, 2, 256, 3, 1, true>>;
  return launch(space, lists, slab, goal, stream);
}

}  // namespace som::cuda
