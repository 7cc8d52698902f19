#pragma once

#include "core/search/cuda/kernels.h"
#include "core/search/cuda/team.cuh"

namespace som::cuda {

// Tensor cores spread a row's products over a quad of threads. Of each block of listed units a
// thread gets kShare: two neighbours out of every eight.
inline constexpr int kQuad = 4;
inline constexpr int kBlockUnits = 64;
inline constexpr int kShare = kBlockUnits / kQuad;

// An entry is a block's number, above one bit for each unit of a thread's share.
__device__ inline int ListedAt(uint32_t entry, int thread_in_quad) {
  const int bit = __ffs(entry) - 1;
  return (entry >> kShare) * kBlockUnits + bit / 2 * 8 + thread_in_quad * 2 + bit % 2;
}

__device__ inline uint32_t BitsOf(uint32_t entry) { return entry & ((1U << kShare) - 1); }

// A thread's four best entries for one row, and the least lower bound in each.
struct Shortlist {
  float4 lowers;
  uint4 entries;
};

// The k-th least of a quad's values.
__device__ inline float KthOfQuad(float value, int k) {
  const float other = __shfl_xor_sync(kWholeWarp, value, 1);
  const float low = fminf(value, other);
  const float far_low = __shfl_xor_sync(kWholeWarp, low, 2);
  if (k == 1) return fminf(low, far_low);
  const float high = fmaxf(value, other);
  const float far_high = __shfl_xor_sync(kWholeWarp, high, 2);
  if (k == 4) return fmaxf(high, far_high);
  const float a = fmaxf(low, far_low);
  const float b = fminf(high, far_high);
  return k == 2 ? fminf(a, b) : fmaxf(a, b);
}

// One thread's part in finding the units that a row's bounds cannot rule out. The whole warp calls
// each function together.
class Survivors {
 public:
  __device__ void Start(const Space& space, RowTerms row, GroupTerms group, Shortlist& list) {
    bound_ = RowBound(row, group, space.depth);
    slack_ = Slack(space.features, row.length, group.offset);
    list.lowers = {INFINITY, INFINITY, INFINITY, INFINITY};
    list.entries = {};
  }

  __device__ void Offer(const float (&products)[kShare], const UnitTerms (&units)[kShare],
                        int block, int k, Shortlist& list) {
    float lowers[kShare];
    float least = INFINITY;
#pragma unroll
    for (int i = 0; i < kShare; ++i) {
      lowers[i] = bound_.Lower(products[i], units[i]);
      least = fminf(least, lowers[i]);
    }
    if (!__any_sync(kWholeWarp, least <= cutoff_)) return;

#pragma unroll
    for (int i = 0; i < kShare; ++i) upper_ = fminf(upper_, bound_.Upper(lowers[i], units[i]));
    cutoff_ = Cutoff(KthOfQuad(upper_, k), slack_);
    if (!(least <= cutoff_)) return;
    // The sign of cutoff - lower is set for a unit that is ruled out.
    uint32_t ruled_out = 0;
#pragma unroll
    for (int i = kShare - 1; i >= 0; --i) {
      ruled_out = __funnelshift_l(__float_as_uint(cutoff_ - lowers[i]), ruled_out, 1);
    }
    Keep(least, static_cast<uint32_t>(block) << kShare | BitsOf(~ruled_out), list);
  }

  // `listed` is the group's list of units.
  __device__ void Finish(const Shortlist& list, const int32_t* listed, const Slab& slab, int place,
                         Goal goal) const {
    const auto live = [&](float lower, uint32_t entry) { return lower <= cutoff_ ? entry : 0; };
    const uint4 entries = {live(list.lowers.x, list.entries.x), live(list.lowers.y, list.entries.y),
                           live(list.lowers.z, list.entries.z),
                           live(list.lowers.w, list.entries.w)};
    constexpr int kGaveUp = 1 << 10;
    const int own = __popc(BitsOf(entries.x) | entries.y << kShare) +
                    __popc(BitsOf(entries.z) | entries.w << kShare);
    int count = own + (dropped_ <= cutoff_ || cutoff_ >= kHighestCutoff ? kGaveUp : 0);
    count += __shfl_xor_sync(kWholeWarp, count, 1);
    count += __shfl_xor_sync(kWholeWarp, count, 2);

    const int thread = threadIdx.x % kQuad;
    if (bound_.length == 0) return;  // Padding.
    if (count >= kGaveUp) {
      if (thread != 0) return;
      slab.unfiltered[1 + atomicAdd(slab.unfiltered, 1)] = place;
      slab.winners[place] = -1;
    } else if (count == 1 && !goal.matches) {
      if (own == 0) return;
      slab.winners[place] = listed[ListedAt(entries.x | entries.y | entries.z | entries.w, thread)];
    } else {
      reinterpret_cast<uint4*>(slab.entries)[static_cast<int64_t>(place) * kQuad + thread] =
          entries;
      if (thread == 0) slab.winners[place] = kUndecided;
    }
  }

 private:
  // Replaces the worst entry, unless the new one is worse still.
  __device__ void Keep(float lower, uint32_t entry, Shortlist& list) {
    const float4 kept = list.lowers;
    const float worst = fmaxf(fmaxf(kept.x, kept.y), fmaxf(kept.z, kept.w));
    dropped_ = fminf(dropped_, fmaxf(worst, lower));
    if (lower >= worst) return;
    const int slot = kept.x == worst ? 0 : kept.y == worst ? 1 : kept.z == worst ? 2 : 3;
    (&list.lowers.x)[slot] = lower;
    (&list.entries.x)[slot] = entry;
  }

  RowBound bound_;
  float slack_;
  float upper_ = INFINITY;    // The least of this thread's units.
  float dropped_ = INFINITY;  // The least lower bound for which the shortlist had no room.
  float cutoff_ = kHighestCutoff;
};

}  // namespace som::cuda
