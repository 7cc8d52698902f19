#include "tests/core/support/synthetic.h"

#include <cmath>
#include <random>

#include "core/base/parallel.h"
#include "gtest/gtest.h"
#include "hwy/targets.h"

namespace som::testing {

Matrix Cloud(const CloudSpec& spec) {
  std::normal_distribution<double> normal;
  std::mt19937_64 engine(0);  // Every seed samples the same clusters.
  MatrixOf<double> centers(spec.clusters, spec.cols);
  for (double& value : centers.values()) {
    value = spec.clusters > 1 ? spec.separation * normal(engine) : 0;
  }
  engine.seed(spec.seed + 1);
  std::bernoulli_distribution is_missing(spec.missing);
  Matrix rows(spec.rows, spec.cols);
  for (int64_t i = 0; i < spec.rows; ++i) {
    const uint64_t cluster = engine() % spec.clusters;
    for (int64_t j = 0; j < spec.cols; ++j) {
      const double value = (centers(cluster, j) + normal(engine)) * std::pow(j + 1, -spec.decay);
      rows(i, j) = is_missing(engine) ? NAN : spec.offset + value;
    }
  }
  return rows;
}

Table CloudTable(const CloudSpec& spec) { return Table::FromMatrix(Cloud(spec)).value(); }

void ForEachSimdTarget(const std::function<void()>& body) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    body();
  }
  hwy::SetSupportedTargetsForTest(0);
}

void WithThreads(int threads, const std::function<void()>& body) {
  const auto limit = LimitThreads(threads);
  RunWithThreads(threads, body);
}

}  // namespace som::testing
