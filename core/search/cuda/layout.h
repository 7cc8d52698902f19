#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/base/status.h"
#include "core/search/cuda/kernels.h"
#include "core/search/cuda/runtime.h"

// What a search keeps in device memory, and how it fits a budget.
namespace som::cuda {

struct Dimensions {
  int64_t rows = 0;
  int features = 0;
  int units = 0;
  int k = 1;  // The most matches a row that will be asked for.
  bool gaps = false;
  bool weighted = false;
  bool training = false;  // The rows are searched many times, so they are worth keeping.
};

struct Layout {
  int groups = 1;
  int64_t resident_rows = 0;  // The first rows stay on the device,
  int64_t resident_slab_rows = 0;
  int64_t streamed_slab_rows = 0;  // and the others pass through two slabs in turn.
};

// The values in a packed vector.
int DepthOf(const Dimensions& dimensions);

// The places for `rows` rows and the padding of their groups.
int PlacesFor(int64_t rows, int groups);

struct Arrays {
  UnitLists lists{};
  std::vector<Slab> resident;
  std::array<Slab, 2> streamed{};
};

Arrays TakeArrays(DeviceMemory& memory, const Dimensions& dimensions, const Layout& layout);

// Keeps the arrays within `budget` bytes.
absl::StatusOr<Layout> PlanLayout(const Dimensions& dimensions, int64_t budget);

}  // namespace som::cuda
