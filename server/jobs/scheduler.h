#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>

#include "server/jobs/queue.h"
#include "server/jobs/scheduler_options.h"
#include "server/jobs/submission.h"
#include "server/store/store.h"

namespace som::server {

class JobRun;

struct JobCounts {
  int64_t queued = 0;
  int64_t running = 0;
  int64_t memory_reserved = 0;  // In bytes.
  // Since the server started.
  int64_t succeeded = 0;
  int64_t failed = 0;
  int64_t cancelled = 0;
  int64_t rows_trained = 0;  // Rows times epochs.
};

// Runs the store's jobs as JobQueue allows, each on a thread of its own. Safe to use from many
// threads.
class Scheduler {
 public:
  // Takes up the jobs that were unfinished when the store was last used.
  static absl::StatusOr<std::unique_ptr<Scheduler>> Start(Store& store,
                                                          const SchedulerOptions& options);
  // The running jobs write their checkpoints, and stay queued in the store.
  ~Scheduler();

  // Whether the queue has room, for a refusal before the upload.
  absl::Status CheckRoom();
  absl::StatusOr<v1::Job> Submit(const Submission& submission);
  absl::StatusOr<v1::Job> Cancel(int64_t id);
  absl::StatusOr<v1::Job> Resume(int64_t id);

  absl::StatusOr<v1::Job> Get(int64_t id);
  // The job as soon as it has ended, or as it stands after `patience`.
  absl::StatusOr<v1::Job> Await(int64_t id, std::chrono::milliseconds patience);
  absl::StatusOr<v1::ListJobsResponse> List(const v1::ListJobsRequest& request);

  JobCounts Count();
  int64_t CountUnfinished();

 private:
  struct Running {
    std::shared_ptr<JobRun> run;
    bool cancelled = false;  // It is on record as such, and only has yet to stop.
  };

  Scheduler(Store& store, const SchedulerOptions& options)
      : store_(store), options_(options), queue_(options.threads, options.memory_limit) {}

  void Work(JobRun& run);

  // These need the lock.
  absl::Status CheckRoomLocked() const;
  JobRun* RunOf(int64_t id) const;
  void Enqueue(const JobRecord& record);
  void Dispatch();
  absl::Status Launch(int64_t id);
  void Conclude(JobRun& run, absl::StatusOr<StagedRevision>& revision);
  void Fail(const v1::Job& job, const absl::Status& cause);
  void Ended(int64_t id, v1::JobState state);
  void Overlay(v1::Job& job) const;
  absl::StatusOr<v1::Job> View(int64_t id) const;

  Store& store_;
  SchedulerOptions options_;
  std::mutex mutex_;
  std::condition_variable changed_;  // A job or a run has ended.
  JobQueue queue_;
  int64_t arriving_ = 0;  // Submissions that have a place in the queue, and are being stored.
  std::map<int64_t, Running> running_;
  // Failures that the store could not take. There the jobs are still queued, for the next start.
  std::map<int64_t, absl::Status> unrecorded_;
  JobCounts past_;  // Of the runs and jobs that have ended.
  bool closing_ = false;
};

}  // namespace som::server
