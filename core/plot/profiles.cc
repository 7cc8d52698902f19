// Each unit's prototype as a small chart.

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "core/analysis/shown_values.h"
#include "core/plot/overlays.h"
#include "core/plot/planes.h"

namespace som::plot {
namespace {

constexpr double kLeastPitch = 20;
constexpr size_t kMostLinePoints = 200;

struct Profile {
  int32_t unit = -1;
  Point at;  // In steps.
};

// One for each unit, or for each square of `stride` steps, of the unit nearest its centre.
std::vector<Profile> Thinned(const Tiling& tiling, int stride) {
  const Size extent = tiling.extent();
  const int64_t across = std::max(1.0, extent.width / stride);
  const int64_t down = std::max(1.0, extent.height / stride);
  std::vector<Profile> profiles(stride == 1 ? tiling.centers().size() : across * down);
  for (int32_t unit = 0; unit < std::ssize(tiling.centers()); ++unit) {
    const Point at = tiling.Center(unit);
    const auto col = static_cast<int64_t>(at.x / extent.width * across);
    const auto row = static_cast<int64_t>(at.y / extent.height * down);
    const Point center = stride == 1 ? at
                                     : Point{(col + 0.5) * extent.width / across,
                                             (row + 0.5) * extent.height / down};
    Profile& best = profiles[stride == 1 ? unit : row * across + col];
    if (best.unit < 0 || Length(at - center) < Length(tiling.Center(best.unit) - center))
      best = {unit, center};
  }
  std::erase_if(profiles, [](const Profile& profile) { return profile.unit < 0; });
  return profiles;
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
  const int stride = std::ceil(kLeastPitch / stage.place.pitch);
  const std::vector<Profile> profiles = Thinned(stage.subject.tiling, stride);
  const double side = stride * stage.place.pitch;
  for (const auto& [unit, at] : profiles) {
    const Box box = BoxAround(stage.place(at), {(bars ? 0.68 : 0.8) * side, 0.6 * side});
    bars ? DrawBars(stage, unit, box, features, scales)
         : DrawLine(stage, unit, box, features, shared);
  }
  return absl::StrCat(
      bars ? "A scale for each bar"
           : absl::StrCat(Counted(features.size(), "column"),
                          HoldsDirections(map) ? ", direction, "
                          : raw                ? ", "
                                               : ", normalised, ",
                          "from ", shared.Spell(shared.least), " to ", shared.Spell(shared.most)),
      stride > 1
          ? absl::StrCat("; ", Grouped(profiles.size()), " of ", Counted(map.grid.units(), "unit"))
          : "");
}

Key ProfileKey(const Subject& subject, std::span<const int64_t> features) {
  Key key{.title = HoldsDirections(subject.map) ? "Bars (direction)" : "Bars"};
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
