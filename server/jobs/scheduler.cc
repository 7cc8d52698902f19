#include "server/jobs/scheduler.h"

#include <utility>

#include "absl/cleanup/cleanup.h"
#include "proto/conventions.h"
#include "server/convert/summaries.h"
#include "server/jobs/job_run.h"
#include "server/jobs/transitions.h"
#include "server/log.h"
#include "server/memory.h"

// What callers ask of the scheduler. scheduler_runs.cc starts the jobs and sees them end.
namespace som::server {
namespace {

// For which Cancel waits, so that the checkpoint is usually there when it returns.
constexpr std::chrono::milliseconds kTimeToStop{500};

absl::Status WrongState(const v1::Job& job, const char* action) {
  return absl::FailedPreconditionError(absl::StrFormat("job %d has %s, so it cannot be %s",
                                                       job.id(), v1::WordFor(job.state()), action));
}

}  // namespace

absl::StatusOr<std::unique_ptr<Scheduler>> Scheduler::Start(Store& store,
                                                            const SchedulerOptions& options) {
  SOM_ASSIGN_OR_RETURN(const std::vector<int64_t> unfinished, store.jobs.Unfinished());
  std::unique_ptr<Scheduler> scheduler(new Scheduler(store, options));
  const std::lock_guard lock(scheduler->mutex_);
  for (const int64_t id : unfinished) {
    const absl::StatusOr<JobRecord> record = store.jobs.Get(id);
    if (record.ok()) {
      scheduler->Enqueue(*record);
    } else {
      LogError("the job cannot be read", {{"job", id}, {"error", record.status().ToString()}});
    }
  }
  scheduler->Dispatch();
  return scheduler;
}

Scheduler::~Scheduler() {
  std::unique_lock lock(mutex_);
  closing_ = true;
  for (const auto& [id, running] : running_) running.run->Stop();
  changed_.wait(lock, [&] { return running_.empty(); });
}

absl::Status Scheduler::CheckRoom() {
  const std::lock_guard lock(mutex_);
  return CheckRoomLocked();
}

absl::Status Scheduler::CheckRoomLocked() const {
  if (queue_.waiting() + arriving_ < options_.max_queued) return absl::OkStatus();
  return absl::ResourceExhaustedError(absl::StrFormat(
      "the queue is full, at %d jobs; try later, cancel some, or give somd a higher "
      "--max-queued-jobs",
      options_.max_queued));
}

absl::StatusOr<v1::Job> Scheduler::Submit(const Submission& submission) {
  SOM_ASSIGN_OR_RETURN(JobRecord record, PlanJob(store_, submission, options_.threads));
  std::unique_lock lock(mutex_);
  SOM_RETURN_IF_ERROR(queue_.CheckFits(record.job.cost().memory_bytes()));
  SOM_RETURN_IF_ERROR(CheckRoomLocked());
  int64_t id = 0;
  {
    ++arriving_;
    lock.unlock();
    const absl::Cleanup arrived = [&] {
      lock.lock();
      --arriving_;
    };
    SOM_ASSIGN_OR_RETURN(id, RecordJob(store_, submission, std::move(record)));
  }
  const MemoryRule rule(/*limited=*/false);  // What is recorded must reach the queue.
  SOM_ASSIGN_OR_RETURN(record, store_.jobs.Get(id));
  if (!HasEnded(record.job) && !RunOf(id) && !queue_.IsWaiting(id) && !unrecorded_.contains(id)) {
    LogInfo("job queued", {{"job", id}, {"map", record.job.spec().map()}});
    Enqueue(record);
  }
  Overlay(record.job);
  Dispatch();
  return std::move(record.job);
}

absl::StatusOr<v1::Job> Scheduler::Cancel(int64_t id) {
  std::unique_lock lock(mutex_);
  SOM_ASSIGN_OR_RETURN(v1::Job job, View(id));
  if (job.state() == v1::JOB_STATE_CANCELLED) return job;
  if (HasEnded(job) && !unrecorded_.contains(id)) return WrongState(job, "cancelled");
  const MemoryRule rule(/*limited=*/false);
  SOM_RETURN_IF_ERROR(RecordStop(store_, job, absl::CancelledError()));
  unrecorded_.erase(id);
  queue_.Withdraw(id);
  if (JobRun* run = RunOf(id)) {
    running_[id].cancelled = true;
    run->Stop();
  }
  SOM_ASSIGN_OR_RETURN(job, View(id));
  Ended(id, v1::JOB_STATE_CANCELLED);
  Dispatch();
  changed_.wait_for(lock, kTimeToStop, [&] { return !running_.contains(id); });
  return job;
}

absl::StatusOr<v1::Job> Scheduler::Resume(int64_t id) {
  const std::lock_guard lock(mutex_);
  SOM_ASSIGN_OR_RETURN(v1::Job job, View(id));
  if (job.has_result()) return WrongState(job, "resumed");
  if (!HasEnded(job)) return job;
  SOM_RETURN_IF_ERROR(queue_.CheckFits(job.cost().memory_bytes()));
  SOM_RETURN_IF_ERROR(CheckRoomLocked());
  const MemoryRule rule(/*limited=*/false);
  SOM_RETURN_IF_ERROR(RecordResumption(store_, id));
  unrecorded_.erase(id);
  SOM_ASSIGN_OR_RETURN(const JobRecord record, store_.jobs.Get(id));
  Enqueue(record);
  Dispatch();
  return View(id);
}

absl::StatusOr<v1::Job> Scheduler::Get(int64_t id) {
  const std::lock_guard lock(mutex_);
  return View(id);
}

absl::StatusOr<v1::Job> Scheduler::Await(int64_t id, std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, patience, [&] { return !RunOf(id) && !queue_.IsWaiting(id); });
  return View(id);
}

absl::StatusOr<v1::ListJobsResponse> Scheduler::List(const v1::ListJobsRequest& request) {
  const std::lock_guard lock(mutex_);
  SOM_ASSIGN_OR_RETURN(v1::ListJobsResponse page, store_.jobs.List(request));
  for (v1::Job& job : *page.mutable_jobs()) Overlay(job);
  return page;
}

JobCounts Scheduler::Count() {
  const std::lock_guard lock(mutex_);
  JobCounts counts = past_;
  counts.queued = queue_.waiting();
  counts.memory_reserved = queue_.memory_reserved();
  for (const auto& [id, running] : running_) {
    counts.running += running.cancelled ? 0 : 1;
    counts.rows_trained += running.run->rows_trained();
  }
  return counts;
}

int64_t Scheduler::CountUnfinished() {
  const JobCounts counts = Count();
  return counts.queued + counts.running;
}

JobRun* Scheduler::RunOf(int64_t id) const {
  const auto found = running_.find(id);
  return found == running_.end() || found->second.cancelled ? nullptr : found->second.run.get();
}

// Adds what the store does not know.
void Scheduler::Overlay(v1::Job& job) const {
  if (const JobRun* run = RunOf(job.id())) job = run->job();
  if (const auto cause = unrecorded_.find(job.id()); cause != unrecorded_.end()) {
    MarkStopped(cause->second, job);
  }
  job.set_wait_reason(queue_.WaitReason(job.id()));
  Abridge(*job.mutable_spec()->mutable_options());
}

absl::StatusOr<v1::Job> Scheduler::View(int64_t id) const {
  JobRecord record;
  record.job.set_id(id);
  if (RunOf(id) == nullptr) {
    SOM_ASSIGN_OR_RETURN(record, store_.jobs.Get(id));
  }
  Overlay(record.job);
  return std::move(record.job);
}

}  // namespace som::server
