#include "core/plot/spots.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "core/base/parallel.h"

namespace som::plot {
namespace {

// A pixel is the mean of kFine x kFine samples.
constexpr int64_t kFine = 4;
// Rows of pixels that are sampled at a time.
constexpr int64_t kStrip = 16;

double HalfHeight(Outline outline, double width) {
  return outline == Outline::kHexagon ? width * std::numbers::inv_sqrt3 : width / 2;
}

// At `dy` from the centre, within the half height.
double HalfWidth(Outline outline, double width, double dy) {
  if (outline == Outline::kSquare) return width / 2;
  if (outline == Outline::kDisc) return std::sqrt(std::max(0.0, width * width / 4 - dy * dy));
  return std::min(width / 2, width - std::abs(dy) * std::numbers::sqrt3);
}

// The first sample at or after `place`, within [0, count].
int64_t SampleFrom(double place, int64_t count) {
  const double clamped = std::clamp(place - 0.5, 0.0, 1.0 * count);
  const auto whole = static_cast<int64_t>(clamped);
  return whole + (whole < clamped ? 1 : 0);
}

// `spot` is measured in samples.
void Stamp(Outline outline, const Spot& spot, MatrixSpan<uint32_t> samples) {
  // Neighbours overlap by a hair, so that rounding leaves no sample between them.
  const double width = spot.width + 1e-6;
  const double reach = HalfHeight(outline, width);
  const int64_t end = SampleFrom(spot.at.y + reach, samples.rows());
  for (int64_t y = SampleFrom(spot.at.y - reach, samples.rows()); y < end; ++y) {
    const double half = std::max(0.0, HalfWidth(outline, width, y + 0.5 - spot.at.y));
    uint32_t* row = samples.row(y).data();
    std::fill(row + SampleFrom(spot.at.x - half, samples.cols()),
              row + SampleFrom(spot.at.x + half, samples.cols()), 0xff000000 | spot.color.rgb);
  }
}

void Average(MatrixSpan<const uint32_t> samples, uint32_t* pixels) {
  constexpr uint32_t kEvenBytes = 0x00ff00ff;
  for (int64_t y = 0; y < samples.rows(); y += kFine) {
    for (int64_t x = 0; x < samples.cols(); x += kFine) {
      uint32_t even = 0;
      uint32_t odd = 0;
#pragma GCC unroll 16
      for (int64_t i = 0; i < kFine * kFine; ++i) {
        const uint32_t sample = samples(y + i / kFine, x + i % kFine);
        even += sample & kEvenBytes;
        odd += sample >> 8 & kEvenBytes;
      }
      *pixels++ = (even / (kFine * kFine) & kEvenBytes) | (odd / (kFine * kFine) & kEvenBytes) << 8;
    }
  }
}

Pixels Covering(Outline outline, std::span<const Spot> spots, double density) {
  constexpr double kFar = std::numeric_limits<double>::max();
  Point least{kFar, kFar};
  Point most{-kFar, -kFar};
  for (const Spot& spot : spots) {
    const Point half{spot.width / 2, HalfHeight(outline, spot.width)};
    least = {std::min(least.x, spot.at.x - half.x), std::min(least.y, spot.at.y - half.y)};
    most = {std::max(most.x, spot.at.x + half.x), std::max(most.y, spot.at.y + half.y)};
  }
  Pixels pixels;
  pixels.left = std::floor(least.x * density);
  pixels.top = std::floor(least.y * density);
  pixels.width = std::floor(most.x * density) + 1 - pixels.left;
  pixels.height = std::floor(most.y * density) + 1 - pixels.top;
  pixels.argb.resize(pixels.width * pixels.height);
  return pixels;
}

}  // namespace

std::vector<Point> Corners(Outline outline, Point center, double width) {
  const int count = outline == Outline::kHexagon ? 6 : outline == Outline::kSquare ? 4 : 36;
  const double step = 2 * std::numbers::pi / count;
  std::vector<Point> corners(count);
  for (int i = 0; i < count; ++i) {
    const double angle = (i + 0.5) * step;
    corners[i] =
        center + Point{std::cos(angle), std::sin(angle)} * (width / 2 / std::cos(step / 2));
  }
  return corners;
}

Pixels Rasterize(Outline outline, std::span<const Spot> spots, double density) {
  if (spots.empty()) return {};
  Pixels pixels = Covering(outline, spots, density);
  std::vector<std::vector<int32_t>> in_strip(CeilDiv(pixels.height, kStrip));
  for (size_t i = 0; i < spots.size(); ++i) {
    const double y = spots[i].at.y * density - pixels.top;
    const double reach = HalfHeight(outline, spots[i].width) * density;
    const auto last = std::min<int64_t>((y + reach) / kStrip, std::ssize(in_strip) - 1);
    for (int64_t strip = std::max(0.0, y - reach) / kStrip; strip <= last; ++strip) {
      in_strip[strip].push_back(i);
    }
  }
  ParallelFor(pixels.height, kStrip, [&](int64_t begin, int64_t end) {
    MatrixOf<uint32_t> samples((end - begin) * kFine, pixels.width * kFine);
    const Point origin{1.0 * pixels.left, 1.0 * (pixels.top + begin)};
    for (const int32_t i : in_strip[begin / kStrip]) {
      const Spot& spot = spots[i];
      Stamp(outline,
            {(spot.at * density - origin) * kFine, spot.width * density * kFine, spot.color},
            samples);
    }
    Average(samples, &pixels.argb[begin * pixels.width]);
  });
  return pixels;
}

}  // namespace som::plot
