#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <stop_token>
#include <thread>

#include "server/jobs/training.h"
#include "server/store/store.h"

namespace som::server {

bool HasEnded(const v1::Job& job);

// Runs the store's jobs, one at a time and oldest first. Safe to use from many threads.
// Destroying it stops the running job, which stays queued in the store.
class Scheduler {
 public:
  // Takes up the jobs that were unfinished when the store was last used.
  static absl::StatusOr<std::unique_ptr<Scheduler>> Start(Store& store, int threads);

  absl::StatusOr<v1::Job> Submit(const Submission& submission);
  // Returns once the job has stopped.
  absl::StatusOr<v1::Job> Cancel(int64_t id);
  absl::StatusOr<v1::Job> Resume(int64_t id);

  absl::StatusOr<v1::Job> Get(int64_t id);
  // The job as soon as it has ended, or as it stands after `patience`.
  absl::StatusOr<v1::Job> Await(int64_t id, std::chrono::milliseconds patience);
  absl::StatusOr<v1::ListJobsResponse> List(const v1::ListJobsRequest& request);
  int64_t CountUnfinished();

 private:
  // What the store does not know of the running job.
  struct Running {
    v1::Job job;
    std::stop_source stop;
  };

  Scheduler(Store& store, int threads) : store_(store), threads_(threads) {}

  void Work(const std::stop_token& shutdown);
  absl::Status Run(JobRecord record, std::unique_lock<std::mutex>& lock,
                   const std::stop_token& shutdown);
  ProgressCallback TrackProgress();

  // These need the lock.
  bool IsRunning(int64_t id) const { return running_ && running_->job.id() == id; }
  absl::StatusOr<v1::Job> View(int64_t id);

  Store& store_;
  int threads_;
  std::mutex mutex_;
  std::condition_variable_any changed_;  // A job was queued or has ended.
  std::set<int64_t> queue_;
  std::optional<Running> running_;
  std::jthread worker_;  // Last, so that it has stopped before the rest is destroyed.
};

}  // namespace som::server
