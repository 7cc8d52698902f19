#include "core/train/tune.h"

#include <set>

#include "core/analysis/projector.h"
#include "core/train/holdout.h"
#include "core/train/train.h"
#include "gmock/gmock.h"
#include "tests/core/support/synthetic.h"

namespace som::testing {
namespace {

using ::testing::HasSubstr;

Table Rows() { return CloudTable({.rows = 200, .cols = 3, .clusters = 3}); }

Trial WithErrors(double quantization, double topographic) {
  return {.quantization_error = quantization, .topographic_error = topographic};
}

TEST(Tune, ChoosesTheLeastQuantizationErrorWithinTheLimitOrElseTheBestOrder) {
  const std::vector trials = {WithErrors(1, 0.3), WithErrors(2, 0.1), WithErrors(3, 0.05),
                              WithErrors(2, 0.2)};
  EXPECT_EQ(ChooseTrial(trials, 1), 0);
  EXPECT_EQ(ChooseTrial(trials, 0.2), 1);
  EXPECT_EQ(ChooseTrial(trials, 0.01), 2);
  for (int i = 0; i < 4; ++i) EXPECT_EQ(IsOnFront(trials[i], trials), i < 3);
}

TEST(Tune, HoldsOutEachRowOrKeepsIt) {
  const Holdout parts = HoldOut(Rows(), 40, 1).value();
  std::set<double> seen;
  for (const Table& part : {parts.kept, parts.held_out}) {
    for (int64_t row = 0; row < part.rows(); ++row) seen.insert(part.NumberAt(row, 0));
  }
  EXPECT_EQ(parts.held_out.rows(), 40);
  EXPECT_EQ(parts.kept.rows(), 160);
  EXPECT_EQ(seen.size(), 200);
}

TEST(Tune, JudgesOnRowsThatTheTrialNeverSaw) {
  const Tuning tuning =
      Tune(Rows(), {.seed = 5}, {.sizes = {GridSize{3, 4}, int64_t{60}}, .radii = {0.5, 2}})
          .value();
  ASSERT_EQ(tuning.trials.size(), 8);
  EXPECT_NE(tuning.trials[0].quantization_error, tuning.trials[1].quantization_error);
  const Holdout parts = HoldOut(Rows(), 40, 5).value();
  const Map map = Train(parts.kept, tuning.options).value().map;
  const Quality quality = Projector(map).Judge(parts.held_out, Adjacency::kWithDiagonals).value();
  const Trial& chosen = tuning.trials[tuning.chosen];
  EXPECT_EQ(map.grid.spec().size, chosen.size);
  EXPECT_EQ(map.radius, chosen.radius);
  EXPECT_EQ(quality.quantization_error, chosen.quantization_error);
  EXPECT_EQ(quality.topographic_error, chosen.topographic_error);
}

TEST(Tune, ResumesWithoutRepeatingATrial) {
  const TuneOptions tune{.sizes = {GridSize{4, 4}}};
  std::vector<Trial> kept;
  const auto give_up = [&](const std::vector<Trial>& ended, int64_t) {
    kept = ended;
    return ended.size() == 4 ? absl::CancelledError() : absl::OkStatus();
  };
  EXPECT_TRUE(absl::IsCancelled(Tune(Rows(), {}, tune, {}, give_up).status()));
  std::vector<Trial> whole = Tune(Rows(), {}, tune).value().trials;
  kept[0].training_quantization_error = whole[0].training_quantization_error = -1;
  EXPECT_EQ(Tune(Rows(), {}, tune, kept).value().trials, whole);
}

TEST(Tune, RefusesASearchThatCannotTell) {
  const auto refusal = [](const TrainOptions& options, const TuneOptions& tune) {
    return CheckTuning(Rows(), options, tune).ToString();
  };
  EXPECT_THAT(refusal({}, {.holdout = 0.001}), HasSubstr("leaves none to judge on"));
  EXPECT_THAT(refusal({}, {.seeds = 50}), HasSubstr("450 trials"));
  EXPECT_THAT(refusal({}, {.radii = {-1}}), HasSubstr("--radii"));
  EXPECT_THAT(refusal({}, {.sizes = {GridSize{0, 3}}}), HasSubstr("0x3"));
  EXPECT_THAT(refusal({.init = Init::kLinear}, {.seeds = 2}), HasSubstr("the same map"));
  EXPECT_THAT(refusal({.algorithm = Algorithm::kNeuralGas}, {}), HasSubstr("no radius"));
  EXPECT_THAT(refusal({.units = 9}, {.sizes = {int64_t{4}}}), HasSubstr("takes the place"));
}

}  // namespace
}  // namespace som::testing
