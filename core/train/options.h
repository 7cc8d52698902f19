#pragma once

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "core/base/enum_names.h"
#include "core/data/normalization.h"
#include "core/map/grid.h"
#include "core/map/neighborhood.h"
#include "core/search/device.h"
#include "core/search/measure.h"

namespace som {

enum class Init { kLinear, kRandom };
constexpr EnumNames<2> NamesOf(Init) { return {"linear", "random"}; }

// The radius, in grid steps, runs evenly from its start in the first epoch to its end in the last.
struct Phase {
  int64_t epochs = 1;
  double radius_start = 1;
  double radius_end = 1;

  bool operator==(const Phase&) const = default;
};

enum class TrainingLength { kShort, kNormal, kLong };
constexpr EnumNames<3> NamesOf(TrainingLength) { return {"short", "normal", "long"}; }

// The two default phases, with their default radii and these lengths. Either may be 0.
struct EpochCounts {
  int64_t rough = 0;
  int64_t fine = 0;
};

using Schedule = std::variant<TrainingLength, EpochCounts, std::vector<Phase>>;

// What is unset comes from the map or codebook that training starts from, or else is the default.
struct TrainOptions {
  std::optional<GridSize> size;                  // Default: from the rows and their spread.
  std::optional<Lattice> lattice;                // Default: hexa.
  std::optional<Shape> shape;                    // Default: sheet.
  std::optional<NeighborhoodKind> neighborhood;  // Default: gaussian.
  std::optional<NormalizeMethod> normalize;      // Default: var.
  std::optional<Init> init;                      // Default: linear.
  std::vector<double> mask;                      // A weight a feature. Default: all ones.
  Schedule schedule = TrainingLength::kNormal;
  uint64_t seed = 0;
  Device device = Device::kAuto;
};

}  // namespace som
