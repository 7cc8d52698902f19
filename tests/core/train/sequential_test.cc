#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "core/analysis/projector.h"
#include "core/analysis/umatrix.h"
#include "core/train/rates.h"
#include "core/train/rows.h"
#include "core/train/train.h"
#include "gmock/gmock.h"
#include "tests/core/support/plain.h"
#include "tests/core/support/reference.h"
#include "tests/core/support/synthetic.h"

namespace som::testing {
namespace {

using ::testing::HasSubstr;
using enum Algorithm;

TrainOptions InFileOrder(const Phase& phase, Algorithm algorithm = kSequential) {
  return {.schedule = std::vector{phase}, .algorithm = algorithm, .order = Order::kFile};
}

Map MapFrom(const GridSpec& grid, Matrix codebook) {
  Map map{.grid = Grid::Create(grid).value(), .codebook = std::move(codebook)};
  map.features.normalizations.resize(map.codebook.cols());
  return map;
}

Table WithWeights(const std::vector<std::array<float, 2>>& values_and_weights) {
  Matrix rows(std::ssize(values_and_weights), 2);
  for (int64_t i = 0; i < rows.rows(); ++i) std::ranges::copy(values_and_weights[i], &rows(i, 0));
  return Table::FromMatrix(rows).value().WithRoles({.weight = "2"}).value();
}

// One pass in file order. `pull` is given the step, the units from nearest to furthest, and a rank.
MatrixOf<double> PlainPass(
    Map map, MatrixView rows,
    const std::function<double(int64_t, const std::vector<int32_t>&, int32_t)>& pull) {
  std::vector<int32_t> ranking(map.grid.units());
  std::vector<double> distances(ranking.size());
  for (int64_t step = 0; step < rows.rows(); ++step) {
    std::iota(ranking.begin(), ranking.end(), 0);
    for (const int32_t unit : ranking) {
      distances[unit] = PlainDistance(map.measure, rows.row(step), map.codebook.row(unit));
    }
    std::ranges::stable_sort(ranking, {}, [&](int32_t unit) { return distances[unit]; });
    for (int32_t rank = 0; rank < map.grid.units(); ++rank) {
      const double share = pull(step, ranking, rank);
      for (int64_t j = 0; j < rows.cols(); ++j) {
        float& value = map.codebook(ranking[rank], j);
        if (!std::isnan(rows(step, j)))
          value += share * (static_cast<double>(rows(step, j)) - value);
      }
    }
  }
  return MatrixOf<double>::CopyOf(map.codebook.view());
}

TEST(SequentialTraining, IsTheToolboxs) {
  for (const Json& each : ReferenceCases("seq_train", 21)) {
    SCOPED_TRACE(each["id"]);
    MatrixOf<double> rows = NamedMatrix(each["data"]);
    std::rotate(rows.values().begin(), rows.row(each["first_row"]).begin(), rows.values().end());
    const TrainOptions options =
        InFileOrder({each["epochs"], each["radius_ini"], each["radius_fin"], each["alpha_ini"],
                     EnumFromName<RateDecay>(each["alpha_type"].get<std::string>())});
    const Table table = Table::FromMatrix(std::move(rows)).value();
    ExpectClose(Train(table, options, MapOf(each, "init")).value().map.codebook,
                ToMatrix(each["out"]["codebook"]), 1e-5);
  }
}

TEST(SequentialTraining, AndNeuralGasEqualThePlainVersionsUnderEveryMetric) {
  for (const std::string_view metric : NamesOf(Metric{})) {
    for (const double missing : {0.0, 0.1}) {
      SCOPED_TRACE(absl::StrFormat("%s, missing %g", metric, missing));
      const Matrix rows = Cloud({.rows = 41, .cols = 7, .missing = missing});
      Map start = MapFrom({{9, 9}}, Cloud({.rows = 81, .cols = 7, .seed = 1}));
      start.measure.metric = EnumFromName<Metric>(metric).value();
      if (missing > 0) start.measure.mask = {1, 0, 2, 0.5, 1, 1, 3};
      Samples seen{.rows = rows};
      if (metric == "cosine") seen = ToUnitLength(seen, start.measure.mask);
      const auto som = PlainPass(start, seen.rows, [&](int64_t t, const auto& order, int32_t k) {
        const Grid& grid = start.grid;
        const double squared = grid.SquaredDistance(grid.CellOf(order[0]), grid.CellOf(order[k]));
        return 0.3 / (t + 1) * std::exp(-squared / 2 / std::pow(2 - t * 1.5 / 40, 2));
      });
      const auto gas = PlainPass(start, seen.rows, [&](int64_t t, const auto&, int32_t k) {
        return 0.3 / (t + 1) * std::exp(-k / (2 * std::pow(0.25, t / 40.0)));
      });
      const Table table = Table::FromMatrix(rows).value();
      const Phase phase{1, 2, 0.5, 0.3, RateDecay::kReciprocal};
      ForEachSimdTarget([&] {
        ExpectClose(Train(table, InFileOrder(phase), start).value().map.codebook, som, 1e-5);
        ExpectClose(Train(table, InFileOrder(phase, kNeuralGas), start).value().map.codebook, gas,
                    1e-5);
      });
    }
  }
}

TEST(SequentialTraining, FollowsSomPaksClockUnderItsPreset) {
  const Matrix rows = Cloud({.rows = 50, .cols = 3});
  Map start = MapFrom({{4, 5}}, Cloud({.rows = 20, .cols = 3, .seed = 1}));
  const auto expected = PlainPass(start, rows, [&](int64_t t, const auto& order, int32_t k) {
    const Grid& grid = start.grid;
    const double squared = grid.SquaredDistance(grid.CellOf(order[0]), grid.CellOf(order[k]));
    const double left = (50 - t) / 50.0;
    return 0.05 * left * std::exp(-squared / 2 / std::pow(1 + 2 * left, 2));
  });
  const TrainOptions options{.schedule = std::vector<Phase>{{0, 3, 1, {}, {}, {}, 50}},
                             .preset = Preset::kSompak};
  ExpectClose(Train(Table::FromMatrix(rows).value(), options, start).value().map.codebook, expected,
              1e-5);
}

TEST(LearningRates, AreTheSourcesFormulas) {
  const auto tenth = [](RateDecay decay, std::optional<double> constant = {}) {
    return PhaseClock({1, 1, 1, 0.5, decay, constant}, 1000, {}).Rate(9);
  };
  EXPECT_DOUBLE_EQ(tenth(RateDecay::kExponential, 0.2), 0.5 * std::exp(-2));
  EXPECT_DOUBLE_EQ(tenth(RateDecay::kExponential), 0.5 * std::pow(0.01, 0.01));
  EXPECT_DOUBLE_EQ(tenth(RateDecay::kHyperbolic, 30), 15.0 / 40);
  EXPECT_DOUBLE_EQ(tenth(RateDecay::kHyperbolic), 0.25);
  EXPECT_DOUBLE_EQ(tenth(RateDecay::kReciprocal), 0.05);
  EXPECT_DOUBLE_EQ(tenth(RateDecay::kPowerLaw), 0.5 / std::sqrt(10));
}

TEST(LearningRates, OneOverWinsMakesEachUnitTheWeightedMeanOfItsRows) {
  Map start = MapFrom({{1, 2}}, Matrix(2, 1));
  start.codebook(1, 0) = 100;
  const Table table = WithWeights({{1, 1}, {90, 0.5}, {7, 2}, {96, 1}, {3, 0}});
  const Map map = Train(table, InFileOrder({1, 0, 0, 1, RateDecay::kWins}), start).value().map;
  EXPECT_FLOAT_EQ(map.codebook(0, 0), 5);
  EXPECT_FLOAT_EQ(map.codebook(1, 0), 94);
}

TEST(SequentialTraining, MovesAsFarForAWeightAsForSoManySteps) {
  const TrainOptions options = InFileOrder({1, 0, 0, 0.5, RateDecay::kReciprocal});
  const Map start = MapFrom({}, Matrix(1, 1));
  EXPECT_FLOAT_EQ(Train(WithWeights({{9, 0}, {8, 3}}), options, start).value().map.codebook(0, 0),
                  7);
}

TEST(RowOrder, ShufflesEachEpochOrDrawsWithReplacement) {
  std::vector<int64_t> all(100);
  std::iota(all.begin(), all.end(), 0);
  const auto two_epochs = [&](Order order) {
    std::array epochs{all, all};
    RowOrder rows(all, order, 0);
    for (auto& epoch : epochs) rows.Fill(epoch);
    return epochs;
  };
  EXPECT_EQ(two_epochs(Order::kFile), (std::array{all, all}));
  const auto [first, second] = two_epochs(Order::kShuffled);
  EXPECT_TRUE(std::ranges::is_permutation(first, all) && std::ranges::is_permutation(second, all));
  EXPECT_TRUE(first != all && first != second);
  const std::vector<int64_t> drawn = two_epochs(Order::kRandom)[0];
  EXPECT_NEAR(std::set(drawn.begin(), drawn.end()).size(), 63, 12);
}

TEST(SequentialTraining, DoesAsWellOnSortedRowsByDefault) {
  const Matrix mixed = Cloud({.rows = 4'000, .cols = 4, .clusters = 6});
  std::vector<int64_t> order(mixed.rows());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int64_t i) { return mixed(i, 0); });
  Matrix sorted = mixed;
  for (int64_t i = 0; i < mixed.rows(); ++i) std::ranges::copy(mixed.row(order[i]), &sorted(i, 0));
  const auto error = [](const Matrix& rows, std::optional<Order> how) {
    const TrainOptions options{.size = GridSize{8, 8},
                               .schedule = EpochCounts{1, 0},
                               .algorithm = kSequential,
                               .order = how};
    return Train(Table::FromMatrix(rows).value(), options).value().quality.quantization_error;
  };
  EXPECT_LT(error(sorted, {}), 1.03 * error(mixed, {}));
  EXPECT_GT(error(sorted, Order::kFile), 1.05 * error(mixed, {}));
}

TEST(SequentialTraining, GivesIrisTheToolboxsQuality) {
  const Quality quality =
      Train(TableOf({{"data", "iris"}}), {.algorithm = kSequential}).value().quality;
  EXPECT_NEAR(quality.quantization_error, 0.48, 0.02);
  EXPECT_LE(quality.topographic_error, 0.04);
}

TEST(SequentialTraining, GivesTheSameBytesAtAnyThreadCountAndWithSnapshots) {
  // Large enough for a step to be shared among threads.
  const Table table = CloudTable({.rows = 60, .cols = 600, .missing = 0.01});
  TrainOptions options{.size = GridSize{30, 30},
                       .init = Init::kRandom,
                       .schedule = EpochCounts{1, 1},
                       .algorithm = kSequential};
  const Matrix expected = Train(table, options).value().map.codebook;
  options.snapshots = {7, 61};
  for (const int threads : {1, 5}) {
    WithThreads(threads,
                [&] { EXPECT_TRUE(Train(table, options).value().map.codebook == expected); });
  }
}

TEST(SequentialTraining, StopsWhenAsked) {
  std::stop_source source;
  const auto progress = [&](int64_t, int64_t, const EpochRecord&) {
    EXPECT_TRUE(source.request_stop());
  };
  const auto result = Train(CloudTable({.rows = 99, .cols = 3}), {.algorithm = kSequential}, {},
                            progress, source.get_token());
  EXPECT_TRUE(absl::IsCancelled(result.status()));
}

TEST(SequentialTraining, KeepsRepelledUnitsAmongTheRows) {
  const Table table = CloudTable({.rows = 500, .cols = 2});
  for (const NeighborhoodKind kind :
       {NeighborhoodKind::kMexicanHat, NeighborhoodKind::kDoubleCylinder}) {
    TrainOptions options{.neighborhood = kind, .algorithm = kSequential};
    if (kind == NeighborhoodKind::kDoubleCylinder) options.ring_level = -0.1;
    const TrainResult result = Train(table, options).value();
    EXPECT_LT(std::ranges::max(result.map.codebook.values()), 5);
    EXPECT_LT(result.quality.quantization_error, 0.3);
  }
}

TEST(NeuralGas, QuantisesBetterThanAMapAndHasNoTopography) {
  const Table table = CloudTable({.rows = 1'500, .cols = 3, .clusters = 7});
  const TrainResult gas = Train(table, {.algorithm = kNeuralGas, .units = 37}).value();
  EXPECT_EQ(gas.resolved.size, (GridSize{1, 37}));
  const TrainResult som = Train(table, {.preset = Preset::kZeroRadius, .units = 37}).value();
  EXPECT_LT(gas.quality.quantization_error, som.quality.quantization_error);
  EXPECT_GT(std::ranges::min(gas.quality.hits), 0);

  const Quality quality = Projector(gas.map).Judge(table, Adjacency::kWithDiagonals).value();
  EXPECT_EQ(quality.quantization_error, gas.quality.quantization_error);
  EXPECT_TRUE(std::isnan(quality.topographic_error) && std::isnan(gas.quality.topographic_error));
  EXPECT_THAT(ComputeUMatrix(gas.map, {}).status().ToString(), HasSubstr("neural gas"));
  EXPECT_TRUE(Train(table, {}, gas.map).value().map.ordered);
}

}  // namespace
}  // namespace som::testing
