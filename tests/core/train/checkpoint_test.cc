#include <string>
#include <vector>

#include "core/base/random.h"
#include "core/train/train.h"
#include "gtest/gtest.h"
#include "tests/core/support/synthetic.h"

namespace som::testing {
namespace {

// Keeps every checkpoint. At each look, one is due or the training is stopped, as the test says.
struct Kept final : Checkpoints {
  std::optional<Bytes> Last() override {
    return saved.empty() ? std::nullopt : std::optional(OwnBytes(saved.back()));
  }

  bool Due() override {
    if (--looks_to_stop == 0) stop.request_stop();
    return due;
  }

  void Save(Writer write) override {
    std::string& bytes = saved.emplace_back();
    EXPECT_TRUE(write([&](std::string_view piece) {
                  bytes += piece;
                  return absl::OkStatus();
                }).ok());
  }

  bool due = false;
  int64_t looks_to_stop = 0;
  std::stop_source stop;
  std::vector<std::string> saved;
};

struct Case {
  std::string name;
  TrainOptions options;
  double missing = 0;
};

void PrintTo(const Case& given, std::ostream* out) { *out << given.name; }

class EveryTraining : public ::testing::TestWithParam<Case> {
 protected:
  EveryTraining() {
    Matrix rows = Cloud({.rows = 700, .cols = 6, .clusters = 3, .missing = GetParam().missing});
    for (int64_t i = 0; i < rows.rows(); ++i) {
      rows(i, 4) = rows(i, 0) > 0 ? 1 : 0;
      rows(i, 5) = static_cast<float>(i % 4) / 2;
    }
    table_ = Table::FromMatrix(rows).value().WithRoles({.labels = {"5"}, .weight = "6"}).value();
    options_.size = GridSize{6, 5};
    if (options_.algorithm == Algorithm::kLvq) {
      start_ = Train(table_, {.size = options_.size}).value().map;
    }
    undisturbed_ = Train(table_, options_, start_).value();
  }

  absl::StatusOr<TrainResult> TrainWith(Kept& kept, const ProgressCallback& progress = {}) const {
    return Train(table_, options_, start_, progress, kept.stop.get_token(), &kept);
  }

  void ExpectUndisturbed(const TrainResult& result) const {
    EXPECT_TRUE(result.map == undisturbed_.map);
    EXPECT_TRUE(result.history == undisturbed_.history);
    EXPECT_EQ(result.notes, undisturbed_.notes);
    EXPECT_EQ(result.quality.quantization_error, undisturbed_.quality.quantization_error);
  }

  Table table_;
  TrainOptions options_ = GetParam().options;
  Start start_;
  TrainResult undisturbed_;
};

TEST_P(EveryTraining, GoesOnFromAnyCheckpointToTheSameBytes) {
  Kept all;
  all.due = true;
  ExpectUndisturbed(TrainWith(all).value());
  const size_t per_epoch = options_.algorithm.has_value() ? 2 : 1;
  ASSERT_GE(all.saved.size(), per_epoch * undisturbed_.history.size());
  for (size_t i = 0; i < all.saved.size(); ++i) {
    Kept one;
    one.saved = {all.saved[i]};
    one.due = true;
    ExpectUndisturbed(TrainWith(one).value());
    EXPECT_EQ(one.saved.size(), all.saved.size() - i) << "it did not go on from checkpoint " << i;
  }
}

TEST_P(EveryTraining, LosesNothingByBeingStoppedAgainAndAgain) {
  Random random(1);
  Kept kept;
  absl::StatusOr<TrainResult> result = absl::CancelledError();
  size_t stops = 0;
  for (; absl::IsCancelled(result.status()); ++stops) {
    ASSERT_EQ(kept.saved.size(), stops);
    kept.stop = {};
    kept.looks_to_stop = 1 + random.Below(2);
    result = TrainWith(kept);
  }
  EXPECT_GT(stops, 2);
  ExpectUndisturbed(result.value());
}

TEST_P(EveryTraining, KeepsItsLastEpochIfStoppedWhileItIsJudged) {
  Kept kept;
  const auto stop_at_end = [&](int64_t done, int64_t total, const EpochRecord&) {
    if (done == total) kept.stop.request_stop();
  };
  ASSERT_TRUE(absl::IsCancelled(TrainWith(kept, stop_at_end).status()));
  kept.stop = {};
  kept.due = true;
  ExpectUndisturbed(TrainWith(kept).value());
  EXPECT_EQ(kept.saved.size(), 1);
}

const std::vector<Phase> kTwoPhases = {{3, 3, 1}, {2, 1, 0.5}};

INSTANTIATE_TEST_SUITE_P(
    Checkpoints, EveryTraining,
    ::testing::Values(
        Case{"Batch", {.schedule = kTwoPhases, .snapshots = {0, 2, 5}}},
        Case{"BatchSettling",
             {.neighborhood = NeighborhoodKind::kBubble,
              .schedule = std::vector<Phase>{{60, 2, 2}, {60, 0, 0}},
              .tolerance = 0.05},
             0.1},
        Case{"BatchCosine", {.schedule = kTwoPhases, .metric = Metric::kCosine}},
        Case{"Sequential",
             {.schedule = kTwoPhases,
              .algorithm = Algorithm::kSequential,
              .snapshots = {0, 100, 1500}}},
        Case{"SequentialRepelling",
             {.neighborhood = NeighborhoodKind::kMexicanHat,
              .init = Init::kRandom,
              .schedule = kTwoPhases,
              .algorithm = Algorithm::kSequential,
              .order = Order::kRandom},
             0.1},
        Case{"SequentialByWinsAndSteps",
             {.schedule = std::vector<Phase>{{.epochs = 0, .steps = 900}, {9, 1, 0}},
              .algorithm = Algorithm::kSequential,
              .metric = Metric::kCosine,
              .order = Order::kFile,
              .rate_decay = RateDecay::kWins,
              .tolerance = 0.01}},
        Case{"NeuralGas", {.schedule = kTwoPhases, .algorithm = Algorithm::kNeuralGas}},
        Case{"Lvq", {.schedule = std::vector<Phase>{{4, 0, 0}}, .algorithm = Algorithm::kLvq}}),
    ::testing::PrintToStringParamName());

TEST(Checkpoints, OneThatIsDamagedOrOfAnotherMapIsDataLoss) {
  const Table table = CloudTable({.rows = 100, .cols = 3});
  Kept kept;
  kept.due = true;
  ASSERT_TRUE(Train(table, {.size = GridSize{4, 4}}, {}, {}, {}, &kept).ok());
  EXPECT_TRUE(absl::IsDataLoss(Train(table, {.size = GridSize{4, 5}}, {}, {}, {}, &kept).status()));
  kept.saved.back()[kept.saved.back().size() / 2] ^= 1;
  EXPECT_TRUE(absl::IsDataLoss(Train(table, {.size = GridSize{4, 4}}, {}, {}, {}, &kept).status()));
}

}  // namespace
}  // namespace som::testing
