// Each unit's prototype as a small chart.

#include <algorithm>
#include <numeric>

#include "absl/strings/str_cat.h"
#include "core/plot/overlays.h"
#include "core/plot/planes.h"

namespace som::plot {
namespace {

constexpr double kLeastPitch = 20;
constexpr size_t kMostLinePoints = 200;

// The units that get a profile, and the side of the square of units that each stands for.
std::pair<std::vector<int32_t>, int> Thinned(const Stage& stage) {
  const Subject& subject = stage.subject;
  const int stride = std::ceil(kLeastPitch / stage.place.pitch - 1e-6);
  std::vector<int32_t> units;
  if (stride <= 1) {
    units.resize(subject.units());
    std::iota(units.begin(), units.end(), 0);
    return {units, 1};
  }
  // In each square, the unit nearest its centre.
  const Size extent = subject.tiling.extent();
  MatrixOf<int32_t> nearest(std::max(1.0, extent.height / stride),
                            std::max(1.0, extent.width / stride), -1);
  const Size square{extent.width / nearest.cols(), extent.height / nearest.rows()};
  for (int32_t unit = 0; unit < subject.units(); ++unit) {
    const Point at = subject.tiling.Center(unit);
    const Point place{std::floor(at.x / square.width), std::floor(at.y / square.height)};
    const Point center{(place.x + 0.5) * square.width, (place.y + 0.5) * square.height};
    const auto away = [&](int32_t which) { return Length(subject.tiling.Center(which) - center); };
    int32_t& best = nearest(place.y, place.x);
    if (best < 0 || away(unit) < away(best) - 1e-9) best = unit;
  }
  std::ranges::copy_if(nearest.values(), std::back_inserter(units),
                       [](int32_t unit) { return unit >= 0; });
  return {units, stride};
}

void DrawBars(const Stage& stage, int32_t unit, const Box& box, std::span<const int64_t> features,
              std::span<const Scale> scales) {
  const double width = box.width / features.size();
  for (size_t i = 0; i < features.size(); ++i) {
    const double share = scales[i].ShareOf(stage.subject.map.codebook(unit, features[i]));
    const double height = box.height * (0.05 + 0.95 * share);
    stage.canvas.Fill(
        Box{box.left + (i + 0.06) * width, box.bottom() - height, 0.88 * width, height},
        CategoryColor(stage.subject.palette, i, features.size()));
  }
}

void DrawLine(const Stage& stage, int32_t unit, const Box& box, std::span<const int64_t> features,
              const Scale& scale) {
  const size_t count = std::min(features.size(), kMostLinePoints);
  std::vector<Point> line(count);
  for (size_t i = 0; i < count; ++i) {
    const size_t begin = i * features.size() / count;
    const size_t end = (i + 1) * features.size() / count;
    double mean = 0;
    for (size_t j = begin; j < end; ++j) {
      mean += 1.0 * stage.subject.map.codebook(unit, features[j]) / (end - begin);
    }
    line[i] = {box.left + box.width * i / (count - 1),
               box.bottom() - box.height * scale.ShareOf(mean)};
  }
  stage.canvas.Stroke(line, {Accent(stage.subject.palette), count > 60 ? 0.45 : 0.75});
}

}  // namespace

std::string DrawProfiles(const Stage& stage, std::span<const int64_t> features) {
  const Map& map = stage.subject.map;
  std::vector<Scale> scales;
  Scale shared;
  bool raw = true;
  for (const int64_t feature : features) {
    const Scale& scale = scales.emplace_back(FeatureScale(map, feature));
    shared.Include(scale.least);
    shared.Include(scale.most);
    raw = raw && Denormalize(scale.normalization, scale.most) == scale.most;
  }
  const bool bars = features.size() <= kMostBars;
  const auto [units, stride] = Thinned(stage);
  const double side = stride * stage.place.pitch;
  for (const int32_t unit : units) {
    const Box box = BoxAround(stage.At(unit), {(bars ? 0.68 : 0.8) * side, 0.6 * side});
    bars ? DrawBars(stage, unit, box, features, scales)
         : DrawLine(stage, unit, box, features, shared);
  }
  return absl::StrCat(
      bars ? "Each bar spans its column's range"
           : absl::StrCat(Counted(features.size(), "column"), raw ? ", " : ", normalised, ",
                          "from ", shared.Spell(shared.least), " to ", shared.Spell(shared.most)),
      stride > 1
          ? absl::StrCat("; ", Grouped(units.size()), " of ", Counted(map.grid.units(), "unit"))
          : "");
}

Key ProfileKey(const Subject& subject, std::span<const int64_t> features) {
  Key key{.title = "Bars"};
  if (features.size() > kMostBars) return key;
  for (size_t i = 0; i < features.size(); ++i) {
    const Scale scale = FeatureScale(subject.map, features[i]);
    key.entries.push_back(
        {absl::StrCat(Shortened(FeatureName(subject.map, features[i]), kSmallFont, 110), " (",
                      scale.Spell(scale.least), " to ", scale.Spell(scale.most), ")"),
         CategoryColor(subject.palette, i, features.size())});
  }
  return key;
}

}  // namespace som::plot
