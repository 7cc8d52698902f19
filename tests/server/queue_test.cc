#include "server/jobs/queue.h"

#include <vector>

#include "gmock/gmock.h"

namespace som::server {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::vector<int64_t> StartAll(JobQueue& queue) {
  std::vector<int64_t> started;
  while (const std::optional<int64_t> id = queue.StartNext()) started.push_back(*id);
  return started;
}

TEST(JobQueue, OneThreadJobsShareTheThreadsButPassNobody) {
  JobQueue queue(3, 100);
  for (const int64_t id : {1, 2, 4}) queue.Add(id, {.work = 1, .threads = 1});
  queue.Add(3, {.work = 1, .threads = 3});
  EXPECT_THAT(StartAll(queue), ElementsAre(1, 2));
  queue.Finish(1);
  EXPECT_THAT(StartAll(queue), IsEmpty());
  queue.Finish(2);
  EXPECT_THAT(StartAll(queue), ElementsAre(3));
}

TEST(JobQueue, ASmallJobPassesOnlyIfItsMemoryIsFree) {
  JobQueue queue(1, 100);
  queue.Add(1, {.memory = 60, .work = 1000});
  queue.Add(2, {.memory = 41, .work = 1});
  queue.Add(3, {.memory = 40, .work = 1});
  EXPECT_THAT(StartAll(queue), ElementsAre(1, 3));
  EXPECT_EQ(queue.memory_reserved(), 100);
}

TEST(JobQueue, SmallJobsDoNotKeepALargeOneWaitingForEver) {
  JobQueue queue(1, 100);
  queue.Add(1, {.memory = 10, .work = 1000});
  queue.Add(2, {.memory = 100, .work = 1000});
  for (const int64_t id : {3, 4}) queue.Add(id, {.memory = 10, .work = 1});
  EXPECT_THAT(StartAll(queue), ElementsAre(1, 3));
  queue.Finish(1);
  EXPECT_THAT(StartAll(queue), IsEmpty());
  queue.Finish(3);
  EXPECT_THAT(StartAll(queue), ElementsAre(2));
}

TEST(JobQueue, ASuspectRunsAloneUntilItIsCleared) {
  JobQueue queue(4, 100);
  queue.Add(1, {.work = 1000, .alone = true});
  queue.Add(2, {.work = 1, .alone = true});
  queue.Add(3, {.work = 1});
  EXPECT_THAT(StartAll(queue), ElementsAre(1));
  queue.AllowCompany(1);
  EXPECT_THAT(StartAll(queue), ElementsAre(3));
}

TEST(JobQueue, AJobDoesNotRunBesideItself) {
  JobQueue queue(4, 100);
  queue.Add(1, {});
  EXPECT_THAT(StartAll(queue), ElementsAre(1));
  queue.Add(1, {});
  EXPECT_THAT(StartAll(queue), IsEmpty());
  queue.Finish(1);
  EXPECT_THAT(StartAll(queue), ElementsAre(1));
}

}  // namespace
}  // namespace som::server
