#include "core/plot/color.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

namespace som::plot {
namespace {

// Every 15th colour of viridis, by Stéfan van der Walt and Nathaniel Smith (CC0).
constexpr std::array<uint32_t, 18> kViridis = {
    0x440154, 0x481769, 0x472a7a, 0x433d84, 0x3d4e8a, 0x355e8d, 0x2e6d8e, 0x297b8e, 0x23898e,
    0x1f978b, 0x21a585, 0x2eb37c, 0x46c06f, 0x65cb5e, 0x89d548, 0xb0dd2f, 0xd8e219, 0xfde725};
// It starts short of white, so that the map's edge shows on paper.
constexpr std::array<uint32_t, 2> kGrey = {0xf5f5f5, 0x111111};
constexpr std::array<uint32_t, 7> kDiverging = {0x1b4586, 0x4585bd, 0xa3c6e0, 0xf4f2ef,
                                                0xf0b596, 0xd1614b, 0x8c1728};

// The first six are Okabe and Ito's, which stay apart for colour-blind readers.
constexpr std::array<uint32_t, kDistinctColors> kCategories = {
    0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0x56b4e9, 0xd55e00, 0x6a3d9a,
    0xc9c12e, 0x8a5a3c, 0x1b3a5c, 0xa3d68a, 0xb0203f, 0xb8a6e3, 0x4d7a22,
    0xffb59e, 0x20c4c0, 0xe83e9c, 0x7d7460, 0xf5d77a, 0x5c64e8};

using Ramp = std::array<Color, kLevels>;

Ramp RampThrough(std::span<const uint32_t> stops) {
  Ramp ramp;
  for (int level = 0; level < kLevels; ++level) {
    const double place = level * (stops.size() - 1.0) / (kLevels - 1);
    const size_t below = std::min<size_t>(place, stops.size() - 2);
    ramp[level] = Mix({stops[below]}, {stops[below + 1]}, place - below);
  }
  return ramp;
}

}  // namespace

Color Mix(Color from, Color to, double share) {
  Color mixed;
  for (int i = 0; i < 3; ++i) {
    mixed.rgb =
        mixed.rgb << 8 | std::lround(255 * std::lerp(from.Channel(i), to.Channel(i), share));
  }
  return mixed;
}

int LevelOf(double share) {
  return share > 0 ? static_cast<int>(std::min(share * kLevels, kLevels - 1.0)) : 0;
}

Color ColorOfLevel(Palette palette, int level) {
  static const std::array ramps = {RampThrough(kViridis), RampThrough(kGrey),
                                   RampThrough(kDiverging)};
  return ramps[static_cast<size_t>(palette)][level];
}

Color CategoryColor(Palette palette, int64_t index, int64_t count) {
  if (palette != Palette::kGrey) return {kCategories[index % kDistinctColors]};
  return ColorAt(palette, 0.95 - 0.75 * index / std::max<int64_t>(1, count - 1));
}

Color InkOn(Color ground) {
  const double luma = 0.3 * ground.Channel(0) + 0.59 * ground.Channel(1) + 0.11 * ground.Channel(2);
  return luma < 0.48 ? kPaper : kInk;
}

Color Accent(Palette palette) { return palette == Palette::kGrey ? kInk : Color{0x355e8d}; }

}  // namespace som::plot
