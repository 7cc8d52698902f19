// Exact distances, with the bits that som::Distance gives.
#include <algorithm>

#include "core/search/cuda/survivors.cuh"

namespace som::cuda {
namespace {

constexpr int kSettleThreads = 128;
constexpr int kSweepThreads = 1024;
constexpr int kSweepBlocks = 512;

// Adds a * b * mask to a strand, never fused. A missing value gives a NaN term, which counts as 0.
__device__ inline void AddTerm(double& strand, double a, double b, const double* mask, int j) {
  const double term = mask ? __dmul_rn(__dmul_rn(a, b), mask[j]) : __dmul_rn(a, b);
  if (!isnan(term)) strand = __dadd_rn(strand, term);
}

__device__ double Distance(const Space& space, const float* row, const float* unit) {
  if (!space.cosine) {
    double sum = 0;
#pragma unroll 8
    for (int j = Team::lane(); j < space.features; j += Team::kSize) {
      const double gap = static_cast<double>(row[j]) - unit[j];
      AddTerm(sum, gap, gap, space.mask, j);
    }
    return sqrt(Team::Sum(sum));
  }
  double dot = 0;
  double row_norm = 0;
  double unit_norm = 0;
  for (int j = Team::lane(); j < space.features; j += Team::kSize) {
    const double x = row[j];
    const double w = unit[j];
    AddTerm(dot, x, w, space.mask, j);
    AddTerm(row_norm, x, x, space.mask, j);
    AddTerm(unit_norm, (x - x) + w, w, space.mask, j);
  }
  dot = Team::Sum(dot);
  row_norm = Team::Sum(row_norm);
  unit_norm = Team::Sum(unit_norm);
  if (row_norm == 0 || unit_norm == 0) return 1;
  return fmax(0.0, 1 - dot / sqrt(row_norm * unit_norm));
}

struct Candidate {
  __device__ bool operator<(const Candidate& other) const {
    return distance < other.distance || (distance == other.distance && unit < other.unit);
  }

  double distance = INFINITY;
  int unit = INT32_MAX;
};

__device__ Candidate Measure(const Space& space, const UnitLists& lists, const float* row,
                             int unit) {
  return {Distance(space, row, lists.codebook + static_cast<int64_t>(unit) * space.features), unit};
}

__device__ void Report(const Slab& slab, Goal goal, int place, int rank, Candidate candidate) {
  if (!goal.matches) {
    slab.winners[place] = candidate.unit;
    return;
  }
  const int64_t row = slab.row_at[place];
  slab.matches[row * goal.k + rank] = {static_cast<uint32_t>(candidate.unit), candidate.distance};
}

// A warp takes 32 places, and hands their undecided rows to its teams.
__global__ void __launch_bounds__(kSettleThreads)
    SettleSurvivors(Space space, UnitLists lists, Slab slab, Goal goal) {
  const int own_place = blockIdx.x * kSettleThreads + threadIdx.x;
  const int own_row = slab.row_at[own_place];
  unsigned open = __ballot_sync(kWholeWarp, own_row >= 0 && slab.winners[own_place] == kUndecided);
  if (open == 0) return;
  const int32_t* listed =
      lists.unit_at + slab.tile_buckets[own_place / kTileRows] / kLevels * lists.stride;
  while (open != 0) {
    int taken = -1;
    for (int first = 0; first < kWarp; first += Team::kSize) {
      if (first == Team::first_in_warp()) taken = __ffs(open) - 1;
      open &= open - 1;
    }
    const int place = own_place - threadIdx.x % kWarp + taken;
    const int64_t row = __shfl_sync(kWholeWarp, own_row, taken);
    uint2 entries = {};
    if (taken >= 0) {
      entries = reinterpret_cast<const uint2*>(
          slab.entries)[static_cast<int64_t>(place) * Team::kSize + Team::lane()];
    }
    Candidate best;  // Member i holds the team's i-th best.
    while (true) {
      if (BitsOf(entries.x) == 0) entries = {entries.y, 0};
      const unsigned pending = __ballot_sync(kWholeWarp, BitsOf(entries.x) != 0);
      if (pending == 0) break;
      const int giver = __ffs(pending & Team::members()) - 1;
      const int at = __shfl_sync(kWholeWarp, ListedAt(entries.x, Team::lane() / 2), giver);
      if (giver == threadIdx.x % kWarp) entries.x &= entries.x - 1;
      const Candidate found =
          giver < 0 ? Candidate()
                    : Measure(space, lists, slab.values + row * space.features, listed[at]);
      const Candidate ahead = {__shfl_up_sync(kWholeWarp, best.distance, 1),
                               __shfl_up_sync(kWholeWarp, best.unit, 1)};
      if (found < best) best = Team::lane() > 0 && found < ahead ? ahead : found;
    }
    if (taken >= 0 && Team::lane() < goal.k) Report(slab, goal, place, Team::lane(), best);
  }
}

__device__ Candidate BestOfWarp(Candidate best) {
  for (int step = kWarp / 2; step > 0; step /= 2) {
    const Candidate other = {__shfl_xor_sync(kWholeWarp, best.distance, step),
                             __shfl_xor_sync(kWholeWarp, best.unit, step)};
    if (other < best) best = other;
  }
  return best;
}

// The whole block finds the row's best unit among those that come after `last`.
__device__ Candidate Sweep(const Space& space, const UnitLists& lists, const float* row,
                           Candidate last) {
  __shared__ double distances[kWarp];
  __shared__ int units[kWarp];
  Candidate best;
  for (int unit = threadIdx.x / Team::kSize; unit < lists.units;
       unit += kSweepThreads / Team::kSize) {
    const Candidate found = Measure(space, lists, row, unit);
    if (last < found && found < best) best = found;
  }
  best = BestOfWarp(best);
  __syncthreads();
  if (threadIdx.x % kWarp == 0) {
    distances[threadIdx.x / kWarp] = best.distance;
    units[threadIdx.x / kWarp] = best.unit;
  }
  __syncthreads();
  return BestOfWarp({distances[threadIdx.x % kWarp], units[threadIdx.x % kWarp]});
}

__global__ void __launch_bounds__(kSweepThreads)
    SweepRows(Space space, UnitLists lists, Slab slab, Goal goal) {
  const bool all = goal.k > kMostFiltered;
  const int count = all ? slab.rows : slab.unfiltered[0];
  for (int i = blockIdx.x; i < count; i += gridDim.x) {
    const int place = all ? slab.sorting.places[i] : slab.unfiltered[1 + i];
    const float* row = slab.values + static_cast<int64_t>(slab.row_at[place]) * space.features;
    bool known = false;
    for (int j = threadIdx.x; j < space.features; j += kSweepThreads) known |= !isnan(row[j]);
    known = __syncthreads_or(known);
    Candidate last = {-1, 0};
    for (int rank = 0; rank < goal.k; ++rank) {
      last = known ? Sweep(space, lists, row, last) : Candidate{NAN, -1};
      if (threadIdx.x == 0) Report(slab, goal, place, rank, last);
    }
  }
}

__global__ void __launch_bounds__(kSweepThreads) SweepCenters(Space space, UnitLists lists) {
  const int unit = Sweep(space, lists, lists.centers + blockIdx.x * space.features, {-1, 0}).unit;
  if (threadIdx.x == 0) lists.references[blockIdx.x] = unit;
}

}  // namespace

cudaError_t FindReferences(const Space& space, const UnitLists& lists, cudaStream_t stream) {
  SOM_CUDA_LAUNCH(SweepCenters, space.groups, kSweepThreads, stream, space, lists);
  return cudaSuccess;
}

cudaError_t Settle(const Space& space, const UnitLists& lists, const Slab& slab, Goal goal,
                   cudaStream_t stream) {
  if (goal.k <= kMostFiltered) {
    SOM_CUDA_LAUNCH(SettleSurvivors, slab.places / kSettleThreads, kSettleThreads, stream, space,
                    lists, slab, goal);
  }
  SOM_CUDA_LAUNCH(SweepRows, std::min(kSweepBlocks, slab.rows), kSweepThreads, stream, space, lists,
                  slab, goal);
  return cudaSuccess;
}

}  // namespace som::cuda
