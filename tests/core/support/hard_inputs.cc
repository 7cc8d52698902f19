#include "tests/core/support/hard_inputs.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "tests/core/support/synthetic.h"

namespace som::testing {
namespace {

// Changes a value, given its row and column.
using Change = std::function<double(double, int64_t, int64_t)>;

Matrix Changed(Matrix matrix, const Change& change) {
  for (int64_t i = 0; i < matrix.rows(); ++i) {
    for (int64_t j = 0; j < matrix.cols(); ++j) matrix(i, j) = change(matrix(i, j), i, j);
  }
  return matrix;
}

// A sheet that is stretched between four of the rows, so that neighbouring units are nearly tied.
Matrix SmoothCodebook(const Matrix& rows, int64_t units) {
  const auto side = static_cast<int64_t>(std::ceil(std::sqrt(units)));
  return Changed(Matrix(units, rows.cols()), [&](double, int64_t unit, int64_t j) {
    const auto corner = [&](int64_t i) { return static_cast<double>(rows(i % rows.rows(), j)); };
    const auto [column, row] = std::div(unit, side);
    const double down = static_cast<double>(row) / side;
    return std::lerp(std::lerp(corner(0), corner(1), down), std::lerp(corner(2), corner(3), down),
                     static_cast<double>(column) / side);
  });
}

}  // namespace

std::vector<HardInput> HardInputs(int64_t rows, int64_t units, int64_t features, uint64_t seed) {
  CloudSpec spec{.rows = rows, .cols = features, .seed = seed, .clusters = 5, .decay = 0.5};
  const Matrix cloud = Cloud(spec);
  spec.missing = 0.2;
  const Matrix gappy =
      Changed(Cloud(spec), [](double x, int64_t i, int64_t) { return i % 17 == 3 ? NAN : x; });
  const Matrix untrained =
      Cloud({.rows = units, .cols = features, .seed = seed + 1, .clusters = 5, .decay = 0.5});
  const Matrix smooth = SmoothCodebook(cloud, units);

  std::vector<HardInput> inputs = {{"untrained", cloud, untrained},
                                   {"smooth", cloud, smooth},
                                   {"gaps, untrained", gappy, untrained},
                                   {"gaps, smooth", gappy, smooth},
                                   {"identical units", cloud, Matrix(units, features, 0.5F)}};
  const auto add = [&](const std::string& name, const Matrix& codebook, const Change& change) {
    inputs.push_back({name, Changed(cloud, change), Changed(codebook, change)});
  };
  add("ties", untrained, [](double x, int64_t, int64_t) { return std::round(x / 2); });
  add("offset", smooth, [](double x, int64_t, int64_t) { return x + 1e4; });
  add("distant clusters", smooth, [](double x, int64_t i, int64_t) { return x + i % 2 * 2e4; });
  add("outliers", smooth, [](double x, int64_t i, int64_t) { return i % 41 == 7 ? x * 1e9 : x; });
  add("scales", smooth, [](double x, int64_t, int64_t j) { return x * std::pow(100, j % 7 - 3); });
  add("zero vectors", untrained, [](double x, int64_t i, int64_t) { return i % 9 == 4 ? 0 : x; });
  add("tiny", smooth, [](double x, int64_t, int64_t) { return x * 1e-21; });
  add("small", smooth, [](double x, int64_t, int64_t) { return x * 1e-13; });
  add("large", smooth, [](double x, int64_t, int64_t) { return x * 1e13; });
  add("huge", smooth, [](double x, int64_t, int64_t) { return x * 1e37; });
  inputs.push_back(
      {"huge rows",
       Changed(cloud, [](double x, int64_t i, int64_t) { return i % 3 ? x : x * 1e30; }), smooth});
  inputs.push_back({"duplicate units", cloud, Changed(smooth, [&](double, int64_t i, int64_t j) {
                      return smooth(i % std::max<int64_t>(1, units / 3), j);
                    })});
  inputs.push_back(
      {"rows on units",
       Changed(cloud, [&](double, int64_t i, int64_t j) { return smooth(i * 7 % units, j); }),
       smooth});
  inputs.push_back(
      {"rows midway between units",
       Changed(cloud, [&](double, int64_t i,
                          int64_t j) { return (untrained(i % units, j) + smooth(0, j)) / 2; }),
       Changed(untrained,
               [&](double x, int64_t i, int64_t j) { return i == units / 2 ? smooth(0, j) : x; })});
  return inputs;
}

std::vector<double> HardMask(int64_t features) {
  std::vector<double> mask(features);
  for (int64_t j = 0; j < features; ++j) mask[j] = j % 4 == 3 ? 0 : std::pow(7.0, j % 4 - 1);
  return mask;
}

}  // namespace som::testing
