#pragma once

#include <cstdint>
#include <span>

#include "core/base/enum_names.h"
#include "core/map/grid.h"

namespace som {

enum class MapScale { kSmall, kNormal, kBig };
constexpr EnumNames<3> NamesOf(MapScale) { return {"small", "normal", "big"}; }

// The SOM Toolbox's number of units: about 5 * sqrt(rows), or a quarter or four times that.
int64_t ToolboxUnits(int64_t rows, MapScale scale);

// The same, but a normal map stops at about 10,000 units.
int64_t DefaultUnits(int64_t rows, MapScale scale);

// About `units` units, with sides in the ratio of the data's spread along its first two principal
// axes. `variances` has one entry for data of one column, which gets a chain.
GridSize SidesFor(int64_t units, std::span<const double> variances, Lattice lattice, Shape shape);

}  // namespace som
