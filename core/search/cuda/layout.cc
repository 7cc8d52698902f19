#include "core/search/cuda/layout.h"

#include <algorithm>

#include "core/base/parallel.h"

namespace som::cuda {
namespace {

Sorting TakeSorting(DeviceMemory& memory, int groups, int64_t items) {
  Sorting sorting{};
  memory.Take(sorting.starts, groups * kLevels);
  memory.Take(sorting.buckets, items);
  memory.Take(sorting.places, items);
  return sorting;
}

UnitLists TakeLists(DeviceMemory& memory, const Dimensions& dimensions, int groups) {
  UnitLists lists{dimensions.units, static_cast<int>(RoundUp(dimensions.units, kChunkUnits))};
  const int64_t features = dimensions.features;
  const int64_t places = int64_t{groups} * lists.stride;
  memory.Take(lists.codebook, lists.units * features);
  memory.Take(lists.centers, groups * features);
  memory.Take(lists.references, groups);
  memory.Take(lists.groups, groups);
  memory.Take(lists.unsorted_terms, places);
  lists.sorting = TakeSorting(memory, groups, places);
  memory.Take(lists.unit_at, places);
  memory.Take(lists.packed, places * DepthOf(dimensions) / 2);
  memory.Take(lists.terms, places);
  return lists;
}

Slab TakeSlab(DeviceMemory& memory, const Dimensions& dimensions, int groups, int64_t rows) {
  Slab slab{0, static_cast<int>(rows), PlacesFor(rows, groups)};
  const int64_t places = slab.places;
  memory.Take(slab.values, rows * dimensions.features);
  memory.Take(slab.weights, dimensions.weighted ? rows : 0);
  memory.Take(slab.lengths, rows);
  slab.sorting = TakeSorting(memory, groups, rows);
  memory.Take(slab.matches, rows * dimensions.k);
  memory.Take(slab.row_at, places);
  memory.Take(slab.packed, places * DepthOf(dimensions) / 2);
  memory.Take(slab.terms, places);
  memory.Take(slab.entries, places * kEntries);
  memory.Take(slab.winners, places);
  memory.Take(slab.last_winners, dimensions.training ? places : 0);
  memory.Take(slab.tile_buckets, places / kTileRows);
  memory.Take(slab.unfiltered, 1 + rows);
  return slab;
}

int64_t ListBytes(const Dimensions& dimensions, int groups) {
  DeviceMemory memory(/*only_count=*/true);
  TakeLists(memory, dimensions, groups);
  return memory.bytes();
}

int64_t SlabBytes(const Dimensions& dimensions, int groups, int64_t rows) {
  if (rows == 0) return 0;
  DeviceMemory memory(/*only_count=*/true);
  TakeSlab(memory, dimensions, groups, rows);
  return memory.bytes();
}

// The largest count from 0 to `most` that fits.
int64_t LargestThat(int64_t most, absl::FunctionRef<bool(int64_t)> fits) {
  int64_t least = 0;
  while (least < most) {
    const int64_t middle = most - (most - least) / 2;
    if (fits(middle)) {
      least = middle;
    } else {
      most = middle - 1;
    }
  }
  return least;
}

}  // namespace

int DepthOf(const Dimensions& dimensions) {
  const int used = dimensions.features * (dimensions.gaps ? 2 : 1);
  return used <= 32 ? 32 : RoundUp(used, 64);
}

int PlacesFor(int64_t rows, int groups) {
  return (CeilDiv(rows, kTileRows) + groups - 1) * kTileRows;
}

Arrays TakeArrays(DeviceMemory& memory, const Dimensions& dimensions, const Layout& layout) {
  Arrays arrays{TakeLists(memory, dimensions, layout.groups)};
  for (int64_t first = 0; first < layout.resident_rows; first += layout.resident_slab_rows) {
    const int64_t rows = std::min(layout.resident_slab_rows, layout.resident_rows - first);
    arrays.resident.push_back(TakeSlab(memory, dimensions, layout.groups, rows));
    arrays.resident.back().first_row = first;
  }
  if (layout.streamed_slab_rows == 0) return arrays;
  for (Slab& slab : arrays.streamed) {
    slab = TakeSlab(memory, dimensions, layout.groups, layout.streamed_slab_rows);
  }
  return arrays;
}

absl::StatusOr<Layout> PlanLayout(const Dimensions& dimensions, int64_t budget) {
  // Each group costs a list of all units for each codebook, which only many rows pay back.
  constexpr int64_t kRowsPerGroup = 4096;
  const int64_t wanted = std::min<int64_t>(kMostGroups, dimensions.rows / kRowsPerGroup);
  Layout layout;
  layout.groups = std::max<int64_t>(
      1, LargestThat(wanted, [&](int64_t groups) {
        return ListBytes(dimensions, groups) + 2 * SlabBytes(dimensions, groups, 1) <= budget / 4;
      }));
  int64_t room = budget - ListBytes(dimensions, layout.groups);

  // A slab's search is kept short, because a job can only be cancelled between two of them.
  const int64_t row_bytes = dimensions.features * sizeof(float);
  const int64_t products = int64_t{dimensions.units} * DepthOf(dimensions);
  const int64_t most = layout.resident_slab_rows =
      std::min({int64_t{1} << 24, (int64_t{1} << 32) / row_bytes, (int64_t{1} << 43) / products});
  const auto bytes_of = [&](int64_t rows) { return SlabBytes(dimensions, layout.groups, rows); };
  const auto stay = [&](int64_t rows) {
    return rows / most * bytes_of(most) + bytes_of(rows % most) <= room;
  };
  if (dimensions.training && stay(dimensions.rows)) {
    layout.resident_rows = dimensions.rows;
    return layout;
  }

  constexpr int64_t kStreamedBytes = 128 << 20;
  layout.streamed_slab_rows =
      LargestThat(std::min({dimensions.rows, most, int64_t{1} << 20, kStreamedBytes / row_bytes}),
                  [&](int64_t rows) { return 2 * bytes_of(rows) <= room; });
  if (layout.streamed_slab_rows < std::min<int64_t>(dimensions.rows, 16)) {
    return absl::ResourceExhaustedError(absl::StrFormat(
        "a map of %d units and %d features does not fit the GPU memory that is free or that "
        "SOM_GPU_MEMORY_MIB allows; use a smaller map or --device cpu",
        dimensions.units, dimensions.features));
  }
  room -= 2 * bytes_of(layout.streamed_slab_rows);
  if (dimensions.training) layout.resident_rows = LargestThat(dimensions.rows, stay);
  return layout;
}

}  // namespace som::cuda
