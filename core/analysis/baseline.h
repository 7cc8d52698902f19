#pragma once

#include <cstdint>
#include <span>

#include "core/base/status.h"
#include "core/map/map.h"
#include "core/search/match.h"

// What a map remembers of its training rows, for telling later ones from them.
namespace som {

// Sets the map's distance_quantiles and outlying_units from the training rows' `matches` and the
// units' `hits`. It reads a sample of the rows, so its time does not grow with their number.
absl::Status RecordBaseline(const Matches& matches, std::span<const int64_t> hits, Map& map);

// Interpolates between evenly spaced values, which rise. `level` is from 0 to 1.
double QuantileOf(std::span<const double> sorted, double level);

}  // namespace som
