#include "core/search/cuda/team.cuh"
#include "core/train/cuda_sums.h"

namespace som::cuda {
namespace {

constexpr int kThreads = 256;
constexpr int kPlacesPerThread = 8;
constexpr int kPlaces = kThreads * kPlacesPerThread;
constexpr int kBins = 4 * kThreads;

// A row that joins a unit (target = 2 * unit) or leaves it (2 * unit + 1).
struct alignas(8) Move {
  int32_t row;
  int32_t target;
};

__device__ int BinOf(int target) { return target / 2 % kBins; }

// Turns counts into starts, and returns their total.
__device__ int AddUp(int* bins) {
  __shared__ int warp_totals[kThreads / kWarp];
  int4& own = reinterpret_cast<int4*>(bins)[threadIdx.x];
  const int4 counts = own;
  const int count = counts.x + counts.y + counts.z + counts.w;
  int end = count;
  for (int step = 1; step < kWarp; step *= 2) {
    const int before = __shfl_up_sync(kWholeWarp, end, step);
    if (threadIdx.x % kWarp >= step) end += before;
  }
  if (threadIdx.x % kWarp == kWarp - 1) warp_totals[threadIdx.x / kWarp] = end;
  __syncthreads();
  int total = 0;
  for (int warp = 0; warp < kThreads / kWarp; ++warp) {
    if (warp < threadIdx.x / kWarp) end += warp_totals[warp];
    total += warp_totals[warp];
  }
  own = {end - count, end - count + counts.x, end - counts.z - counts.w, end - counts.w};
  __syncthreads();
  return total;
}

// Lists the block's moves with those of one unit mostly together, and returns their number.
__device__ int ListMoves(const Slab& slab, bool afresh, Move* moves) {
  __shared__ __align__(16) int bins[kBins];
  reinterpret_cast<int4*>(bins)[threadIdx.x] = {};
  int rows[kPlacesPerThread];
  int targets[kPlacesPerThread][2];
#pragma unroll
  for (int i = 0; i < kPlacesPerThread; ++i) {
    const int place = blockIdx.x * kPlaces + i * kThreads + threadIdx.x;
    rows[i] = place < slab.places ? slab.row_at[place] : -1;
    const int to = rows[i] < 0 ? -1 : slab.winners[place];
    const int from = rows[i] < 0 || afresh ? -1 : slab.last_winners[place];
    targets[i][0] = to == from ? -1 : 2 * to;
    targets[i][1] = to == from ? -1 : 2 * from + 1;
  }
  __syncthreads();
#pragma unroll
  for (int i = 0; i < kPlacesPerThread; ++i) {
    for (const int target : targets[i]) {
      if (target >= 0) atomicAdd(&bins[BinOf(target)], 1);
    }
  }
  __syncthreads();
  const int count = AddUp(bins);
#pragma unroll
  for (int i = 0; i < kPlacesPerThread; ++i) {
    for (const int target : targets[i]) {
      if (target >= 0) moves[atomicAdd(&bins[BinOf(target)], 1)] = {rows[i], target};
    }
  }
  __syncthreads();
  return count;
}

// One thread sums column j over some moves, and touches the sums only when the unit changes.
__device__ void SumColumn(const DeviceSums& format, const Slab& slab, const Move* moves, int count,
                          int j) {
  const double scale = format.value_scales[j];
  const auto plain_mass = static_cast<int64_t>(format.weight_scale);
  int unit = -1;
  int64_t sum = 0;
  int64_t mass = 0;
  const auto flush = [&] {
    auto* sums = reinterpret_cast<unsigned long long*>(format.sums) + int64_t{unit} * format.width;
    if (sum != 0) atomicAdd(sums + j, sum);
    if (mass != 0 && (format.weight_per_feature || j == 0)) {
      atomicAdd(sums + format.features + j, mass);
    }
    sum = mass = 0;
  };
  constexpr int kInFlight = 8;
  for (int first = 0; first < count; first += kInFlight) {
    float values[kInFlight];
#pragma unroll
    for (int i = 0; i < kInFlight; ++i) {
      values[i] = first + i < count
                      ? __ldg(slab.values + int64_t{moves[first + i].row} * format.features + j)
                      : NAN;
    }
#pragma unroll
    for (int i = 0; i < kInFlight; ++i) {
      if (isnan(values[i])) continue;
      const Move move = moves[first + i];
      if (move.target / 2 != unit) flush();
      unit = move.target / 2;
      // Truncation is symmetric, so a negative weight takes out exactly what was put in.
      const int sign = 1 - move.target % 2 * 2;
      if (slab.weights) {
        const double weight = sign * slab.weights[move.row];
        sum += static_cast<int64_t>(values[i] * weight * scale);
        mass += static_cast<int64_t>(weight * format.weight_scale);
      } else {
        sum += static_cast<int64_t>((sign > 0 ? values[i] : -values[i]) * scale);
        mass += sign > 0 ? plain_mass : -plain_mass;
      }
    }
  }
  flush();
}

// Neighbouring places are of one group, so they share few winners. A block takes `columns` columns,
// a power of two, and its threads split the moves among them.
__global__ void __launch_bounds__(kThreads)
    SumMoves(DeviceSums format, Slab slab, bool afresh, int columns) {
  __shared__ Move moves[2 * kPlaces];
  const int count = ListMoves(slab, afresh, moves);
  const int parts = kThreads / columns;
  const int part = threadIdx.x / columns;
  const int begin = count * part / parts;
  const int end = count * (part + 1) / parts;
  const int j = blockIdx.y * columns + threadIdx.x % columns;
  if (j < format.features) SumColumn(format, slab, moves + begin, end - begin, j);
}

__global__ void ReadProbes(Slab slab, const int64_t* probes, int count, int32_t* winners) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  if (i >= count) return;
  const int64_t row = probes[i] - slab.first_row;
  if (0 <= row && row < slab.rows) winners[i] = slab.winners[slab.sorting.places[row]];
}

}  // namespace

cudaError_t MoveRows(const DeviceSums& sums, const Slab& slab, bool afresh, cudaStream_t stream) {
  int columns = 8;
  while (columns < sums.features && columns < 64) columns *= 2;
  const dim3 blocks(BlocksFor(slab.places, kPlaces), BlocksFor(sums.features, columns));
  SOM_CUDA_LAUNCH(SumMoves, blocks, kThreads, stream, sums, slab, afresh, columns);
  return cudaMemcpyAsync(slab.last_winners, slab.winners, slab.places * sizeof(int32_t),
                         cudaMemcpyDeviceToDevice, stream);
}

cudaError_t ReadWinners(const Slab& slab, const int64_t* probes, int count, int32_t* winners,
                        cudaStream_t stream) {
  if (count == 0) return cudaSuccess;
  SOM_CUDA_LAUNCH(ReadProbes, BlocksFor(count, kThreads), kThreads, stream, slab, probes, count,
                  winners);
  return cudaSuccess;
}

}  // namespace som::cuda
