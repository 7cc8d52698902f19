#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <vector>

#include "core/data/normalization.h"

namespace som::plot {

// The range of an axis or a colour bar. Values are placed evenly as the map sees them, and ticks
// are named in original units, so a column that was trained on its logarithm is drawn on it too.
struct Scale {
  double least = std::numeric_limits<double>::infinity();
  double most = -std::numeric_limits<double>::infinity();
  Normalization normalization;
  bool whole = false;    // Ticks are at whole numbers.
  bool clipped = false;  // Some values lie beyond `most`.

  // Passes over NaN.
  void Include(double value) {
    least = std::min(least, value);
    most = std::max(most, value);
  }
  // From 0 to 1. The middle, if there is only one value.
  double ShareOf(double value) const {
    return most > least ? (value - least) / (most - least) : 0.5;
  }
  // With `share` of its range more at each end.
  Scale Padded(double share) const;
  // A value in original units, with the digits that the range calls for.
  std::string Spell(double value) const;
};

struct Tick {
  double share = 0;
  std::string text;
};

// Round values, in rising order, whose labels do not collide along `length` points. The labels of
// an `upright` scale are stacked, and the others stand side by side.
std::vector<Tick> TicksOf(const Scale& scale, double length, bool upright = false);

// `value` to the nearest `resolution`, in few characters.
std::string SpellNumber(double value, double resolution);

}  // namespace som::plot
