#include <algorithm>
#include <cmath>

#include "core/analysis/projector.h"
#include "core/train/train.h"
#include "gmock/gmock.h"
#include "tests/core/support/plain.h"
#include "tests/core/support/reference.h"
#include "tests/core/support/synthetic.h"

namespace som::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

Schedule OnePhase(int64_t epochs, double from, double to) {
  return std::vector<Phase>{{epochs, from, to}};
}

TEST(BatchTraining, IsTheToolboxs) {
  for (const Json& each : ReferenceCases("batch_train", 44)) {
    SCOPED_TRACE(each["id"]);
    const TrainOptions options{
        .schedule = OnePhase(each["epochs"], each["radius_ini"], each["radius_fin"])};
    const TrainResult result = Train(TableOf(each), options, MapOf(each, "init")).value();
    ExpectClose(result.map.codebook, ToMatrix(each["out"]["codebook"]), 1e-5);
  }
}

TEST(BatchTraining, EqualsThePlainVersionEpochAfterEpochOnEverySimdTarget) {
  for (const double missing : {0.0, 0.1}) {
    const Matrix rows = Cloud({.rows = 600, .cols = 19, .clusters = 4, .missing = missing});
    Map start{.grid = Grid::Create({{6, 7}, Lattice::kHexa, Shape::kToroid}).value(),
              .codebook = Cloud({.rows = 42, .cols = 19, .seed = 1, .clusters = 4})};
    start.features.normalizations.resize(19);
    Map plain = start;
    for (const double radius : {2.0, 1.5, 1.0}) {
      plain.codebook = Matrix::CopyOf(PlainBatchEpoch(plain, rows, {}, radius).view());
    }
    ForEachSimdTarget([&] {
      const TrainResult result =
          Train(Table::FromMatrix(rows).value(), {.schedule = OnePhase(3, 2, 1)}, start).value();
      ExpectClose(result.map.codebook, MatrixOf<double>::CopyOf(plain.codebook.view()), 1e-6);
    });
  }
}

TEST(BatchTraining, MovesUnitsByGaussianTailsThatUnderflowFloat32) {
  Map start{.grid = Grid::Create({{1, 30}}).value(), .codebook = Matrix(30, 1, 100)};
  start.features.normalizations.resize(1);
  start.codebook(0, 0) = 0;
  const Table table = Table::FromMatrix(Matrix(2, 1, 3)).value();
  const TrainResult result = Train(table, {.schedule = OnePhase(1, 1, 1)}, start).value();
  EXPECT_EQ(result.map.codebook(29, 0), 3);
}

TEST(BatchTraining, GivesTheSameBytesAtAnyThreadCount) {
  for (const CloudSpec& spec :
       {CloudSpec{.rows = 30'000, .cols = 5, .clusters = 9, .missing = 0.01},
        {.rows = 2'000, .cols = 300, .clusters = 9, .decay = 0.7}}) {
    const Table table = CloudTable(spec);
    std::vector<TrainResult> results;
    for (const int threads : {1, 2, 5}) {
      WithThreads(threads, [&] {
        results.push_back(Train(table, {.schedule = EpochCounts{2, 3}}).value());
      });
      EXPECT_TRUE(results.back().map == results[0].map);
      EXPECT_EQ(results.back().quality.quantization_error, results[0].quality.quantization_error);
    }
  }
}

TEST(BatchTraining, FollowsItsSeed) {
  const Table table = CloudTable({.rows = 200, .cols = 3});
  const auto train = [&](uint64_t seed) {
    return Train(table, {.init = Init::kRandom, .seed = seed}).value().map;
  };
  EXPECT_TRUE(train(7) == train(7));
  EXPECT_FALSE(train(7) == train(8));
}

TEST(BatchTraining, ReportsTheQualityThatRawRowsGetAfterwards) {
  const Table table = CloudTable({.rows = 3'000, .cols = 6, .clusters = 5, .offset = 1e3});
  const TrainResult result = Train(table, {}).value();
  const Quality quality = Projector(result.map).Judge(table, Adjacency::kWithDiagonals).value();
  EXPECT_EQ(quality.hits, result.quality.hits);
  EXPECT_EQ(quality.quantization_error, result.quality.quantization_error);
  EXPECT_EQ(quality.topographic_error, result.quality.topographic_error);
}

TEST(BatchTraining, KeepsUnitsWithinEachColumnsRange) {
  Matrix rows = Cloud({.rows = 300, .cols = 4});
  for (float& value : rows.values()) value = std::max(0.0F, value);
  const TrainOptions options{.size = GridSize{25, 25}, .normalize = NormalizeMethod::kNone};
  const Map map = Train(Table::FromMatrix(rows).value(), options).value().map;
  EXPECT_GE(std::ranges::min(map.codebook.values()), 0);
  EXPECT_LE(std::ranges::max(map.codebook.values()), std::ranges::max(rows.values()));
}

TEST(BatchTraining, GivesAFiniteMapOnDegenerateData) {
  const TrainResult one_row = Train(CloudTable({.rows = 1, .cols = 3}), {}).value();
  EXPECT_EQ(one_row.quality.quantization_error, 0);
  EXPECT_TRUE(Train(CloudTable({.rows = 5, .cols = 2}), {.size = GridSize{20, 20}}).ok());
  EXPECT_TRUE(Train(CloudTable({.rows = 50, .cols = 2}), {.size = GridSize{1, 1}}).ok());
  EXPECT_TRUE(Train(CloudTable({.rows = 50, .cols = 1}), {.shape = Shape::kToroid}).ok());

  Matrix rows = Cloud({.rows = 50, .cols = 4});
  for (int64_t i = 0; i < 50; ++i) {
    rows(i, 1) = 0.1F;
    rows(i, 3) = NAN;
  }
  std::ranges::fill(rows.row(9), NAN);
  const TrainResult result = Train(Table::FromMatrix(rows).value(), {}).value();
  EXPECT_THAT(result.notes,
              Contains(HasSubstr("constant, so without effect on the map: column 2")));
  EXPECT_THAT(result.notes, Contains(HasSubstr("not trained: column 4")));
  EXPECT_EQ(result.quality.empty_rows, 1);
  EXPECT_EQ(ToOriginalUnits(result.map.features, result.map.codebook)(3, 1), 0.1F);
}

TEST(BatchTraining, StopsWhenAsked) {
  std::stop_source source;
  int64_t last_epoch = 0;
  const auto progress = [&](int64_t done, int64_t /*total*/, const EpochRecord& /*record*/) {
    last_epoch = done;
    if (done == 3) source.request_stop();
  };
  const auto result =
      Train(CloudTable({.rows = 99, .cols = 3}), {}, {}, progress, source.get_token());
  EXPECT_TRUE(absl::IsCancelled(result.status()));
  EXPECT_EQ(last_epoch, 3);
}

TEST(Training, NormalisesACodebookThatComesInOriginalUnits) {
  const Table table = CloudTable({.rows = 100, .cols = 3, .offset = 40});
  const Matrix units = Cloud({.rows = 6, .cols = 3, .seed = 1, .offset = 40});
  const TrainOptions options{.size = GridSize{2, 3}, .schedule = EpochCounts{}};
  Codebook codebook{Table::FromMatrix(units).value()};
  const Map map = Train(table, options, codebook).value().map;
  ExpectClose(units, ToOriginalUnits(map.features, map.codebook), 1e-6);
  codebook.normalized = true;
  EXPECT_TRUE(Train(table, options, codebook).value().map.codebook == units);
}

TEST(Training, NamesTheOptionThatIsWrong) {
  const Table table = CloudTable({.rows = 20, .cols = 3});
  const auto error = [&](const TrainOptions& options, const Start& start = {}) {
    const absl::Status status = CheckTraining(table, options, start);
    EXPECT_TRUE(absl::IsInvalidArgument(status));
    EXPECT_EQ(Train(table, options, start).status(), status);
    return status.ToString();
  };
  EXPECT_THAT(error({.mask = {1, 1}}), HasSubstr("2 weights, but there are 3 features"));
  EXPECT_THAT(error({.mask = {1, -1, 1}}), HasSubstr("--mask has the weight -1"));
  EXPECT_THAT(error({.mask = {0, 0, 0}}), HasSubstr("above 0"));
  EXPECT_THAT(error({.schedule = OnePhase(0, 1, 1)}), HasSubstr("at least 1 epoch"));
  EXPECT_THAT(error({.schedule = OnePhase(1, NAN, 1)}), HasSubstr("radius"));
  EXPECT_THAT(error({.schedule = EpochCounts{1, int64_t{1} << 62}}), HasSubstr("past the limit"));

  const Codebook codebook{CloudTable({.rows = 6, .cols = 3})};
  EXPECT_THAT(error({}, codebook), HasSubstr("give --size for its 6 units"));
  EXPECT_THAT(error({.size = GridSize{2, 2}}, codebook), HasSubstr("do not fill a 2x2 grid"));
  EXPECT_THAT(error({.size = GridSize{2, 3}}, Codebook{CloudTable({.rows = 6, .cols = 2})}),
              HasSubstr("the codebook does not fit"));
  const Map map = ImportMap(codebook, {.size = GridSize{2, 3}}).value();
  EXPECT_THAT(error({.size = GridSize{3, 2}}, map), HasSubstr("keeps the map's grid"));
  EXPECT_THAT(error({.init = Init::kRandom}, map), HasSubstr("--init and --init-from"));
}

}  // namespace
}  // namespace som::testing
