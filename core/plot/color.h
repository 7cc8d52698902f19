#pragma once

#include <cstdint>

#include "core/plot/plot.h"

namespace som::plot {

struct Color {
  uint32_t rgb = 0;  // 0xRRGGBB.

  // Red, green or blue, from 0 to 1.
  double Channel(int index) const { return (rgb >> (16 - 8 * index) & 0xff) / 255.0; }
  bool operator==(const Color&) const = default;
};

inline constexpr Color kPaper{0xffffff};
inline constexpr Color kInk{0x1f2328};
inline constexpr Color kSoftInk{0x59636e};
inline constexpr Color kRule{0xd5d9de};
inline constexpr Color kBlank{0xf1f2f4};         // A cell with nothing to show.
inline constexpr Color kUnclassified{0x9aa0a6};  // Rows of no class, or of a rare one.

// From `from` at share 0 to `to` at 1.
Color Mix(Color from, Color to, double share);

// The palette in 256 steps, for a share from 0 to 1.
inline constexpr int kLevels = 256;
int LevelOf(double share);
Color ColorOfLevel(Palette palette, int level);
inline Color ColorAt(Palette palette, double share) {
  return ColorOfLevel(palette, LevelOf(share));
}

// For one of `count` categories. Past kDistinctColors they repeat.
inline constexpr int kDistinctColors = 20;
Color CategoryColor(Palette palette, int64_t index, int64_t count);

// Ink or paper, whichever reads better on `ground`.
Color InkOn(Color ground);

// Of a line or a mark that is alone in its panel.
Color Accent(Palette palette);

}  // namespace som::plot
