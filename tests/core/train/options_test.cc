#include <algorithm>
#include <cmath>
#include <set>

#include "core/analysis/projector.h"
#include "core/io/archive.h"
#include "core/train/rows.h"
#include "core/train/train.h"
#include "gmock/gmock.h"
#include "tests/core/support/reference.h"
#include "tests/core/support/synthetic.h"

namespace som::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using enum Algorithm;

std::set<std::vector<float>> DistinctRows(const Matrix& matrix) {
  std::set<std::vector<float>> rows;
  for (int64_t i = 0; i < matrix.rows(); ++i)
    rows.emplace(matrix.row(i).begin(), matrix.row(i).end());
  return rows;
}

Matrix Untrained(const Matrix& rows, Init init, int32_t units) {
  const TrainOptions options{.size = GridSize{1, units},
                             .normalize = NormalizeMethod::kNone,
                             .init = init,
                             .schedule = EpochCounts{}};
  return Train(Table::FromMatrix(rows).value(), options).value().map.codebook;
}

TEST(Init, SamplesDistinctRowsAndJittersWhenTheyRunOut) {
  Matrix rows = Cloud({.rows = 60, .cols = 3});
  for (int64_t i = 10; i < 60; ++i) std::ranges::copy(rows.row(i % 2), &rows(i, 0));
  EXPECT_EQ(DistinctRows(Untrained(rows, Init::kSample, 10)), DistinctRows(rows));
  rows(3, 1) = NAN;
  EXPECT_EQ(DistinctRows(Untrained(rows, Init::kSample, 25)).size(), 25U);
}

TEST(Init, JittersAroundTheMeanOrTheMedian) {
  Matrix rows(6, 1);
  std::ranges::copy(std::array<float, 6>{0, 2, NAN, 3, 5, 100}, rows.data());
  for (const auto& [init, center] : {std::pair(Init::kMean, 22), {Init::kMedian, 3}}) {
    const Matrix codebook = Untrained(rows, init, 30);
    EXPECT_EQ(DistinctRows(codebook).size(), 30U);
    for (const float value : codebook.values()) EXPECT_NEAR(value, center, 1);
  }
}

TEST(Init, IdenticalUnitsNeverPartInBatchTrainingButJitteredOnesDo) {
  const Table table = TableOf({{"data", "iris"}});
  const Codebook same{Table::FromMatrix(Matrix(66, 4, 3)).value(), GridSize{11, 6}};
  const TrainResult stuck = Train(table, {}, same).value();
  EXPECT_GT(stuck.quality.quantization_error, 1);
  EXPECT_THAT(stuck.notes, Contains(HasSubstr("all units are the same")));
  for (const Init init : {Init::kMean, Init::kMedian, Init::kSample}) {
    EXPECT_LT(Train(table, {.init = init}).value().quality.quantization_error, 0.45);
  }
}

TEST(Size, ComesFromACountAScaleOrTheClasses) {
  Matrix rows = Cloud({.rows = 400, .cols = 3});
  for (int64_t i = 0; i < rows.rows(); ++i) rows(i, 2) = i == 0 ? NAN : i % 4;
  const Table table = Table::FromMatrix(rows).value().WithRoles({.labels = {"3"}}).value();
  const auto units = [&](const TrainOptions& options) {
    return Train(table, options).value().map.grid.units();
  };
  EXPECT_EQ(units({.units = 30}), 30);
  EXPECT_EQ(units({.units_per_class = 5}), 20);
  EXPECT_NEAR(units({.scale = MapScale::kSmall}), 25, 2);
  EXPECT_NEAR(units({.scale = MapScale::kBig}), 400, 10);
}

TEST(Grids, ARingWrapsItselfAroundACircleAndALatticeFillsACube) {
  Matrix circle(600, 2);
  for (int64_t i = 0; i < circle.rows(); ++i) {
    circle(i, 0) = std::cos(i);
    circle(i, 1) = std::sin(i);
  }
  for (const Algorithm algorithm : {kBatch, kSequential}) {
    const TrainOptions ring{.size = GridSize{1, 24}, .shape = Shape::kCyl, .algorithm = algorithm};
    const Quality quality = Train(Table::FromMatrix(circle).value(), ring).value().quality;
    EXPECT_EQ(quality.topographic_error, 0);
    EXPECT_LT(quality.quantization_error, 0.15);
    const TrainOptions cube{.size = GridSize{4, 4, 4}, .algorithm = algorithm};
    EXPECT_LT(Train(CloudTable({.rows = 900, .cols = 3}), cube).value().quality.topographic_error,
              0.02);
  }
}

TEST(Grids, RadiusOneCoversFiveOrNineUnitsOnRectAndSevenOnHexa) {
  const auto moved = [](Lattice lattice, GridMetric distance) {
    Matrix units(25, 1, 9);
    units(12, 0) = 1;
    const TrainOptions options{.lattice = lattice,
                               .neighborhood = NeighborhoodKind::kBubble,
                               .normalize = NormalizeMethod::kNone,
                               .schedule = std::vector<Phase>{{1, 1, 1}},
                               .grid_distance = distance};
    const Codebook start{Table::FromMatrix(units).value(), GridSize{5, 5}};
    const Map map = Train(Table::FromMatrix(Matrix(1, 1)).value(), options, start).value().map;
    return std::ranges::count(map.codebook.values(), 0);
  };
  EXPECT_EQ(moved(Lattice::kRect, GridMetric::kEuclidean), 5);
  EXPECT_EQ(moved(Lattice::kRect, GridMetric::kManhattan), 5);
  EXPECT_EQ(moved(Lattice::kRect, GridMetric::kChebyshev), 9);
  EXPECT_EQ(moved(Lattice::kHexa, GridMetric::kChebyshev), 7);
}

TEST(Presets, TrainWellAndTheirResolvedOptionsGiveTheSameMapAgain) {
  const Table table = TableOf({{"data", "iris"}});
  for (const TrainOptions& options : {TrainOptions{.preset = Preset::kZeroRadius},
                                      {.algorithm = kSequential, .preset = Preset::kZeroRadius},
                                      {.preset = Preset::kOrderingConvergence},
                                      {.algorithm = kBatch, .preset = Preset::kOrderingConvergence},
                                      {.preset = Preset::kSompak},
                                      {.algorithm = kNeuralGas, .scale = MapScale::kNormal}}) {
    const TrainResult result = Train(table, options).value();
    EXPECT_LT(result.quality.quantization_error, 0.5);
    EXPECT_TRUE(Train(table, result.resolved).value().map == result.map);
  }
  EXPECT_EQ(Train(table, {.preset = Preset::kZeroRadius}).value().history.back().radius, 0);
}

TEST(Tolerance, EndsEachPhaseOnceTheCodebookHasSettled) {
  const Table table = CloudTable({.rows = 300, .cols = 3, .clusters = 4});
  for (const Algorithm algorithm : {kBatch, kSequential}) {
    const TrainOptions options{.schedule = std::vector<Phase>{{500, 2, 2}, {500, 1, 1}},
                               .algorithm = algorithm,
                               .tolerance = 0.05};
    int64_t left = -1;
    const auto progress = [&](int64_t done, int64_t total, const auto&) { left = total - done; };
    const std::vector<EpochRecord> history = Train(table, options, {}, progress).value().history;
    EXPECT_EQ(left, 0);
    EXPECT_LT(history.size(), 700U);
    EXPECT_EQ(history.back().phase, 1);
    for (size_t i = 0; i < history.size(); ++i) {
      const bool last = i + 1 == history.size() || history[i + 1].phase != history[i].phase;
      EXPECT_EQ(history[i].change.value() < 0.05, last);
    }
  }
}

TEST(Snapshots, AreTheMapsThatShorterTrainingsGiveAndOutliveSaving) {
  const Table table = CloudTable({.rows = 30, .cols = 3});
  const auto train = [&](Algorithm algorithm, int64_t steps, std::vector<int64_t> snapshots) {
    Phase phase{steps, 1, 1};
    if (algorithm != kBatch) phase = {0, 1, 1, 0.5, RateDecay::kPowerLaw, {}, steps};
    TrainOptions options{.neighborhood = NeighborhoodKind::kDoubleCylinder,
                         .schedule = EpochCounts{},
                         .algorithm = algorithm,
                         .ring_level = 0.25,
                         .snapshots = std::move(snapshots)};
    if (steps > 0) options.schedule = std::vector{phase};
    return Train(table, options).value().map;
  };
  for (const Algorithm algorithm : {kBatch, kSequential}) {
    Map map = train(algorithm, 70, {70, 2, 0, 45, 2});
    for (const int64_t step : {0, 2, 45, 70}) {
      Map shorter = train(algorithm, step, {});
      // The baseline for anomalies is measured only at the end, so a snapshot has none.
      shorter.distance_quantiles.clear();
      shorter.outlying_units.clear();
      EXPECT_TRUE(AtSnapshot(map, step).value() == shorter);
    }
    EXPECT_THAT(AtSnapshot(map, 3).status().ToString(), HasSubstr("it has them at 0 2 45 70"));

    map.ordered = algorithm == kBatch;
    std::string file;
    const auto append = [&](std::string_view part) {
      file += part;
      return absl::OkStatus();
    };
    ASSERT_TRUE(SaveMap(map, append).ok());
    EXPECT_TRUE(LoadMap({file}).value() == map);
  }
}

TEST(Metrics, AreThoseOfProjectionUnderEveryAlgorithm) {
  const Table table = CloudTable({.rows = 300, .cols = 5, .clusters = 4, .missing = 0.05});
  for (const Algorithm algorithm : {kBatch, kSequential, kNeuralGas}) {
    for (const std::string_view name : NamesOf(Metric{})) {
      TrainOptions options{.algorithm = algorithm, .metric = EnumFromName<Metric>(name)};
      const TrainResult result = Train(table, options).value();
      EXPECT_EQ(result.map.measure.metric, options.metric);
      EXPECT_EQ(Projector(result.map).Judge(table, {}).value().quantization_error,
                result.quality.quantization_error);
      EXPECT_LT(result.quality.quantization_error, result.history[0].quantization_error);
    }
  }
}

TEST(Metrics, CosineHeedsOnlyTheDirectionsOfRows) {
  const Matrix rows = Cloud({.rows = 200, .cols = 4, .offset = 1});
  Matrix stretched(201, 4);  // The last row is 0, and has no direction.
  for (int64_t i = 0; i < 200 * 4; ++i) stretched.data()[i] = std::ldexp(rows.data()[i], i / 4 % 9);
  for (const Algorithm algorithm : {kBatch, kSequential}) {
    const TrainOptions options{.size = GridSize{4, 4},
                               .init = Init::kSample,
                               .algorithm = algorithm,
                               .metric = Metric::kCosine};
    const TrainResult result = Train(Table::FromMatrix(stretched).value(), options).value();
    Map expected = Train(Table::FromMatrix(rows).value(), options).value().map;
    // The row of zeros is measured, so it counts in the baseline for anomalies.
    EXPECT_NE(result.map.distance_quantiles, expected.distance_quantiles);
    expected.distance_quantiles = result.map.distance_quantiles;
    EXPECT_TRUE(result.map == expected);
    EXPECT_EQ(result.quality.empty_rows, 0);
  }
}

TEST(Metrics, CosineDoesNotInflateARowThatLacksALargeColumn) {
  // The columns' mean squares are 9 and 1600, as in each whole row.
  Matrix rows(3, 2, 3);
  rows(0, 1) = rows(1, 1) = 40;
  rows(2, 1) = NAN;
  const Samples scaled = ToUnitLength({.rows = rows.view()}, {});
  for (int64_t i = 0; i < 3; ++i) EXPECT_FLOAT_EQ(scaled.rows(i, 0), 3 / std::sqrt(1609.0F));
  EXPECT_TRUE(std::isnan(scaled.rows(2, 1)));
}

TEST(Training, RefusesCombinationsThatMakeNoSense) {
  const Table table = CloudTable({.rows = 20, .cols = 3});
  const auto phase = [](const Phase& only) { return Schedule(std::vector{only}); };
  using enum NeighborhoodKind;
  const std::vector<std::pair<TrainOptions, std::string>> cases = {
      {{.neighborhood = kMexicanHat}, "negative weights"},
      {{.neighborhood = kDoubleCylinder, .ring_level = -0.2}, "negative weights"},
      {{.neighborhood = kDoubleCylinder, .ring_level = 2}, "from -1 to 1"},
      {{.ring_level = 0.2}, "only --neighborhood double-cylinder"},
      {{.order = Order::kFile}, "no --order"},
      {{.schedule = phase({1, 1, 1, 0.5})}, "no learning rate"},
      {{.schedule = phase({.epochs = 0, .steps = 9})}, "no steps"},
      {{.schedule = phase({.steps = 9}), .algorithm = kSequential}, "either epochs"},
      {{.schedule = phase({1, 1, 1, 1.5}), .algorithm = kSequential}, "at most 1"},
      {{.schedule = phase({.decay_constant = 1}), .algorithm = kSequential}, "take a constant"},
      {{.schedule = phase({.epochs = 0, .steps = 1 << 30}), .algorithm = kSequential}, "the limit"},
      {{.algorithm = kBatch, .preset = Preset::kSompak}, "no batch training"},
      {{.device = Device::kCuda, .algorithm = kNeuralGas}, "--algorithm neural-gas"},
      {{.neighborhood = kBubble, .algorithm = kNeuralGas}, "leave out --neighborhood"},
      {{.algorithm = kLvq}, "labelled map"},
      {{.size = GridSize{3, 3}, .units = 9}, "give one of them"},
      {{.size = GridSize{9, 1}, .shape = Shape::kCyl}, "a ring is --size 1x9"},
      {{.units = 0}, "--units must be"},
      {{.units_per_class = 5}, "--label"},
      {{.tolerance = NAN}, "--tolerance"},
      {{.schedule = EpochCounts{1, 2}, .snapshots = {4}}, "has 3 steps"},
  };
  for (const auto& [options, reason] : cases) {
    const absl::Status status = Train(table, options).status();
    EXPECT_TRUE(absl::IsInvalidArgument(status));
    EXPECT_THAT(status.ToString(), HasSubstr(reason));
  }
}

}  // namespace
}  // namespace som::testing
