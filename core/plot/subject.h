#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/plot/coloring.h"
#include "core/plot/plot.h"
#include "core/plot/tiling.h"

namespace som::plot {

// A map, and what its panels share.
struct Subject {
  // `projector` and `context` must outlive the result. The rows are placed on the map if their
  // hits or classes are needed, or if `place_rows` is set.
  static absl::StatusOr<Subject> Of(const Projector& projector, const Context& context,
                                    Palette palette, bool place_rows);

  const Map& map;
  const Context& context;
  Palette palette;
  Palette cluster_palette;
  Tiling tiling;
  Matches matches;            // Of the context's rows, if they were placed.
  std::vector<int64_t> hits;  // One a unit, or empty if they are not known.
  UnitLabels labels;
  bool votes_are_hits = false;  // The labels' votes come from the rows that `hits` counts.
  Coloring classes;
  std::vector<Color> class_colors;  // For each of labels.classes.names.

  int32_t units() const { return map.grid.units(); }
  // The colour of a unit's class, paled for a background.
  Color Tint(int32_t unit) const;
  // Such as "11 × 6 hexagonal sheet · 4 columns · 150 rows".
  std::string Description() const;
};

}  // namespace som::plot
