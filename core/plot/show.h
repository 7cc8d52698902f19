#pragma once

#include <string>
#include <vector>

#include "core/base/enum_names.h"
#include "core/base/status.h"

namespace som::plot {

// Those up to kProfiles are drawn on the map's cells.
enum class Kind {
  kUMatrix,
  kDistances,
  kComponents,
  kHits,
  kLabels,
  kFrequencies,
  kClusters,
  kTrajectory,
  kProfiles,
  kTraining,
  kGrid,
  kPrototypes,
  kMesh,
  kSurface
};
constexpr EnumNames<14> NamesOf(Kind) {
  return {"umatrix",    "distances", "components", "hits", "labels",     "frequencies", "clusters",
          "trajectory", "profiles",  "training",   "grid", "prototypes", "mesh",        "surface"};
}
constexpr bool IsOnCells(Kind kind) { return kind <= Kind::kProfiles; }

// In the order of drawing.
enum class Overlay { kBorders, kHits, kTrajectory, kLabels, kFrequencies };
constexpr EnumNames<5> NamesOf(Overlay) {
  return {"borders", "hits", "trajectory", "labels", "frequencies"};
}

// What one entry of PlotOptions::show asks for.
struct Show {
  Kind kind = Kind::kUMatrix;
  std::vector<Overlay> overlays;  // Rising, each once, with the one that the kind implies.
  std::vector<std::string> columns;

  bool Has(Overlay overlay) const;
};

// KIND[+OVERLAY...][:COLUMN,...]. The columns come last, since their names may hold `+` or `:`.
absl::StatusOr<Show> ParseShow(const std::string& text);

}  // namespace som::plot
