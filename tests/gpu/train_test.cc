#include "core/train/train.h"

#include "core/analysis/projector.h"
#include "core/math/column_summary.h"
#include "core/train/engine.h"
#include "tests/core/support/synthetic.h"
#include "tests/gpu/cases.h"
#include "tests/gpu/on_gpu.h"

namespace som::testing {
namespace {

using GpuTraining = OnGpu;

TrainOptions Options(int32_t rows, int32_t cols) {
  return {.size = GridSize{rows, cols}, .schedule = std::vector<Phase>{{4, 6, 1}, {3, 1, 1}}};
}

void ExpectTheCpusMap(const Table& table, TrainOptions options) {
  options.device = Device::kCpu;
  const TrainResult expected = Train(table, options).value();
  options.device = Device::kCuda;
  const auto result = Train(table, options);
  ASSERT_TRUE(result.ok()) << result.status();
  EXPECT_EQ(result->resolved.device, Device::kCuda);
  EXPECT_TRUE(result->map == expected.map);
  EXPECT_EQ(result->quality.hits, expected.quality.hits);
  EXPECT_EQ(result->quality.quantization_error, expected.quality.quantization_error);
  EXPECT_EQ(result->quality.topographic_error, expected.quality.topographic_error);
  EXPECT_EQ(result->history.back().quantization_error, expected.history.back().quantization_error);
}

// Sums by winner for each codebook in turn, with one engine on each device.
void ExpectTheCpusSums(const Samples& samples, const Measure& measure,
                       const std::vector<MatrixView>& codebooks) {
  const SumsFormat format(SummarizeColumns(samples.rows, samples.weights));
  const EngineInput input{samples, measure, format, codebooks[0].rows(), std::ssize(codebooks)};
  const auto cpu = MakeEngine(input, Device::kCpu).value();
  const auto gpu = MakeEngine(input, Device::kCuda);
  ASSERT_TRUE(gpu.ok()) << gpu.status();
  const std::vector<int64_t> probes = {0, 9, samples.rows.rows() / 2, samples.rows.rows() - 1};
  for (const MatrixView codebook : codebooks) {
    const auto sum_with = [&](Engine& engine) {
      std::pair found(UnitSums(input.units, format.width()), std::vector<int32_t>(probes.size()));
      EXPECT_EQ(engine.SumByWinner(codebook, found.first, probes, found.second, {}),
                absl::OkStatus());
      return found;
    };
    EXPECT_TRUE(sum_with(**gpu) == sum_with(*cpu));
  }
}

std::vector<double> UnevenWeights(int64_t rows) {
  std::vector<double> weights(rows);
  for (int64_t i = 0; i < rows; ++i) weights[i] = i % 13 / 7.0;
  return weights;
}

TEST_F(GpuTraining, GivesTheCpusMapAtEveryWidth) {
  for (const int64_t features : {2, 32, 50, 200}) {
    SCOPED_TRACE(features);
    ExpectTheCpusMap(CloudTable({.rows = 20'000, .cols = features, .clusters = 7, .decay = 0.5}),
                     Options(24, 17));
  }
}

TEST_F(GpuTraining, GivesTheCpusMapWhenUnitsAreDense) {
  TrainOptions options = Options(100, 90);
  options.init = Init::kRandom;
  options.schedule = std::vector<Phase>{{5, 40, 2}};
  ExpectTheCpusMap(CloudTable({.rows = 30'000, .cols = 8, .clusters = 3}), options);
}

TEST_F(GpuTraining, GivesTheCpusMapWithGapsAMaskAndOtherGrids) {
  TrainOptions options = Options(12, 14);
  options.mask = {1, 0, 2.5, 1e-3, 1, 1, 7, 1, 1};
  options.shape = Shape::kToroid;
  options.neighborhood = NeighborhoodKind::kBubble;
  ExpectTheCpusMap(CloudTable({.rows = 20'000, .cols = 9, .clusters = 4, .missing = 0.4}), options);
}

TEST_F(GpuTraining, GivesTheCpusMapWhileStreaming) {
  const Table table = CloudTable({.rows = 3'000'000, .cols = 4, .clusters = 9});
  // Under the first cap no row stays on the device, and under the second some do.
  for (const char* mebibytes : {"8", "520"}) {
    SCOPED_TRACE(mebibytes);
    CapMemory(mebibytes);
    ExpectTheCpusMap(table, Options(6, 7));
  }
}

TEST_F(GpuTraining, GivesTheCpusSumsWhereHalfPrecisionFails) {
  for (const int64_t features : {5, 70}) {
    for (const SearchCase& test : GpuCases(8200, features, 301)) {
      SCOPED_TRACE(test.name);
      const MatrixView units = test.codebook;
      ExpectTheCpusSums({test.rows, UnevenWeights(test.rows.rows())}, test.measure,
                        {units.Slice(0, 300), units.Slice(1, 301), units.Slice(1, 301)});
    }
  }
}

TEST_F(GpuTraining, StreamsWeights) {
  CapMemory("4");
  const Matrix rows = Cloud({.rows = 50'000, .cols = 30, .clusters = 5, .missing = 0.1});
  const Matrix units = Cloud({.rows = 101, .cols = 30, .seed = 1, .clusters = 5});
  ExpectTheCpusSums({rows, UnevenWeights(rows.rows())}, {},
                    {units.view().Slice(0, 100), units.view().Slice(1, 101)});
}

TEST_F(GpuTraining, CanBeCancelled) {
  TrainOptions options = Options(8, 8);
  options.device = Device::kCuda;
  std::stop_source source;
  const auto result = Train(
      CloudTable({.rows = 5000, .cols = 5}), options, {},
      [&](int64_t, int64_t, const EpochRecord&) { source.request_stop(); }, source.get_token());
  EXPECT_TRUE(absl::IsCancelled(result.status())) << result.status();
}

TEST_F(GpuTraining, ProjectsAsTheCpuDoes) {
  const Table table = CloudTable({.rows = 9000, .cols = 12, .clusters = 3, .offset = 1e4});
  const Projector projector(Train(table, Options(9, 11)).value().map);
  EXPECT_TRUE(projector.Project(table, 3, Device::kCuda).value() ==
              projector.Project(table, 3, Device::kCpu).value());
}

}  // namespace
}  // namespace som::testing
