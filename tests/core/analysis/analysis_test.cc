#include <cmath>

#include "core/analysis/projector.h"
#include "core/analysis/umatrix.h"
#include "core/math/sample.h"
#include "gmock/gmock.h"
#include "tests/core/support/reference.h"

namespace som::testing {
namespace {

using ::testing::DoubleNear;
using ::testing::Each;

// Units that lie exactly where the grid has them, in two features.
Map EvenMap(const GridSpec& spec) {
  Map map{.grid = Grid::Create(spec).value()};
  map.codebook = Matrix(map.grid.units(), 2);
  map.features = {{"x", "y"}, {{}, {}}};
  for (int32_t unit = 0; unit < map.grid.units(); ++unit) {
    std::copy_n(map.grid.Position(unit).begin(), 2, &map.codebook(unit, 0));
  }
  return map;
}

TEST(Projection, IsTheToolboxs) {
  for (const Json& each : ReferenceCases("bmus", 8)) {
    SCOPED_TRACE(each["id"]);
    const Matches matches = Projector(MapOf(each)).Project(TableOf(each), each["k"]).value();
    MatrixOf<double> units(matches.rows(), matches.cols());
    MatrixOf<double> distances = units;
    for (size_t i = 0; i < units.values().size(); ++i) {
      const Match match = matches.values()[i];
      units.values()[i] = match.unit == kNoUnit ? NAN : match.unit;
      distances.values()[i] = match.distance;
    }
    ExpectClose(units, ToMatrix(each["out"]["bmus"]), 0);
    ExpectClose(distances, ToMatrix(each["out"]["errors"]), 1e-6);
  }
}

TEST(Projection, RefusesMoreBestUnitsThanThereAre) {
  const Projector projector(EvenMap({{2, 2}}));
  const Table table = Table::FromMatrix(Matrix(1, 2)).value();
  EXPECT_TRUE(projector.Project(table, 4).ok());
  EXPECT_TRUE(absl::IsInvalidArgument(projector.Project(table, 5).status()));
  EXPECT_TRUE(absl::IsInvalidArgument(projector.Project(table, 0).status()));
}

TEST(Quality, IsTheToolboxs) {
  for (const Json& each : ReferenceCases("quality", 32)) {
    SCOPED_TRACE(each["id"]);
    const Quality quality =
        Projector(MapOf(each)).Judge(TableOf(each), Adjacency::kSidesOnly).value();
    EXPECT_NEAR(quality.quantization_error, each["out"]["qe"], 1e-6);
    EXPECT_NEAR(quality.topographic_error, each["out"]["te"], 1e-9);
  }
}

TEST(Quality, HasTheToolboxsHits) {
  for (const Json& each : ReferenceCases("hits", 25)) {
    if (each["mode"] != "crisp") continue;
    const Quality quality =
        Projector(MapOf(each)).Judge(TableOf(each), Adjacency::kSidesOnly).value();
    EXPECT_EQ(Json(quality.hits), each["out"]["hits"]) << each["id"];
  }
}

TEST(Quality, HasAMedianAndCountsDiagonalsAsAsked) {
  const Map map{.grid = Grid::Create({{2, 2}, Lattice::kRect}).value()};
  Matches matches(5, 2, {kNoUnit, NAN});
  const double distances[] = {9, 1, 2, 4};
  for (int i = 0; i < 4; ++i) {
    matches(i, 0) = {0, distances[i]};
    matches(i, 1) = {i == 0 ? 3 : 1, 10};
  }
  const Quality quality = MeasureQuality(map, matches, Adjacency::kSidesOnly);
  EXPECT_EQ(quality.empty_rows, 1);
  EXPECT_EQ(quality.quantization_error, 4);
  EXPECT_EQ(quality.median_quantization_error, 3);
  EXPECT_EQ(quality.topographic_error, 0.25);
  EXPECT_EQ(MeasureQuality(map, matches, Adjacency::kWithDiagonals).topographic_error, 0);
}

TEST(Quality, HasTheMedianOfManyRowsEvenIfASampleMisleads) {
  constexpr int64_t kRows = 40'000;
  Matches matches(kRows, 2);
  for (int64_t i = 0; i < kRows; ++i) matches(i, 0).distance = i * 7 % kRows;
  const Map map = EvenMap({{2, 2}});
  EXPECT_EQ(MeasureQuality(map, matches, {}).median_quantization_error, 19'999.5);

  for (int64_t i = 0; i < kRows; ++i) matches(i, 0).distance = 5;
  for (int64_t i = 0; i < 4096; ++i) matches(SpreadRow(i, 4096, kRows), 0).distance = 1;
  EXPECT_EQ(MeasureQuality(map, matches, {}).median_quantization_error, 5);
}

TEST(UMatrix, IsTheToolboxs) {
  for (const Json& each : ReferenceCases("umatrix", 44)) {
    SCOPED_TRACE(each["id"]);
    const UMatrixMode mode = EnumFromName<UMatrixMode>(each["mode"].get<std::string>()).value();
    ExpectClose(ComputeUMatrix(MapOf(each), {mode}).value(), ToMatrix(each["out"]["umatrix"]),
                1e-6);
  }
}

TEST(UMatrix, IsFlatOnAnEvenlySpacedCodebook) {
  for (const GridSpec& spec : {GridSpec{{11, 7}}, {{11, 7}, Lattice::kRect}, {{1, 9}}, {{9, 1}}}) {
    const MatrixOf<double> cells = ComputeUMatrix(EvenMap(spec), {UMatrixMode::kMean}).value();
    EXPECT_THAT(std::vector(cells.values().begin(), cells.values().end()),
                Each(DoubleNear(1, 1e-6)));
  }
}

TEST(UMatrix, MeasuresOnlyTheChosenColumns) {
  const Map map = EvenMap({{3, 3}, Lattice::kRect});
  const MatrixOf<double> cells = ComputeUMatrix(map, {.columns = {"x"}}).value();
  EXPECT_EQ(cells(0, 1), 1);
  EXPECT_EQ(cells(1, 0), 0);
  EXPECT_FALSE(ComputeUMatrix(map, {.columns = {"z"}}).ok());
}

}  // namespace
}  // namespace som::testing
