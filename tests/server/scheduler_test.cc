#include "server/jobs/scheduler.h"

#include "core/base/limits.h"
#include "tests/server/fixtures.h"

namespace som::server {
namespace {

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

  std::unique_ptr<Scheduler> scheduler_ = Scheduler::Start(*store_, 1).value();
};

TEST_F(SchedulerTest, JobsRunInOrder) {
  const int64_t blocker = Submit(Endless());
  const int64_t first = Submit(Quick());
  const int64_t second = Submit(Quick());
  EXPECT_EQ(scheduler_->CountUnfinished(), 3);
  EXPECT_EQ(scheduler_->Cancel(blocker).value().state(), v1::JOB_STATE_CANCELLED);
  EXPECT_EQ(Await(second).result().revision(), 2);
  EXPECT_EQ(Await(first).result().revision(), 1);
  EXPECT_EQ(scheduler_->CountUnfinished(), 0);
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
  const int64_t blocker = Submit(Endless());
  Submission going_on = Quick();
  going_on.spec.set_init_map("map");
  const int64_t id = Submit(going_on);
  ASSERT_TRUE(store_->maps.Delete("map").ok());
  ASSERT_TRUE(scheduler_->Cancel(blocker).ok());
  EXPECT_EQ(Await(id).result().init_from(), "map@1");
  EXPECT_EQ(CountBlobs(), 2);
}

TEST_F(SchedulerTest, AFailureKeepsADatasetThatAnotherJobUsed) {
  const std::string dataset = Await(Submit(Quick())).dataset();
  const int64_t blocker = Submit(Endless());
  ASSERT_TRUE(scheduler_->Cancel(blocker).ok());
  ASSERT_TRUE(RecordStop(*store_, store_->jobs.Get(blocker).value(), absl::InternalError("")).ok());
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
