#pragma once

#include <string>
#include <vector>

#include "core/plot/axes.h"
#include "core/plot/subject.h"

namespace som::plot {

inline constexpr int64_t kMostPoints = 20'000;

// A map's prototypes, and some of its rows, in two or three coordinates.
struct Cloud {
  // Each of `columns` is a feature, or `pc1` to `pc8` for a principal component: of the rows if
  // they are shown, and otherwise of the prototypes. Empty: the features if there are two at most,
  // or else the first two components. One column is drawn against the unit's number.
  static absl::StatusOr<Cloud> Of(const Subject& subject, const std::vector<std::string>& columns,
                                  bool with_rows);

  std::vector<Axis> axes;
  std::vector<Coordinates> prototypes;
  std::vector<Coordinates> points;  // Of evenly spaced rows. A gap is filled from the row's winner.
  std::vector<Color> colors;        // One a point.
  Key key;
};

}  // namespace som::plot
