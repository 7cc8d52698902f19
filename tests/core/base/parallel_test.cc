#include "core/base/parallel.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <latch>

#include "gmock/gmock.h"

namespace som {
namespace {

int Niceness() { return getpriority(PRIO_PROCESS, gettid()); }

TEST(RunInBackground, UsesEveryThreadAtLowPriorityAndLeavesOursAlone) {
  constexpr int kThreads = 3;
  const int before = Niceness();
  std::vector<int> seen(kThreads);
  RunInBackground(kThreads, [&] {
    EXPECT_EQ(ThreadCount(), kThreads);
    std::latch all_here(kThreads);
    ParallelFor(kThreads, 1, [&](int64_t, int64_t) {
      all_here.arrive_and_wait();
      seen[ThreadIndex()] = Niceness();
    });
  });
  EXPECT_THAT(seen, testing::Each(std::min(before + 5, 19)));
  EXPECT_EQ(Niceness(), before);
}

TEST(RunInBackground, HandsBackWhatALoopThrows) {
  const auto fail = [] { ParallelFor(100, 1, [](int64_t, int64_t) { throw std::bad_alloc(); }); };
  for (const int threads : {1, 4}) EXPECT_THROW(RunInBackground(threads, fail), std::bad_alloc);
}

}  // namespace
}  // namespace som
