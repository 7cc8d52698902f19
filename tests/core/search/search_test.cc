#include <algorithm>
#include <cstring>
#include <mutex>

#include "core/search/box_search.h"
#include "core/search/chunk_search.h"
#include "core/search/searcher.h"
#include "core/search/winner_tracker.h"
#include "gmock/gmock.h"
#include "tests/core/support/hard_inputs.h"
#include "tests/core/support/plain.h"
#include "tests/core/support/synthetic.h"

namespace som::testing {
namespace {

// Bit for bit, since an empty row's distance is NaN.
bool Same(const Matches& a, const Matches& b) {
  return std::ranges::equal(a.values(), b.values(), [](const Match& x, const Match& y) {
    return x.unit == y.unit && (x.distance == y.distance || x.unit == kNoUnit);
  });
}

std::vector<Method> EveryMethod(Metric metric) {
  if (metric == Metric::kManhattan || metric == Metric::kChebyshev) return {{Precision::kFloat32}};
  return {{Precision::kFloat32}, {Precision::kInt16}, {Precision::kInt16, 15}};
}

struct Size {
  int64_t rows;
  int64_t units;
  int64_t features;
};

class HardSearch : public ::testing::TestWithParam<std::tuple<Metric, Size>> {};

// The first result is judged in float64, and all the others must have the same bits.
TEST_P(HardSearch, IsExactWithEveryMethodAndSimdTarget) {
  const Metric metric = std::get<Metric>(GetParam());
  const Size size = std::get<Size>(GetParam());
  int round = 0;
  for (const HardInput& input : HardInputs(size.rows, size.units, size.features)) {
    for (const bool masked : {false, true}) {
      const Measure measure{metric, masked ? HardMask(size.features) : std::vector<double>()};
      const int k = std::min<int64_t>(size.units, std::array{1, 2, 1, 5, 2, 20, 70}[round++ % 7]);
      SCOPED_TRACE(input.name + (masked ? ", masked, k = " : ", k = ") + std::to_string(k));
      Matches first;
      ForEachSimdTarget([&] {
        for (const Method method : EveryMethod(metric)) {
          const Matches matches =
              *Searcher(input.codebook, measure, {method}).FindNearest(input.rows, k);
          if (first.rows() == 0) {
            EXPECT_TRUE(AreNearest(first = matches, input.codebook, measure, input.rows));
          }
          EXPECT_TRUE(Same(matches, first))
              << (method.precision == Precision::kInt16 ? "int16" : "float32") << ", axes "
              << method.axes << ": "
              << AreNearest(matches, input.codebook, measure, input.rows).message();
        }
      });
    }
  }
}

INSTANTIATE_TEST_SUITE_P(
    , HardSearch,
    ::testing::Combine(::testing::Values(Metric::kEuclidean, Metric::kManhattan, Metric::kChebyshev,
                                         Metric::kCosine),
                       ::testing::Values(Size{31, 1, 3}, Size{61, 35, 1}, Size{61, 177, 13},
                                         Size{43, 2'700, 2}, Size{25, 200, 70},
                                         Size{7, 19, 2'000})),
    [](const auto& named) {
      const Size size = std::get<1>(named.param);
      return absl::StrFormat("%s_%dx%d", NameOf(std::get<0>(named.param)), size.units,
                             size.features);
    });

TEST(BoxSearch, IsExactOnEverySimdTarget) {
  int round = 0;
  for (const Size size :
       {Size{2'100, 70, 1}, Size{9'000, 20, 2}, Size{2'100, 50, 4}, Size{2'100, 2, 6}}) {
    for (const HardInput& input : HardInputs(size.rows, size.units, size.features)) {
      const bool masked = ++round % 3 == 0;
      const Measure measure{.mask = masked ? HardMask(size.features) : std::vector<double>()};
      for (const int k : {1, 2}) {
        SCOPED_TRACE(absl::StrFormat("%s, %d features, k = %d", input.name, size.features, k));
        ASSERT_TRUE(BoxesSuit(measure, input.rows, size.units, k));
        Matches first;
        ForEachSimdTarget([&] {
          const Matches matches = *Searcher(input.codebook, measure).FindNearest(input.rows, k);
          if (first.rows() == 0) {
            EXPECT_TRUE(AreNearest(first = matches, input.codebook, measure, input.rows));
          }
          EXPECT_TRUE(Same(matches, first));
        });
      }
    }
  }
}

// Update() gives winners without measuring distances, and starts from what it found before.
TEST(WinnerTracker, FollowsAChangingCodebookExactly) {
  for (const Size size :
       {Size{700, 300, 3}, Size{2'100, 40, 3}, Size{600, 100, 24}, Size{520, 170, 100}}) {
    const std::vector<HardInput> inputs = HardInputs(size.rows, size.units, size.features, 5);
    for (const Metric metric : {Metric::kEuclidean, Metric::kCosine}) {
      for (const HardInput& input : inputs) {
        SCOPED_TRACE(input.name + " " + NameOf(metric) + " " + std::to_string(size.features));
        WinnerTracker tracker(input.rows, {metric}, 1000);
        std::vector<int32_t> winners(size.rows, kNoUnit);
        std::mutex mutex;
        const auto follow = [&](std::span<const Move> moves) {
          const std::lock_guard lock(mutex);
          for (const auto [row, values, from, to] : moves) {
            EXPECT_EQ(std::exchange(winners[row], to), from);
            EXPECT_EQ(std::memcmp(values, &input.rows(row, 0), size.features * sizeof(float)), 0);
          }
        };
        for (const Matrix* codebook : {&input.codebook, &inputs[0].codebook, &input.codebook}) {
          ASSERT_TRUE(tracker.Update(*codebook, follow, {}).ok());
        }
        const Matches best = tracker.FindNearest(input.codebook, 2, {}).value();
        ASSERT_TRUE(AreNearest(best, input.codebook, {metric}, input.rows));
        for (int64_t i = 0; i < size.rows; ++i) ASSERT_EQ(winners[i], best(i, 0).unit) << i;
      }
    }
  }
}

// Small steps let it skip tiles on what it remembers, and add up to many new winners.
TEST(WinnerTracker, FollowsADriftingCodebookExactly) {
  for (const Size size : {Size{900, 400, 2}, Size{600, 100, 13}, Size{520, 180, 100}}) {
    for (const Metric metric : {Metric::kEuclidean, Metric::kManhattan, Metric::kCosine}) {
      CloudSpec spec{.rows = size.rows, .cols = size.features, .clusters = 6, .decay = 0.8};
      spec.missing = size.features == 13 ? 0.05 : 0;
      const Matrix rows = Cloud(spec);
      spec = {.rows = size.units, .cols = size.features, .seed = 1, .clusters = 6, .decay = 0.8};
      const Matrix start = Cloud(spec);
      spec.seed = 2;
      const Matrix goal = Cloud(spec);
      ForEachSimdTarget([&] {
        WinnerTracker tracker(rows, {metric}, 1000);
        Matrix codebook = start;
        for (int step = 0; step < 12; ++step) {
          // A few units dash, which a sample of the units does not show.
          for (int64_t unit = 0; unit < size.units; ++unit) {
            for (int64_t j = 0; j < size.features; ++j) {
              codebook(unit, j) +=
                  (goal(unit, j) - start(unit, j)) * (unit % 50 == 17 ? 0.08 : 0.004);
            }
          }
          ASSERT_TRUE(tracker.Update(codebook, [](auto /*moves*/) {}, {}).ok());
          const Matches best = *Searcher(codebook, {metric}).FindNearest(rows, 1);
          ASSERT_TRUE(std::ranges::equal(tracker.winners(), best.values(), {}, {}, &Match::unit))
              << NameOf(metric) << ", " << size.features << " features, step " << step;
        }
      });
    }
  }
}

TEST(Searcher, KeepsTheOrderOfRowsAcrossChunks) {
  const Matrix rows = Cloud({.rows = 140'000, .cols = 2, .clusters = 7});
  const Matrix codebook = Cloud({.rows = 200, .cols = 2, .seed = 1, .clusters = 7});
  for (const Measure& measure : {Measure{Metric::kEuclidean}, Measure{Metric::kManhattan}}) {
    EXPECT_TRUE(
        AreNearest(*Searcher(codebook, measure).FindNearest(rows, 1), codebook, measure, rows));
  }
}

TEST(Searcher, StaysExactAsAStreamOfSmallSearchesChangesItsMethod) {
  const Matrix rows = Cloud({.rows = 6'000, .cols = 100, .decay = 1});
  const Matrix codebook = Cloud({.rows = 200, .cols = 100, .seed = 1, .decay = 1});
  const Searcher searcher(codebook, {});
  for (int64_t begin = 0; begin < rows.rows(); begin += 100) {
    const MatrixView some = rows.view().Slice(begin, begin + (begin % 300 == 0 ? 1 : 100));
    EXPECT_TRUE(AreNearest(*searcher.FindNearest(some, 1), codebook, {}, some));
  }
}

TEST(Searcher, IsExactWhereFloat32SumsSayNothing) {
  const Matrix rows = Cloud({.rows = 3, .cols = 400'000});
  const Matrix codebook = Cloud({.rows = 5, .cols = 400'000, .seed = 1});
  EXPECT_TRUE(AreNearest(*Searcher(codebook, {}).FindNearest(rows, 2), codebook, {}, rows));
}

TEST(Searcher, StopsWhenAsked) {
  const Matrix rows = Cloud({.rows = 10, .cols = 2});
  std::stop_source source;
  source.request_stop();
  EXPECT_TRUE(
      absl::IsCancelled(Searcher(rows, {}).FindNearest(rows, 1, source.get_token()).status()));
}

Method Chosen(const Matrix& rows, const Matrix& codebook) {
  const std::vector<Method> methods = MethodsFor(Metric::kEuclidean, codebook.rows(), rows.cols());
  std::unique_ptr<TileTree> tree;
  const auto tree_for = [&](size_t i) -> const TileTree& {
    const auto frame = std::make_shared<Frame>(Measure{}, methods[i], rows);
    return *(tree = std::make_unique<TileTree>(frame, codebook, CompactOrder(*frame, codebook)));
  };
  return methods[ChooseMethod(methods, {rows, codebook.rows(), 1, 20}, tree_for)];
}

TEST(MethodChoice, FollowsTheData) {
  const auto choose = [](CloudSpec spec) {
    spec.rows = 2'000;
    const Matrix rows = Cloud(spec);
    spec.rows = 400;
    spec.seed = 1;
    return Chosen(rows, Cloud(spec));
  };
  EXPECT_GT(choose({.cols = 400, .decay = 1}).axes, 0);
  EXPECT_EQ(choose({.cols = 400}), (Method{Precision::kInt16}));
  EXPECT_EQ(choose({.cols = 32, .clusters = 2, .separation = 100}), (Method{Precision::kFloat32}));
}

}  // namespace
}  // namespace som::testing
