#include "tests/gpu/cases.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"
#include "tests/core/support/hard_inputs.h"
#include "tests/core/support/synthetic.h"

namespace som::testing {
namespace {

// Multiplies one row out of `every`.
Matrix Scaled(Matrix matrix, float factor, int64_t every = 1) {
  for (int64_t i = every / 2; i < matrix.rows(); i += every) {
    for (float& value : matrix.row(i)) value *= factor;
  }
  return matrix;
}

}  // namespace

Matrix DenseCodebook(MatrixView rows, int64_t units) {
  constexpr int64_t kSteps = 50;
  Matrix codebook(units, rows.cols());
  for (int64_t unit = 0; unit < units; ++unit) {
    const float along = std::pow(static_cast<float>(unit % kSteps) / kSteps, 3);
    std::ranges::transform(rows.row(unit / kSteps), rows.row(unit / kSteps + 1),
                           codebook.row(unit).begin(),
                           [&](float from, float to) { return std::lerp(from, to, along); });
  }
  return codebook;
}

std::vector<SearchCase> GpuCases(int64_t rows, int64_t features, int64_t units) {
  const Matrix cloud = Cloud({.rows = rows, .cols = features, .clusters = 5, .decay = 0.5});
  const Matrix dense = DenseCodebook(cloud, units);
  std::vector<HardInput> inputs = HardInputs(rows, units, features);
  inputs.insert(inputs.end(),
                {{"dense", cloud, dense},
                 {"denormal", Scaled(cloud, 1e-41F), Scaled(dense, 1e-41F)},
                 {"remote outliers", Scaled(cloud, 1e30F, 19), Scaled(dense, 1e30F, 19)},
                 {"collapsed codebook", cloud, Scaled(dense, 1e-6F)},
                 {"remote codebook", Scaled(cloud, 1e-20F), Scaled(dense, 1e20F)},
                 {"empty rows", Scaled(cloud, NAN, 19), dense}});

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
