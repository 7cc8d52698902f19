#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

#include "core/search/cuda/bound.h"
#include "core/search/cuda/limits.h"

// The steps of a search on the GPU. Each queues its work on a stream and returns. All pointers are
// to device memory.
namespace som::cuda {

// Rows are filtered in tiles of one group, and units in chunks; both are padded to these sizes.
inline constexpr int kTileRows = 256;
inline constexpr int kChunkUnits = 128;

// A row's survivors are kept as this many entries: a block of 64 listed units, and 16 bits.
inline constexpr int kEntries = 16;

// In place of a winner. kNoUnit is -1.
inline constexpr int32_t kUndecided = -2;

// Laid out as som::Match.
struct alignas(16) DeviceMatch {
  int64_t unit;
  double distance;
};

// A counting sort by bucket, which is group * kLevels + level.
struct Sorting {
  int32_t* starts;   // For each bucket: its first place.
  int32_t* buckets;  // For each item.
  int32_t* places;   // For each item: its place once sorted.
};

// Consecutive rows on the device. What is sorted has a place for each row, and padding.
struct Slab {
  int64_t first_row;
  int rows;
  int places;  // A multiple of kTileRows.

  // By row.
  float* values;
  double* weights;  // Null: all ones.
  float* lengths;
  Sorting sorting;
  DeviceMatch* matches;

  // By place.
  int32_t* row_at;  // -1 for padding.
  __half2* packed;
  RowTerms* terms;
  uint32_t* entries;
  int32_t* winners;
  int32_t* last_winners;  // Only for training.

  int32_t* tile_buckets;  // For each tile the highest bucket in it, or -1.
  int32_t* unfiltered;    // A count, then the places of rows that the filter gave up on.
};

// A codebook, and for each group a list of its units, sorted by level.
struct UnitLists {
  int units;
  int stride;  // The places in a list, a multiple of kChunkUnits.
  float* codebook;

  float* centers;  // The groups' centres, as rows.
  int32_t* references;
  GroupTerms* groups;
  UnitTerms* unsorted_terms;
  Sorting sorting;

  // By place.
  int32_t* unit_at;
  __half2* packed;
  UnitTerms* terms;
};

// What a search is to leave in its slab.
struct Goal {
  int k;
  bool matches;  // False: only `winners`, and k is 1.
};

// Groups, sorts and packs the slab's `values`.
cudaError_t PackRows(const Space& space, const UnitLists& lists, const Slab& slab,
                     cudaStream_t stream);

// Sets `references` from `codebook`.
cudaError_t FindReferences(const Space& space, const UnitLists& lists, cudaStream_t stream);

// Fills the lists from `codebook` and `references`.
cudaError_t PackUnits(const Space& space, const UnitLists& lists, cudaStream_t stream);

// Gives each row its winner, or its survivors, or a place in `unfiltered`.
cudaError_t Filter(const Space& space, const UnitLists& lists, const Slab& slab, Goal goal,
                   cudaStream_t stream);

// Settles by exact distances what the filter left open, or all rows if k is above kMostFiltered.
cudaError_t Settle(const Space& space, const UnitLists& lists, const Slab& slab, Goal goal,
                   cudaStream_t stream);

}  // namespace som::cuda
