#include <cmath>
#include <set>

#include "core/analysis/projector.h"
#include "core/math/principal_axes.h"
#include "core/train/init.h"
#include "core/train/schedule.h"
#include "core/train/sizing.h"
#include "core/train/train.h"
#include "gmock/gmock.h"
#include "tests/core/support/reference.h"
#include "tests/core/support/synthetic.h"

namespace som::testing {
namespace {

using ::testing::ElementsAre;

Eigenpairs AxesOf(MatrixView rows) {
  return PrincipalAxes(rows, SummarizeColumns(rows), std::min<int64_t>(3, rows.cols())).value();
}

// The linear start, with the axes pointing the way that a reference case has them.
Matrix SignedLinearCodebook(const Json& each) {
  const Matrix rows = Matrix::CopyOf(NamedMatrix(each["data"]).view());
  Eigenpairs axes = AxesOf(rows);
  int64_t axis = 0;
  for (const double sign : each.value("signs", std::vector<double>())) {
    for (double& entry : axes.vectors.row(axis)) entry *= sign;
    ++axis;
  }
  return LinearCodebook(GridOf(each), SummarizeColumns(rows), axes);
}

TEST(Sizing, IsTheToolboxs) {
  for (const Json& each : ReferenceCases("map_size", 182)) {
    SCOPED_TRACE(each["id"]);
    int64_t rows = each.value("n", 0);
    std::vector<double> variances = each.value("eigenvalues", std::vector<double>());
    if (each.contains("data")) {
      const Matrix data = Matrix::CopyOf(NamedMatrix(each["data"]).view());
      rows = data.rows();
      variances = AxesOf(data).values;
    }
    const MapScale scale = EnumFromName<MapScale>(each.value("mapsize", "normal")).value();
    const int64_t units = each.value("munits", ToolboxUnits(rows, scale));
    const auto sides = [&](Lattice lattice, Shape shape) {
      const GridSize size = SidesFor(units, variances, lattice, shape);
      return Json{size.rows, size.cols};
    };
    EXPECT_EQ(units, each["out"]["target_units"]);
    EXPECT_EQ(sides(Lattice::kHexa, Shape::kSheet), each["out"]["hexa"]);
    EXPECT_EQ(sides(Lattice::kHexa, Shape::kToroid), each["out"]["hexa_toroid"]);
    EXPECT_EQ(sides(Lattice::kRect, Shape::kSheet), each["out"]["rect"]);
  }
}

TEST(Sizing, StopsAtTenThousandUnits) {
  EXPECT_EQ(DefaultUnits(150, MapScale::kNormal), 64);
  EXPECT_EQ(DefaultUnits(5'000'000'000, MapScale::kNormal), 10'000);
}

TEST(Schedule, RestsOnTheToolboxs) {
  for (const Json& each : ReferenceCases("schedule", 84)) {
    SCOPED_TRACE(each["id"]);
    const auto phases = ToolboxPhases(GridOf(each), each["n"], each["init"] == "lininit");
    const double stretch = each["training"] == "long" ? 4 : each["training"] == "short" ? 0.25 : 1;
    for (const auto& [phase, name] : {std::pair(phases[0], "rough"), {phases[1], "fine"}}) {
      EXPECT_EQ(phase.radius_start, each["out"][name]["radius_ini"]);
      EXPECT_EQ(phase.radius_end, each["out"][name]["radius_fin"]);
      EXPECT_EQ(std::max(1.0, phase.epochs * stretch), each["out"][name]["epochs"]);
    }
  }
}

TEST(Schedule, HasTheToolboxsRatesInSequentialTraining) {
  int sequential = 0;
  for (const Json& each : ReferenceCases("schedule", 84)) {
    if (each["algorithm"] != "seq") continue;
    ++sequential;
    const std::vector<Phase> phases =
        ResolvePhases({.algorithm = Algorithm::kSequential}, GridOf(each), each["n"], true);
    for (const auto& [phase, name] : {std::pair(phases.at(0), "rough"), {phases.at(1), "fine"}}) {
      EXPECT_EQ(phase.rate.value(), each["out"][name]["alpha_ini"]);
      EXPECT_EQ(NameOf(phase.decay.value()), each["out"][name]["alpha_type"].get<std::string>());
    }
  }
  EXPECT_EQ(sequential, 42);
}

TEST(Schedule, HasFloorsCeilingsAndASmallRadiusOnSmallMaps) {
  const auto resolve = [](const Schedule& schedule, int32_t side, int64_t rows) {
    return ResolvePhases({.schedule = schedule}, Grid::Create({{side, side}}).value(), rows, true);
  };
  using enum TrainingLength;
  EXPECT_THAT(resolve(kNormal, 40, 100'000), ElementsAre(Phase{5, 5, 1.25}, Phase{15, 1.25, 1}));
  EXPECT_THAT(resolve(kShort, 40, 100'000), ElementsAre(Phase{2, 5, 1.25}, Phase{4, 1.25, 1}));
  EXPECT_THAT(resolve(kLong, 40, 100'000), ElementsAre(Phase{20, 5, 1.25}, Phase{60, 1.25, 1}));
  EXPECT_THAT(resolve(kNormal, 40, 1), ElementsAre(Phase{100, 5, 1.25}, Phase{400, 1.25, 1}));
  EXPECT_THAT(resolve(EpochCounts{3, 12}, 3, 100), ElementsAre(Phase{3, 1, 1}, Phase{12, 1, 0.5}));
  EXPECT_THAT(resolve(EpochCounts{0, 2}, 8, 100), ElementsAre(Phase{2, 1, 1}));
}

TEST(LinearInit, IsTheToolboxs) {
  for (const Json& each : ReferenceCases("lininit", 8)) {
    SCOPED_TRACE(each["id"]);
    ExpectClose(SignedLinearCodebook(each), ToMatrix(each["out"]["codebook"]), 1e-5);
  }
}

// Rows at the corners of a shifted 10 x 4 rectangle that is spanned by two known directions.
void ExpectFindsKnownAxes(int64_t rows, int64_t cols) {
  const auto first = [&](int64_t j) { return (j % 2 == 0 ? 1 : -1) / std::sqrt(cols); };
  const auto second = [&](int64_t j) { return (j % 4 < 2 ? 1 : -1) / std::sqrt(cols); };
  Matrix data(rows, cols);
  for (int64_t i = 0; i < rows; ++i) {
    for (int64_t j = 0; j < cols; ++j) {
      data(i, j) = j % 7 + (i % 2 == 0 ? 5 : -5) * first(j) + (i % 4 < 2 ? 2 : -2) * second(j);
    }
  }
  const Eigenpairs axes = AxesOf(data);
  EXPECT_NEAR(axes.values[0], 25, 1e-2);
  EXPECT_NEAR(axes.values[1], 4, 1e-2);
  EXPECT_NEAR(axes.values[2], 0, 1e-2);
  double along_first = 0;
  double along_second = 0;
  for (int64_t j = 0; j < cols; ++j) {
    along_first += axes.vectors(0, j) * first(j);
    along_second += axes.vectors(1, j) * second(j);
  }
  EXPECT_NEAR(std::abs(along_first), 1, 1e-6);
  EXPECT_NEAR(std::abs(along_second), 1, 1e-6);
}

TEST(PrincipalAxes, AreFoundInShiftedRotatedData) {
  ExpectFindsKnownAxes(400, 4);
  ExpectFindsKnownAxes(400, 100);
  ExpectFindsKnownAxes(400, 300);
}

TEST(PrincipalAxes, AreFoundFromASampleOfManyRows) {
  const Matrix rows = Cloud({.rows = 300'000, .cols = 8, .decay = 1});
  const Eigenpairs axes = AxesOf(rows);
  for (int k = 0; k < 3; ++k) {
    EXPECT_NEAR(axes.values[k] * (k + 1) * (k + 1), 1, 0.01);
    EXPECT_NEAR(axes.vectors(k, k), 1, 1e-3);
  }
}

TEST(PrincipalAxes, AreFoundWhereOneRowOfManyHoldsAllTheVariation) {
  Matrix rows(600'000, 8);
  rows(1, 5) = 1;
  EXPECT_NEAR(AxesOf(rows).vectors(0, 5), 1, 1e-9);
}

TEST(PrincipalAxes, AreFoundInAFewVeryWideRows) { ExpectFindsKnownAxes(56, 186'480); }

TEST(PrincipalAxes, AreEigenvectorsOfThePlainCovarianceOfFullRankData) {
  for (const int64_t cols : {20, 300}) {
    const Matrix rows = Cloud({.rows = 500, .cols = cols, .decay = 0.2, .offset = 50});
    const ColumnSummary summary = SummarizeColumns(rows);
    const Eigenpairs axes = AxesOf(rows);
    for (int k = 0; k < 3; ++k) {
      std::vector<double> image(cols);
      for (int64_t i = 0; i < rows.rows(); ++i) {
        double score = 0;
        for (int64_t j = 0; j < cols; ++j)
          score += (rows(i, j) - summary.mean[j]) * axes.vectors(k, j);
        for (int64_t j = 0; j < cols; ++j) image[j] += (rows(i, j) - summary.mean[j]) * score / 500;
      }
      for (int64_t j = 0; j < cols; ++j) {
        ASSERT_NEAR(image[j], axes.values[k] * axes.vectors(k, j), 2e-4);
      }
    }
    EXPECT_GT(axes.values[0], 0.9);  // The first column alone has a variance of 1.
  }
}

TEST(LinearInit, GivesDistinctUnitsWhereTheDataIsALine) {
  Matrix rows(50, 2);
  for (int64_t i = 0; i < 50; ++i) rows(i, 0) = i;
  const Grid grid = Grid::Create({{4, 5}}).value();
  const Matrix codebook = LinearCodebook(grid, SummarizeColumns(rows), AxesOf(rows));
  std::set<float> places;
  for (int32_t unit = 0; unit < grid.units(); ++unit) places.insert(codebook(unit, 0));
  EXPECT_EQ(places.size(), 20U);
}

TEST(Iris, GivesTheLecturesMapByDefault) {
  const Json expected = ReferenceFile("iris_make")["default"]["out"];
  const TrainResult result = Train(TableOf({{"data", "iris"}}), {}).value();
  EXPECT_EQ(result.resolved.size, (GridSize{11, 6}));
  EXPECT_NEAR(result.quality.quantization_error, expected["qe"], 1e-6);
  EXPECT_NEAR(result.quality.topographic_error, expected["te"], 1e-9);
  EXPECT_EQ(Json(result.quality.hits), expected["hits"]);
  ExpectClose(result.map.codebook, ToMatrix(expected["final"]), 1e-5);
  ExpectClose(ToOriginalUnits(result.map.features, result.map.codebook),
              ToMatrix(expected["final_denormalised"]), 1e-5);
  ASSERT_EQ(result.history.size(), 23U);
  EXPECT_GT(result.history.front().quantization_error, 0.5);
  EXPECT_NEAR(result.history.back().quantization_error, expected["qe"], 1e-3);
}

TEST(Iris, GivesTheToolboxsMapWithOtherOptions) {
  for (Json each : ReferenceCases("iris_make", 14)) {
    SCOPED_TRACE(each["id"]);
    const Grid grid = GridOf(each);
    auto [rough, fine] = ToolboxPhases(grid, 150, true);
    for (Phase* phase : {&rough, &fine}) {
      if (each["training"] == "long") phase->epochs *= 4;
      // The Toolbox drops the fraction of an epoch, which here is the one at the first radius.
      if (each["training"] == "short") *phase = {phase->epochs / 4, 1, 1};
    }
    const TrainOptions options{
        .size = grid.spec().size,
        .lattice = grid.spec().lattice,
        .neighborhood = EnumFromName<NeighborhoodKind>(each["neigh"].get<std::string>()),
        .normalize = NormalizeMethod::kNone,
        .schedule = std::vector{rough, fine}};
    const Codebook start{Table::FromMatrix(SignedLinearCodebook(each)).value()};
    const TrainResult result = Train(TableOf(each), options, start).value();
    EXPECT_NEAR(result.quality.quantization_error, each["out"]["qe"], 1e-5);
    if (each["out"].contains("final")) {
      ExpectClose(result.map.codebook, ToMatrix(each["out"]["final"]), 1e-4);
    }
    const Quality quality =
        Projector(result.map).Judge(TableOf(each), Adjacency::kSidesOnly).value();
    EXPECT_NEAR(quality.topographic_error, each["out"]["te"], 1e-9);
  }
}

}  // namespace
}  // namespace som::testing
