#include "server/jobs/scheduler.h"

#include "core/base/limits.h"
#include "gmock/gmock.h"
#include "server/jobs/transitions.h"
#include "tests/server/fixtures.h"

namespace som::server {
namespace {

using testing::HasSubstr;

class SchedulerTest : public WithStore {
 protected:
  static Submission Quick() {
    Submission submission{.table = SomeRows()};
    submission.spec.set_map("map");
    return submission;
  }

  static Submission Endless() {
    Submission submission = Quick();
    v1::TrainOptions& options = *submission.spec.mutable_options();
    options.mutable_size()->set_rows(100);
    options.mutable_size()->set_cols(100);
    options.mutable_epochs()->set_rough(kMaxEpochs);
    return submission;
  }

  int64_t Submit(const Submission& submission) {
    return scheduler_->Submit(submission).value().id();
  }
  v1::Job Await(int64_t id) { return scheduler_->Await(id, std::chrono::minutes(1)).value(); }

  v1::JobState StateOf(int64_t id) { return scheduler_->Get(id).value().state(); }

  void Restart(const SchedulerOptions& options = {}) {
    scheduler_.reset();
    scheduler_ = Scheduler::Start(*store_, options).value();
  }

  // An endless job that leaves no memory for another.
  int64_t Block() {
    Restart({.memory_limit = PlanJob(*store_, Endless(), 1).value().job.cost().memory_bytes()});
    return Submit(Endless());
  }

  void AwaitEpochs(int64_t id, int32_t epochs) {
    while (scheduler_->Await(id, std::chrono::milliseconds(1)).value().progress().epochs_done() <
           epochs) {
      ASSERT_FALSE(HasEnded(scheduler_->Get(id).value()));
    }
  }

  std::unique_ptr<Scheduler> scheduler_ = Scheduler::Start(*store_, {}).value();
};

TEST_F(SchedulerTest, JobsWaitForMemoryAndThenRunInOrder) {
  const int64_t blocker = Block();
  const int64_t first = Submit(Quick());
  const int64_t second = Submit(Quick());
  EXPECT_EQ(scheduler_->CountUnfinished(), 3);
  EXPECT_THAT(scheduler_->Get(first).value().wait_reason(), HasSubstr("running jobs hold"));
  EXPECT_EQ(scheduler_->Cancel(blocker).value().state(), v1::JOB_STATE_CANCELLED);
  EXPECT_EQ(Await(second).result().revision(), 2);
  EXPECT_EQ(Await(first).result().revision(), 1);
  const JobCounts counts = scheduler_->Count();
  EXPECT_EQ(std::tuple(counts.queued, counts.running, counts.succeeded, counts.cancelled,
                       counts.memory_reserved),
            std::tuple(0, 0, 2, 1, 0));
  EXPECT_GE(counts.rows_trained, 2 * 10 * Await(first).progress().epochs_done());
}

TEST_F(SchedulerTest, ASmallJobPassesLongOnes) {
  const int64_t running = Submit(Endless());
  const int64_t waiting = Submit(Endless());
  EXPECT_EQ(Await(Submit(Quick())).state(), v1::JOB_STATE_SUCCEEDED);
  EXPECT_EQ(StateOf(running), v1::JOB_STATE_RUNNING);
  EXPECT_EQ(StateOf(waiting), v1::JOB_STATE_QUEUED);
}

TEST_F(SchedulerTest, AJobPastTheMemoryLimitIsRefusedAndLeavesNothing) {
  Restart({.memory_limit = 1 << 20});
  const absl::Status status = scheduler_->Submit(Quick()).status();
  EXPECT_TRUE(absl::IsResourceExhausted(status));
  EXPECT_THAT(status.ToString(), testing::ContainsRegex("about [0-9]+ MiB.* 1 MiB"));
  EXPECT_EQ(CountBlobs(), 0);
}

TEST_F(SchedulerTest, AJobFailsUnderALimitThatWasLoweredAndResumesUnderAHigherOne) {
  const int64_t id = Submit(Endless());
  Restart({.memory_limit = 1 << 20});
  EXPECT_THAT(Await(id).error().message(), HasSubstr("--memory-limit"));
  Restart();
  EXPECT_EQ(scheduler_->Resume(id).value().state(), v1::JOB_STATE_RUNNING);
}

TEST_F(SchedulerTest, AFullQueueRefusesUntilThereIsRoom) {
  Restart({.max_queued = 1});
  Submit(Endless());
  const int64_t waiting = Submit(Endless());
  EXPECT_THAT(scheduler_->Submit(Endless()).status().ToString(), HasSubstr("queue is full"));
  ASSERT_TRUE(scheduler_->Cancel(waiting).ok());
  EXPECT_TRUE(scheduler_->Submit(Endless()).ok());
}

TEST_F(SchedulerTest, OnlyTheJobsThatEndedLastAreKept) {
  Restart({.kept_jobs = 2});
  const int64_t longest = Submit(Endless());
  AwaitEpochs(longest, 1);
  const int64_t first = Await(Submit(Quick())).id();
  const int64_t second = Await(Submit(Quick())).id();
  ASSERT_TRUE(scheduler_->Cancel(longest).ok());
  EXPECT_TRUE(absl::IsNotFound(scheduler_->Get(first).status()));
  EXPECT_EQ(StateOf(second), v1::JOB_STATE_SUCCEEDED);
  EXPECT_EQ(StateOf(longest), v1::JOB_STATE_CANCELLED);

  Restart({.kept_jobs = 1});
  Await(Submit(Quick()));
  EXPECT_EQ(CountBlobs(), 4);  // One dataset and three revisions, but no checkpoint.
}

TEST_F(SchedulerTest, ShuttingDownKeepsEveryEpoch) {
  const int64_t id = Submit(Endless());
  AwaitEpochs(id, 3);
  scheduler_.reset();
  const JobRecord record = store_->jobs.Get(id).value();
  EXPECT_EQ(record.job.state(), v1::JOB_STATE_QUEUED);
  EXPECT_GE(record.job.progress().epochs_done(), 3);
  EXPECT_NE(record.checkpoint_blob, "");
  EXPECT_EQ(record.crashes, 0);
}

TEST_F(SchedulerTest, AJobThatKeepsKillingTheServerFailsAndCanBeResumed) {
  const int64_t id = Submit(Endless());
  scheduler_.reset();
  for (int crash = 0; crash < 10; ++crash) ASSERT_TRUE(RecordStart(*store_, id).ok());
  Restart();
  EXPECT_THAT(Await(id).error().message(), HasSubstr("died 10 times"));
  EXPECT_EQ(scheduler_->Resume(id).value().state(), v1::JOB_STATE_RUNNING);
}

TEST_F(SchedulerTest, ASuspectJobThatGetsAheadIsCleared) {
  const int64_t id = Submit(Endless());
  scheduler_.reset();
  for (int crash = 0; crash < 4; ++crash) ASSERT_TRUE(RecordStart(*store_, id).ok());
  Restart();
  while (store_->jobs.Get(id).value().crashes > 0) {
    ASSERT_FALSE(HasEnded(scheduler_->Await(id, std::chrono::milliseconds(10)).value()));
  }
  EXPECT_NE(store_->jobs.Get(id).value().checkpoint_blob, "");
}

TEST_F(SchedulerTest, RowsForOneJobAloneGoWhenItEnds) {
  Submission quick = Quick();
  Submission endless = Endless();
  quick.spec.set_discard_rows(true);
  endless.spec.set_discard_rows(true);
  const int64_t cancelled = Submit(endless);
  EXPECT_EQ(Await(Submit(quick)).result().dataset(), "");
  EXPECT_EQ(store_->datasets.Count().value(), 1);
  AwaitEpochs(cancelled, 1);
  ASSERT_TRUE(scheduler_->Cancel(cancelled).ok());
  scheduler_.reset();
  EXPECT_EQ(store_->datasets.Count().value(), 0);
  EXPECT_EQ(CountBlobs(), 1);
}

TEST_F(SchedulerTest, RowsForOneJobAloneOutlastAFailureUntilTheJobIsForgotten) {
  Submission endless = Endless();
  endless.spec.set_discard_rows(true);
  const int64_t id = Submit(endless);
  Restart({.memory_limit = 1 << 20});
  Restart();
  ASSERT_TRUE(scheduler_->Resume(id).ok());
  Restart({.memory_limit = 1 << 20});
  const v1::Job failed = Await(id);
  EXPECT_EQ(failed.state(), v1::JOB_STATE_FAILED);
  EXPECT_TRUE(store_->datasets.Open(failed.dataset()).ok());
  ASSERT_TRUE(ForgetOldJobs(*store_, 0).ok());
  EXPECT_EQ(store_->datasets.Count().value(), 0);
  EXPECT_EQ(CountBlobs(), 0);
}

TEST_F(SchedulerTest, ARepeatedRequestMakesNoSecondJob) {
  Submission submission = Quick();
  submission.request_id = "request";
  const int64_t id = Submit(submission);
  EXPECT_EQ(Submit(submission), id);
  Await(id);
  EXPECT_EQ(scheduler_->Submit(submission).value().state(), v1::JOB_STATE_SUCCEEDED);
  EXPECT_EQ(CountBlobs(), 2);  // One dataset and one revision.
}

TEST_F(SchedulerTest, AQueuedJobKeepsTheMapThatItStartsFrom) {
  Await(Submit(Quick()));
  const int64_t blocker = Block();
  Submission going_on = Quick();
  going_on.spec.set_init_map("map");
  const int64_t id = Submit(going_on);
  ASSERT_TRUE(store_->maps.Delete("map").ok());
  ASSERT_TRUE(scheduler_->Cancel(blocker).ok());
  EXPECT_EQ(Await(id).result().init_from(), "map@1");
  const size_t checkpoints = store_->jobs.Get(blocker).value().checkpoint_blob.empty() ? 0 : 1;
  EXPECT_EQ(CountBlobs(), 2 + checkpoints);
}

TEST_F(SchedulerTest, AFailureKeepsADatasetThatAnotherJobUsed) {
  const int64_t blocker = Submit(Endless());
  const std::string dataset = Await(Submit(Quick())).dataset();
  ASSERT_TRUE(scheduler_->Cancel(blocker).ok());
  ASSERT_TRUE(RecordStop(*store_, store_->jobs.Get(blocker).value().job, Invalid("")).ok());
  EXPECT_TRUE(store_->datasets.Open(dataset).ok());
}

TEST_F(SchedulerTest, AJobDoesNotResumeOnAnotherDatasetOfTheSameName) {
  const int64_t id = Submit(Endless());
  const std::string dataset = scheduler_->Cancel(id).value().dataset();
  ASSERT_TRUE(store_->datasets.Delete(dataset).ok());
  ASSERT_TRUE(store_->datasets.Add(dataset, SomeRows(), "").ok());
  EXPECT_TRUE(absl::IsFailedPrecondition(scheduler_->Resume(id).status()));
}

}  // namespace
}  // namespace som::server
