#include "core/analysis/measures.h"

#include <cmath>

#include "core/analysis/projector.h"
#include "gmock/gmock.h"
#include "tests/core/support/plain.h"
#include "tests/core/support/reference.h"
#include "tests/core/support/synthetic.h"

namespace som::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::IsNan;

// Rows and prototypes are rounded to float32.
constexpr double kTolerance = 2e-6;

void ExpectNear(const std::vector<double>& actual, const Json& expected, double tolerance) {
  ExpectClose(ToMatrix(actual).view(), ToMatrix(expected), tolerance);
}

Matches MatchesOf(const Map& map, const Table& table) {
  return Projector(map).Project(table, 1).value();
}

TEST(Hits, MatchTheToolbox) {
  for (const Json& test_case : ReferenceCases("hits", 25)) {
    SCOPED_TRACE(test_case["id"]);
    const Map map = MapOf(test_case);
    const Table table = TableOf(test_case);
    const auto crisp = Projector(map).Judge(table, Adjacency::kWithDiagonals).value().hits;
    std::vector<double> hits(crisp.begin(), crisp.end());
    if (test_case["mode"] == "kernel") {
      hits = KernelHits(map, MatchesOf(map, table), {.radius = test_case["radius"].get<double>()})
                 .value();
    } else if (test_case["mode"] == "fuzzy") {
      hits = FuzzyHits(map, table, MatchesOf(map, table)).value();
    }
    ExpectNear(hits, test_case["out"]["hits"], kTolerance);
  }
}

TEST(Distortion, MatchesTheToolbox) {
  for (const Json& test_case : ReferenceCases("distortion", 18)) {
    SCOPED_TRACE(test_case["id"]);
    Map map = MapOf(test_case);
    map.radius = test_case["radius"];
    const Table table = TableOf(test_case);
    const Distortion distortion = MeasureDistortion(map, table, MatchesOf(map, table)).value();
    const Json& out = test_case["out"];
    ExpectNear(distortion.unit_total, out["unit_total"], kTolerance);
    ExpectNear(distortion.unit_mean, out["unit_mean"], kTolerance);
    ExpectNear({distortion.mean}, Json::array({out["mean"]}), kTolerance);
  }
}

Map MapWith(Matrix codebook, GridSize size, Measure measure = {}) {
  Map map{.grid = Grid::Create({.size = size, .shape = Shape::kCyl}).value(),
          .codebook = std::move(codebook),
          .measure = std::move(measure)};
  map.features.normalizations.resize(map.codebook.cols());
  return map;
}

struct Figures {
  std::vector<double> fuzzy;
  std::vector<double> distortion;

  bool operator==(const Figures&) const = default;
};

Figures Fast(const Map& map, const Matrix& rows) {
  const Table table = Table::FromMatrix(rows).value();
  const Matches matches = MatchesOf(map, table);
  return {FuzzyHits(map, table, matches).value(),
          MeasureDistortion(map, table, matches).value().unit_total};
}

void ExpectPlain(const Figures& figures, const Map& map, const Matrix& rows) {
  const Table table = Table::FromMatrix(rows).value();
  const Matches matches = MatchesOf(map, table);
  const double error = Projector(map).Judge(table, {}).value().quantization_error;
  const Grid& grid = map.grid;
  Figures plain{std::vector<double>(grid.units()), std::vector<double>(grid.units())};
  for (int64_t row = 0; row < rows.rows(); ++row) {
    if (matches(row, 0).unit == kNoUnit) continue;
    for (int32_t unit = 0; unit < grid.units(); ++unit) {
      const double distance = PlainDistance(map.measure, rows.row(row), map.codebook.row(unit));
      const double apart =
          grid.SquaredDistance(grid.CellOf(unit), grid.CellOf(matches(row, 0).unit));
      plain.fuzzy[unit] += 1 / (1 + std::pow(distance / error, 2));
      plain.distortion[unit] += map.neighborhood.At(apart, map.radius) * distance * distance;
    }
  }
  ExpectNear(figures.fuzzy, plain.fuzzy, 1e-9);
  ExpectNear(figures.distortion, plain.distortion, 1e-9);
}

TEST(Measures, UseTheMapsMetricAndMaskOnEveryProcessorAndThreadCount) {
  const Matrix rows = Cloud({.rows = 300, .cols = 4, .missing = 0.3});
  for (const Metric metric :
       {Metric::kEuclidean, Metric::kManhattan, Metric::kChebyshev, Metric::kCosine}) {
    SCOPED_TRACE(NameOf(metric));
    Map map = MapWith(Cloud({.rows = 70, .cols = 4, .seed = 1}), {7, 10}, {metric, {1, 0, 4, 0.5}});
    map.neighborhood.kind = NeighborhoodKind::kCutgauss;
    map.radius = 1.5;
    ForEachSimdTarget([&] { ExpectPlain(Fast(map, rows), map, rows); });
    Figures alone;
    WithThreads(1, [&] { alone = Fast(map, rows); });
    WithThreads(5, [&] { EXPECT_TRUE(Fast(map, rows) == alone); });
  }
}

TEST(Distortion, KeepsItsDigitsWhenClustersAreFarApart) {
  Matrix rows = Cloud({.rows = 200, .cols = 3});
  Matrix codebook = Cloud({.rows = 6, .cols = 3, .seed = 1});
  for (int64_t row = 0; row < 200; row += 2) rows(row, 0) += 3e6F;
  for (int64_t unit = 0; unit < 3; ++unit) codebook(unit, 0) += 3e6F;
  Map map = MapWith(codebook, {1, 6});
  map.radius = 0;
  ExpectPlain(Fast(map, rows), map, rows);
}

TEST(FuzzyHits, AreCrispWhenEveryRowIsAPrototype) {
  const Matrix codebook = Cloud({.rows = 3, .cols = 2});
  const Matrix rows = Matrix::CopyOf(codebook.view().Slice(0, 2));
  ExpectNear(Fast(MapWith(codebook, {1, 3}), rows).fuzzy, {1, 1, 0}, 1e-12);
}

TEST(Kernel, IsRefusedWhereItMeansNothing) {
  Map map = MapWith(Cloud({.rows = 3, .cols = 2}), {1, 3});
  EXPECT_THAT(Resolve({.radius = -1}, map).status().ToString(), HasSubstr("--radius"));
  map.ordered = false;
  EXPECT_THAT(Resolve({}, map).status().ToString(), HasSubstr("neural gas"));
  EXPECT_TRUE(Resolve({.radius = 0}, map).ok());
}

TEST(Trajectory, StepsOverEmptyRowsAndSeamsAndFromOnePartToTheNext) {
  const Grid ring = MapWith({}, {1, 10}).grid;
  Matches matches(5, 1);
  for (int row = 0; const int32_t unit : {kNoUnit, 1, 4, kNoUnit, 0}) matches(row++, 0).unit = unit;
  int32_t last = kNoUnit;
  EXPECT_THAT(TrajectorySteps(ring, matches, last),
              ::testing::ElementsAre(IsNan(), IsNan(), 3, IsNan(), 4));
  EXPECT_THAT(TrajectorySteps(ring, Matches(2, 1, {9, 0}), last), ::testing::ElementsAre(1, 0));
}

}  // namespace
}  // namespace som::testing
