#include <bit>
#include <thread>

#include "core/search/cuda/gpu.h"
#include "core/search/searcher.h"
#include "gmock/gmock.h"
#include "tests/core/support/plain.h"
#include "tests/core/support/synthetic.h"
#include "tests/gpu/cases.h"
#include "tests/gpu/on_gpu.h"

namespace som::testing {
namespace {

using ::testing::AssertionFailure;
using ::testing::HasSubstr;
using GpuSearch = OnGpu;

::testing::AssertionResult GivesTheCpusBits(MatrixView codebook, const Measure& measure,
                                            MatrixView rows, int k) {
  const auto found = cuda::FindNearest(codebook, measure, rows, k);
  if (!found.ok()) return AssertionFailure() << found.status();
  const Matches expected = Searcher(codebook, measure).FindNearest(rows, k).value();
  for (int64_t i = 0; i < rows.rows() * k; ++i) {
    const Match ours = found->values()[i];
    const Match cpus = expected.values()[i];
    if (ours.unit == cpus.unit &&
        std::bit_cast<uint64_t>(ours.distance) == std::bit_cast<uint64_t>(cpus.distance)) {
      continue;
    }
    return AssertionFailure() << absl::StrFormat(
               "row %d, match %d of %d: unit %d at %a, not %d at %a", i / k, i % k + 1, k,
               ours.unit, ours.distance, cpus.unit, cpus.distance);
  }
  return ::testing::AssertionSuccess();
}

TEST_F(GpuSearch, AgreesWithThePlainSearch) {
  const Matrix rows = Cloud({.rows = 3000, .cols = 20, .clusters = 4, .missing = 0.05});
  const Matrix codebook = Cloud({.rows = 150, .cols = 20, .seed = 1, .clusters = 4});
  for (const int k : {1, 2, 3, 4, 5, 32}) {
    const auto matches = cuda::FindNearest(codebook, {}, rows, k);
    ASSERT_TRUE(matches.ok()) << matches.status();
    EXPECT_TRUE(AreNearest(*matches, codebook, {}, rows)) << k;
  }
}

TEST_F(GpuSearch, GivesTheCpusBitsWhereHalfPrecisionFails) {
  for (const int64_t features : {3, 40, 70}) {
    for (const SearchCase& test : GpuCases(8200, features, 300)) {
      for (const int k : {1, 2, 4}) {
        EXPECT_TRUE(GivesTheCpusBits(test.codebook, test.measure, test.rows, k)) << test.name;
      }
    }
  }
}

TEST_F(GpuSearch, GivesTheCpusBitsFrom1To2000Features) {
  for (const int64_t features : {1, 2, 17, 300, 2000}) {
    for (const SearchCase& test : GpuCases(200, features, 70)) {
      for (const int k : {1, 3, 6}) {
        EXPECT_TRUE(GivesTheCpusBits(test.codebook, test.measure, test.rows, k)) << test.name;
      }
    }
  }
}

TEST_F(GpuSearch, TakesEveryShape) {
  for (const int64_t features : {1, 32, 33, 64, 65, 2000}) {
    for (const int64_t units : {1, 2, 64, 129}) {
      for (const int64_t count : {0, 1, 257}) {
        const Matrix rows = Cloud({.rows = count, .cols = features});
        const Matrix codebook = Cloud({.rows = units, .cols = features, .seed = 1});
        EXPECT_TRUE(GivesTheCpusBits(codebook, {}, rows, std::min<int>(units, 2)))
            << count << " x " << features << " on " << units;
      }
    }
  }
}

TEST_F(GpuSearch, FindsAGapThatTheSampleMisses) {
  Matrix rows = Cloud({.rows = 300'000, .cols = 6, .clusters = 20});
  const Matrix codebook = DenseCodebook(rows, 1000);
  rows(123'457, 2) = NAN;
  EXPECT_TRUE(GivesTheCpusBits(codebook, {}, rows, 1));
}

TEST_F(GpuSearch, StreamsRowsThatDoNotFit) {
  CapMemory("4");
  const Matrix rows = Cloud({.rows = 60'001, .cols = 40, .clusters = 8});
  EXPECT_TRUE(GivesTheCpusBits(DenseCodebook(rows, 200), {}, rows, 2));
}

TEST_F(GpuSearch, FailsOnlyTheJobThatLacksMemory) {
  const Matrix rows = Cloud({.rows = 3000, .cols = 200});
  CapMemory("1");
  const absl::Status status = cuda::FindNearest(rows, {}, rows, 1).status();
  EXPECT_TRUE(absl::IsResourceExhausted(status)) << status;
  CapMemory("1GB");
  EXPECT_THAT(cuda::FindNearest(rows, {}, rows, 1).status().ToString(), HasSubstr("number of MiB"));
  CapMemory("100");
  EXPECT_TRUE(GivesTheCpusBits(rows, {}, rows, 1));
}

TEST_F(GpuSearch, ServesSeveralThreadsAtOnce) {
  std::vector<std::jthread> threads(4);
  for (uint64_t seed = 0; seed < threads.size(); ++seed) {
    threads[seed] = std::jthread([seed] {
      const Matrix rows = Cloud({.rows = 20'000, .cols = 24, .seed = seed, .clusters = 6});
      EXPECT_TRUE(GivesTheCpusBits(DenseCodebook(rows, 400), {}, rows, 2));
    });
  }
}

}  // namespace
}  // namespace som::testing
