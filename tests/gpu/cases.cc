#include "tests/gpu/cases.h"

#include <cmath>
#include <functional>

#include "absl/strings/str_format.h"
#include "tests/core/support/hard_inputs.h"
#include "tests/core/support/synthetic.h"

namespace som::testing {
namespace {

// Gives a value from its plain one, its row and its column.
using Change = std::function<float(float, int64_t, int64_t)>;

Matrix Changed(Matrix matrix, const Change& change) {
  for (int64_t i = 0; i < matrix.rows(); ++i) {
    for (int64_t j = 0; j < matrix.cols(); ++j) matrix(i, j) = change(matrix(i, j), i, j);
  }
  return matrix;
}

}  // namespace

Matrix DenseCodebook(MatrixView rows, int64_t units) {
  constexpr int64_t kSteps = 50;
  return Changed(Matrix(units, rows.cols()), [&](float, int64_t unit, int64_t j) {
    const double along = std::pow(static_cast<double>(unit % kSteps) / kSteps, 3);
    return std::lerp(rows(unit / kSteps, j), rows(unit / kSteps + 1, j), along);
  });
}

std::vector<SearchCase> GpuCases(int64_t rows, int64_t features, int64_t units) {
  const Matrix cloud = Cloud({.rows = rows, .cols = features, .clusters = 5, .decay = 0.5});
  const Matrix dense = DenseCodebook(cloud, units);
  const auto keep = [](float x, int64_t, int64_t) { return x; };
  const auto times = [](float factor) {
    return [=](float x, int64_t, int64_t) { return x * factor; };
  };
  const auto offset = [](float x, int64_t, int64_t) { return x + 1e5F; };
  const auto whole = [](float x, int64_t, int64_t) { return std::round(x); };
  const auto spiky = [](float x, int64_t i, int64_t) { return i % 97 == 5 ? x * 1e30F : x; };
  const auto zeros = [](float x, int64_t i, int64_t) { return i % 7 == 3 ? 0 : x; };
  const auto gaps = [](float x, int64_t i, int64_t j) {
    return i % 50 == 9 || (i * 31 + j * 17) % 11 == 0 ? NAN : x;
  };
  const std::vector<std::tuple<std::string, Change, Change>> changes = {
      {"dense", keep, keep},
      {"above half's range", times(1e36F), times(1e36F)},
      {"denormal", times(1e-41F), times(1e-41F)},
      {"offset", offset, offset},
      {"ties", whole, whole},
      {"outliers", spiky, spiky},
      {"zero vectors", zeros, zeros},
      {"collapsed codebook", keep, times(1e-6F)},
      {"remote codebook", times(1e-20F), times(1e20F)},
      {"gaps", gaps, keep},
  };
  std::vector<HardInput> inputs = HardInputs(rows, units, features);
  for (const auto& [name, of_rows, of_units] : changes) {
    inputs.push_back({name, Changed(cloud, of_rows), Changed(dense, of_units)});
  }

  std::vector<SearchCase> cases;
  for (const HardInput& input : inputs) {
    for (const Metric metric : {Metric::kEuclidean, Metric::kCosine}) {
      for (const Measure& measure : {Measure{metric}, Measure{metric, HardMask(features)}}) {
        cases.push_back({absl::StrFormat("%s, %s%s, %d features", input.name, NameOf(metric),
                                         measure.mask.empty() ? "" : ", masked", features),
                         input.rows, input.codebook, measure});
      }
    }
  }
  return cases;
}

}  // namespace som::testing
