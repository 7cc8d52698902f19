// Turns rows and units into sorted half-precision vectors.
#include "core/search/cuda/kernels.h"
#include "core/search/cuda/team.cuh"

namespace som::cuda {
namespace {

constexpr int kThreads = 256;

// Any group gives right results, so float32 is enough to pick the nearest.
__global__ void __launch_bounds__(kThreads)
    AssignGroups(Space space, const float* centers, Slab slab) {
  constexpr int kColumns = 16;
  __shared__ float values[kThreads][kColumns + 1];
  __shared__ __align__(16) float center_values[kColumns][kMostGroups];
  const int64_t first_row = static_cast<int64_t>(blockIdx.x) * kThreads;
  float squared[kMostGroups] = {};
  for (int first = 0; first < space.features; first += kColumns) {
    const int column = threadIdx.x % kColumns;
    const int j = first + column;
    const bool inside = j < space.features;
    const float stretch = inside && space.root_mask ? space.root_mask[j] : 1;
    __syncthreads();
    for (int i = threadIdx.x / kColumns; i < kThreads; i += kThreads / kColumns) {
      const int64_t row = first_row + i;
      values[i][column] =
          inside && row < slab.rows ? slab.values[row * space.features + j] * stretch : NAN;
      if (i >= kMostGroups) continue;
      center_values[column][i] =
          inside && i < space.groups ? centers[i * space.features + j] * stretch : 0;
    }
    __syncthreads();
    for (int c = 0; c < kColumns; ++c) {
      const float value = values[threadIdx.x][c];
      if (isnan(value)) continue;
#pragma unroll
      for (int group = 0; group < kMostGroups; ++group) {
        const float gap = value - center_values[c][group];
        squared[group] = fmaf(gap, gap, squared[group]);
      }
    }
  }
  int best = 0;
  float least = INFINITY;
#pragma unroll
  for (int group = 0; group < kMostGroups; ++group) {
    if (group >= space.groups || !(squared[group] < least)) continue;
    least = squared[group];
    best = group;
  }
  const int64_t row = first_row + threadIdx.x;
  if (row < slab.rows) slab.sorting.buckets[row] = best * kLevels;
}

// Until AddUpBuckets, `starts` holds counts and `places` ranks within a bucket.
__device__ void Count(const Sorting& sorting, int64_t item, int bucket) {
  sorting.buckets[item] = bucket;
  sorting.places[item] = atomicAdd(&sorting.starts[bucket], 1);
}

// One block, with a thread for each group. Each group starts at a multiple of `padding`.
__global__ void AddUpBuckets(Sorting sorting, int padding) {
  __shared__ int sizes[kMostGroups];
  const int group = threadIdx.x;
  int32_t* starts = sorting.starts + group * kLevels;
  int counts[kLevels];
  int size = 0;
#pragma unroll
  for (int level = 0; level < kLevels; ++level) size += counts[level] = starts[level];
  sizes[group] = (size + padding - 1) / padding * padding;
  __syncthreads();
  int place = 0;
  for (int before = 0; before < group; ++before) place += sizes[before];
#pragma unroll
  for (int level = 0; level < kLevels; ++level) {
    starts[level] = place;
    place += counts[level];
  }
}

__device__ RowVector RowOf(const Space& space, const Slab& slab, int64_t row, int group) {
  const float* values = slab.values + row * space.features;
  return {Frame(space, group), values, Shrink(Team(), space, values)};
}

__global__ void MeasureRows(Space space, Slab slab) {
  const int64_t row = Team::index();
  if (row >= slab.rows) return;
  const int group = slab.sorting.buckets[row] / kLevels;
  const float length = MeasureRow(Team(), RowOf(space, slab, row, group));
  if (Team::lane() != 0) return;
  slab.lengths[row] = length;
  Count(slab.sorting, row, group * kLevels + LevelOf(length));
}

__global__ void WriteRows(Space space, Slab slab) {
  const int64_t row = Team::index();
  if (row >= slab.rows) return;
  const int bucket = slab.sorting.buckets[row];
  const int rank = slab.sorting.places[row];
  const int64_t place = slab.sorting.starts[bucket] + rank;
  const float length = slab.lengths[row];
  const float residual = Pack(Team(), RowOf(space, slab, row, bucket / kLevels), length,
                              space.depth, slab.packed + place * (space.depth / 2));
  if (Team::lane() != 0) return;
  slab.sorting.places[row] = place;
  slab.row_at[place] = row;
  slab.terms[place] = {length, residual};
  if (rank == 0 || place % kTileRows == 0) atomicMax(&slab.tile_buckets[place / kTileRows], bucket);
}

__device__ UnitVector UnitOf(const Space& space, const UnitLists& lists, int64_t unit, int group) {
  const float* values = lists.codebook + unit * space.features;
  const float* reference =
      lists.codebook + static_cast<int64_t>(lists.references[group]) * space.features;
  return {Frame(space, group),           space.cosine, values,
          Shrink(Team(), space, values), reference,    Shrink(Team(), space, reference)};
}

// Floats that are not negative are ordered as their bits are.
__device__ void Raise(float* most, float value) {
  if (value > *most) atomicMax(reinterpret_cast<int*>(most), __float_as_int(value));
}

__global__ void MeasureUnits(Space space, UnitLists lists) {
  const int64_t unit = Team::index();
  if (unit >= lists.units) return;
  const int group = blockIdx.y;
  const MeasuredUnit measured = MeasureUnit(Team(), UnitOf(space, lists, unit, group));
  if (Team::lane() != 0) return;
  const int64_t item = static_cast<int64_t>(group) * lists.stride + unit;
  lists.unsorted_terms[item] = measured.terms;
  Raise(&lists.groups[group].offset, measured.offset);
  Count(lists.sorting, item, group * kLevels + LevelOf(space.features, measured));
}

// The teams past the last unit write the padding.
__global__ void WriteUnits(Space space, UnitLists lists) {
  const int64_t unit = Team::index();
  const int group = blockIdx.y;
  const bool real = unit < lists.units;
  const int64_t item = static_cast<int64_t>(group) * lists.stride + unit;
  const int64_t place =
      real ? lists.sorting.starts[lists.sorting.buckets[item]] + lists.sorting.places[item] : item;
  const UnitTerms terms = real ? lists.unsorted_terms[item] : UnitTerms{0, kRemoteBias};
  const float residual =
      Pack(Team(), UnitOf(space, lists, real ? unit : 0, group), terms.slope / -2, space.depth,
           lists.packed + place * (space.depth / 2));
  if (Team::lane() != 0) return;
  lists.unit_at[place] = unit;
  lists.terms[place] = terms;
  Raise(&lists.groups[group].residual, residual);
}

template <typename T>
cudaError_t Fill(T* values, int byte, size_t count, cudaStream_t stream) {
  return cudaMemsetAsync(values, byte, count * sizeof(T), stream);
}

}  // namespace

cudaError_t PackRows(const Space& space, const UnitLists& lists, const Slab& slab,
                     cudaStream_t stream) {
  const size_t places = slab.places;
  SOM_CUDA_TRY(Fill(slab.sorting.starts, 0, space.groups * kLevels, stream));
  SOM_CUDA_TRY(Fill(slab.row_at, -1, places, stream));
  SOM_CUDA_TRY(Fill(slab.winners, -1, places, stream));
  SOM_CUDA_TRY(Fill(slab.tile_buckets, -1, places / kTileRows, stream));
  SOM_CUDA_TRY(Fill(slab.terms, 0, places, stream));
  SOM_CUDA_TRY(Fill(slab.packed, 0, places * (space.depth / 2), stream));
  const unsigned teams = BlocksFor(int64_t{slab.rows} * Team::kSize, kThreads);
  SOM_CUDA_LAUNCH(AssignGroups, BlocksFor(slab.rows, kThreads), kThreads, stream, space,
                  lists.centers, slab);
  SOM_CUDA_LAUNCH(MeasureRows, teams, kThreads, stream, space, slab);
  SOM_CUDA_LAUNCH(AddUpBuckets, 1, space.groups, stream, slab.sorting, kTileRows);
  SOM_CUDA_LAUNCH(WriteRows, teams, kThreads, stream, space, slab);
  return cudaSuccess;
}

cudaError_t PackUnits(const Space& space, const UnitLists& lists, cudaStream_t stream) {
  SOM_CUDA_TRY(Fill(lists.sorting.starts, 0, space.groups * kLevels, stream));
  SOM_CUDA_TRY(Fill(lists.groups, 0, space.groups, stream));
  const dim3 teams(BlocksFor(int64_t{lists.stride} * Team::kSize, kThreads), space.groups);
  SOM_CUDA_LAUNCH(MeasureUnits, teams, kThreads, stream, space, lists);
  SOM_CUDA_LAUNCH(AddUpBuckets, 1, space.groups, stream, lists.sorting, kChunkUnits);
  SOM_CUDA_LAUNCH(WriteUnits, teams, kThreads, stream, space, lists);
  return cudaSuccess;
}

}  // namespace som::cuda
