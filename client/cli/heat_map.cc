#include "client/cli/heat_map.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <vector>

#include "absl/strings/str_format.h"

namespace som::cli {
namespace {

// Dark blue through green to yellow, rising in lightness.
constexpr std::array kColors = {17, 18, 19, 25, 31, 37, 36, 71, 77, 113, 149, 185, 226, 229};
constexpr double kMostPixelRows = 48;  // A character holds two, one above the other.
constexpr double kMostPixelsPerCell = 4;

using Pixel = std::optional<double>;
using Picture = std::vector<std::vector<Pixel>>;

// On hexa, odd rows of units sit one cell to the right, and the rows between them half a cell.
double Shift(int row, bool hexa) { return hexa ? std::array{0.0, 0.5, 1.0, 0.5}[row % 4] : 0; }

// The mean of the cells under a pixel, or none beyond the ragged edge of a hexa grid.
Pixel Sample(const v1::UMatrix& cells, bool hexa, double scale, int y, int x) {
  const int top = static_cast<int>(y / scale);
  const int bottom = std::min(cells.rows(), std::max(top + 1, static_cast<int>((y + 1) / scale)));
  double sum = 0;
  int count = 0;
  for (int row = top; row < bottom; ++row) {
    const int left = static_cast<int>(std::floor(x / scale - Shift(row, hexa)));
    const int right = std::max(left + 1, static_cast<int>((x + 1) / scale - Shift(row, hexa)));
    for (int col = std::max(left, 0); col < std::min(right, cells.cols()); ++col, ++count) {
      sum += cells.values(row * cells.cols() + col);
    }
  }
  return count == 0 ? Pixel() : sum / count;
}

Picture Resample(const v1::UMatrix& cells, bool hexa, int width) {
  double scale = std::min({kMostPixelsPerCell, kMostPixelRows / cells.rows(),
                           std::max(width - 1.0, 1.0) / (cells.cols() + 1)});
  if (scale > 1) scale = std::floor(scale);
  const bool shifts = hexa && scale >= 2;  // A shift of less than a pixel would only blur.
  const int height = std::ceil(cells.rows() * scale);
  Picture picture(height + height % 2);
  for (int y = 0; y < std::ssize(picture); ++y) {
    for (int x = 0; x < (cells.cols() + (shifts ? 1 : 0)) * scale; ++x) {
      picture[y].push_back(Sample(cells, shifts, scale, y, x));
    }
  }
  return picture;
}

}  // namespace

std::string DrawUMatrix(const v1::UMatrix& umatrix, bool hexa, int width) {
  const Picture picture = Resample(umatrix, hexa, width);
  double low = std::numeric_limits<double>::max();
  double high = 0;
  for (const auto& row : picture) {
    for (const Pixel& pixel : row) {
      low = std::min(low, pixel.value_or(low));
      high = std::max(high, pixel.value_or(high));
    }
  }
  const auto color = [&](double value) {
    return kColors[high > low ? std::lround((value - low) / (high - low) * (kColors.size() - 1))
                              : 0];
  };

  std::string text;
  for (size_t y = 0; y < picture.size(); y += 2) {
    for (size_t x = 0; x < picture[y].size(); ++x) {
      const Pixel upper = picture[y][x];
      const Pixel lower = picture[y + 1][x];
      if (upper && lower) {
        text += absl::StrFormat("\x1b[38;5;%d;48;5;%dm▀", color(*upper), color(*lower));
      } else if (upper || lower) {
        text += absl::StrFormat("\x1b[0;38;5;%dm%s", color(upper.value_or(lower.value_or(0))),
                                upper ? "▀" : "▄");
      } else {
        text += "\x1b[0m ";
      }
    }
    text += "\x1b[0m\n";
  }
  text += absl::StrFormat("U-matrix: %.3g ", low);
  for (const int shade : kColors) text += absl::StrFormat("\x1b[48;5;%dm ", shade);
  return text + absl::StrFormat("\x1b[0m %.3g (light ridges separate clusters)\n", high);
}

}  // namespace som::cli
