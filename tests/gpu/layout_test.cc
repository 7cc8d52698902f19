#include "core/search/cuda/layout.h"

#include "gmock/gmock.h"

namespace som::cuda {
namespace {

constexpr int64_t kMiB = 1 << 20;

int64_t BytesTaken(const Dimensions& dimensions, const Layout& layout) {
  DeviceMemory memory(/*only_count=*/true);
  TakeArrays(memory, dimensions, layout);
  return memory.bytes();
}

TEST(Layout, StaysWithinItsBudgetAndCoversEveryRow) {
  for (const int64_t rows : {int64_t{1}, int64_t{70'000}, int64_t{5'000'000'000}}) {
    for (const int features : {1, 50, 2000}) {
      for (const int64_t budget : {64 * kMiB, 1000 * kMiB, 80'000 * kMiB}) {
        SCOPED_TRACE(absl::StrFormat("%d x %d in %d", rows, features, budget));
        const Dimensions dimensions{rows, features, 1024, 2, true, true, true};
        const Layout layout = PlanLayout(dimensions, budget).value();
        EXPECT_LE(BytesTaken(dimensions, layout), budget);
        EXPECT_EQ(layout.resident_rows<rows, layout.streamed_slab_rows> 0);
      }
    }
  }
}

TEST(Layout, KeepsRowsOnlyForTraining) {
  Dimensions dimensions{.rows = 10'000'000, .features = 50, .units = 1024};
  EXPECT_EQ(PlanLayout(dimensions, 80'000 * kMiB)->resident_rows, 0);
  dimensions.training = true;
  EXPECT_EQ(PlanLayout(dimensions, 80'000 * kMiB)->resident_rows, dimensions.rows);
  const Layout part = PlanLayout(dimensions, 2000 * kMiB).value();
  EXPECT_GT(part.resident_rows, 0);
  EXPECT_GT(BytesTaken(dimensions, part), 1990 * kMiB);
}

TEST(Layout, RefusesAMapThatDoesNotFit) {
  const auto layout = PlanLayout({.rows = 1000, .features = 500, .units = 40'000}, 64 * kMiB);
  EXPECT_TRUE(absl::IsResourceExhausted(layout.status()));
  EXPECT_THAT(layout.status().ToString(), ::testing::HasSubstr("40000 units and 500 features"));
}

}  // namespace
}  // namespace som::cuda
