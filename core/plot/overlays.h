#pragma once

#include <span>
#include <string>

#include "core/plot/canvas.h"
#include "core/plot/subject.h"

// What is drawn on top of a map's cells. Those that return a text return their caption.
namespace som::plot {

struct Stage {
  Canvas& canvas;
  const Subject& subject;
  Placement place;
  bool colored = false;        // The cells have strong colours, so marks need a white edge.
  std::vector<Color> grounds;  // Each unit's colour, once its cell is filled with a single one.

  Point At(int32_t unit) const { return place(subject.tiling.Center(unit)); }
};

// The sides between cells of different clusters.
std::vector<Segment> BorderSides(const Subject& subject, const Placement& place);
void DrawBorders(const Stage& stage);
std::string DrawHits(const Stage& stage);
std::string DrawTrajectory(const Stage& stage);

// In each cell where they fit, and otherwise once for each region.
std::string DrawLabels(const Stage& stage, bool with_votes);
// The pitch at which they fit each cell.
double PitchForLabels(const Subject& subject, bool with_votes);

// Names connected regions of units with the same code, largest first, as far as there is room.
// Codes are into `names`, or negative for none.
void NameRegions(const Stage& stage, std::span<const int32_t> codes,
                 std::span<const std::string> names);

// Bars for a few features, and a line for more.
inline constexpr size_t kMostBars = 10;
std::string DrawProfiles(const Stage& stage, std::span<const int64_t> features);
Key ProfileKey(const Subject& subject, std::span<const int64_t> features);

}  // namespace som::plot
