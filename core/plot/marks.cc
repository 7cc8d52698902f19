// The overlays that are shapes: borders, hits and trajectories.

#include <algorithm>
#include <numbers>

#include "absl/strings/str_cat.h"
#include "core/plot/overlays.h"

namespace som::plot {
namespace {

// In smaller cells, a marker has the colour of its commonest class alone.
constexpr double kLeastPitchForSlices = 6;
constexpr double kLeastFullMarker = 3;
constexpr int64_t kLongestTrajectory = 5'000;

// The hits that fill a cell. A few crowded units would otherwise shrink all the rest to dots.
int64_t FullHits(std::vector<int64_t> hits) {
  std::erase(hits, 0);
  if (hits.empty()) return 1;
  const auto high = hits.end() - 1 - std::ssize(hits) / 100;
  std::nth_element(hits.begin(), high, hits.end());
  return *high;
}

// Paints the classes after the first over `spot`, as slices of a pie.
void DrawSlices(const Stage& stage, int32_t unit, const Spot& spot) {
  const Subject& subject = stage.subject;
  const std::span<const int32_t> codes = subject.labels.classes.CodesOf(unit);
  const std::span<const int64_t> votes = subject.labels.VotesOf(unit);
  if (codes.empty() || votes[0] == subject.hits[unit]) return;
  const auto slice = [&](int64_t from, int64_t to, Color color) {
    std::vector<Point> fan = {spot.at};
    for (int i = 0; i <= 8; ++i) {
      const double angle = 2 * std::numbers::pi * std::lerp(from, to, i / 8.0) / subject.hits[unit];
      fan.push_back(spot.at + Point{std::sin(angle), -std::cos(angle)} * spot.width);
    }
    stage.canvas.Fill(fan, color);
  };
  stage.canvas.Within(Corners(subject.tiling.outline(), spot.at, spot.width + 0.3), [&] {
    int64_t done = votes[0];
    for (size_t i = 1; i < std::min<size_t>(codes.size(), kDistinctColors); done += votes[i++]) {
      slice(done, done + votes[i], subject.class_colors[codes[i]]);
    }
    if (done < subject.hits[unit]) slice(done, subject.hits[unit], kUnclassified);
  });
}

void DrawArrowhead(Canvas& canvas, Point tip, Point way, double size, Color color) {
  const Point along = way * (size / Length(way));
  const Point aside{-along.y * 0.42, along.x * 0.42};
  canvas.Fill(std::array{tip, tip - along + aside, tip - along - aside}, color);
}

// The winners of the last rows, without those that repeat the one before.
std::vector<int32_t> Visits(const Matches& matches) {
  std::vector<int32_t> visits;
  for (int64_t row = std::max<int64_t>(0, matches.rows() - kLongestTrajectory);
       row < matches.rows(); ++row) {
    const int32_t unit = matches(row, 0).unit;
    if (unit != kNoUnit && (visits.empty() || visits.back() != unit)) visits.push_back(unit);
  }
  return visits;
}

}  // namespace

std::vector<Segment> BorderSides(const Subject& subject, const Placement& place) {
  const Tiling& tiling = subject.tiling;
  const std::vector<int32_t>& clusters = subject.map.clusters;
  const double half_side =
      tiling.outline() == Outline::kHexagon ? std::numbers::inv_sqrt3 / 2 : 0.5;
  std::vector<Segment> sides;
  for (int32_t unit = 0; unit < subject.units(); ++unit) {
    for (const Link& link : tiling.LinksOf(unit)) {
      if (clusters[link.unit] == clusters[unit] || (link.unit < unit && !link.seam)) continue;
      const Point middle = tiling.Center(unit) + link.toward * 0.5;
      const Point aside = Point{-link.toward.y, link.toward.x} * half_side;
      sides.push_back({place(middle - aside), place(middle + aside)});
    }
  }
  return sides;
}

void DrawBorders(const Stage& stage) {
  const std::vector<Segment> sides = BorderSides(stage.subject, stage.place);
  const double width = std::clamp(0.07 * stage.place.pitch, 0.7, 1.6);
  if (stage.colored) stage.canvas.Stroke(sides, {kPaper, 2.2 * width});
  stage.canvas.Stroke(sides, {kInk, width});
}

std::string DrawHits(const Stage& stage) {
  const Subject& subject = stage.subject;
  const double pitch = stage.place.pitch;
  const bool by_class = subject.votes_are_hits && !subject.classes.empty();
  const int64_t full = FullHits(subject.hits);
  // On a very large map, markers that kept within their cells could not be seen.
  const double widest = std::max(kLeastFullMarker, pitch * (stage.colored                  ? 0.6
                                                            : pitch < kLeastPitchForSlices ? 1
                                                                                           : 0.9));
  std::vector<int32_t> units;
  std::vector<Spot> spots;
  std::vector<Spot> edges;
  for (int32_t unit = 0; unit < subject.units(); ++unit) {
    if (subject.hits[unit] == 0) continue;
    const int32_t code = subject.labels.ClassOf(unit);
    const Color color = !by_class          ? (stage.colored ? kInk : Accent(subject.palette))
                        : code == kNoClass ? kUnclassified
                                           : subject.class_colors[code];
    const double width = widest * std::sqrt(std::min(1.0, 1.0 * subject.hits[unit] / full));
    units.push_back(unit);
    spots.push_back({stage.At(unit), width, color});
    edges.push_back({stage.At(unit), width + std::min(1.6, 0.15 * pitch), kPaper});
  }
  if (stage.colored) stage.canvas.Spots(subject.tiling.outline(), edges);
  stage.canvas.Spots(subject.tiling.outline(), spots);
  if (by_class && pitch >= kLeastPitchForSlices) {
    for (size_t i = 0; i < spots.size(); ++i) DrawSlices(stage, units[i], spots[i]);
  }
  return absl::StrCat("Largest marker: ", Counted(full, "row"),
                      full < std::ranges::max(subject.hits) ? " or more" : "");
}

std::string DrawTrajectory(const Stage& stage) {
  const Tiling& tiling = stage.subject.tiling;
  Canvas& canvas = stage.canvas;
  const std::vector<int32_t> visits = Visits(stage.subject.matches);
  if (visits.empty()) return "No row has a known value";
  const double width = std::clamp(14 / std::sqrt(1.0 * visits.size()), 0.4, 1.5);
  const double marker = std::clamp(0.3 * stage.place.pitch, 5.0, 9.0);

  // A step across a seam leaves on one side and comes in on the other.
  std::vector<std::vector<Segment>> steps;
  for (size_t i = 1; i < visits.size(); ++i) {
    const Point from = stage.At(visits[i - 1]);
    const Point to = stage.At(visits[i]);
    const Point way = tiling.Way(visits[i - 1], visits[i]) * stage.place.pitch;
    steps.push_back({{to - way, to}});
    if (Length(from + way - to) > 1e-6) steps.back().push_back({from, from + way});
  }
  const Point corner = stage.place({});
  const Size extent = tiling.extent();
  canvas.Within(Corners({corner.x, corner.y, extent.width * stage.place.pitch,
                         extent.height * stage.place.pitch}),
                [&] {
                  if (stage.colored) {
                    for (const std::vector<Segment>& step : steps)
                      canvas.Stroke(step, {kPaper, 2.2 * width});
                  }
                  const bool grey = stage.subject.palette == Palette::kGrey;
                  for (size_t i = 0; i < steps.size(); ++i) {
                    const Color color =
                        Mix(grey ? kUnclassified : Color{0xf5a54a}, grey ? kInk : Color{0x8c1728},
                            (i + 1.0) / steps.size());
                    canvas.Stroke(steps[i], {color, width});
                    const Point way = steps[i][0].to - steps[i][0].from;
                    if (width >= 1 && Length(way) > 10) {
                      DrawArrowhead(canvas, steps[i][0].to - way * 0.35, way, 4.5 * width, color);
                    }
                  }
                });
  canvas.Disc({stage.At(visits.back()), marker, kInk}, 1);
  canvas.Disc({stage.At(visits.front()), marker, kInk}, 1);
  canvas.Disc({stage.At(visits.front()), 0.6 * marker, kPaper});
  const bool cut = stage.subject.matches.rows() > kLongestTrajectory;
  return absl::StrCat("From ○ to ●, pale to dark",
                      cut ? "; the last " + Counted(kLongestTrajectory, "row") : "");
}

}  // namespace som::plot
