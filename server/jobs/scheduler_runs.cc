// How the scheduler starts jobs, and sees them end.

#include <thread>
#include <utility>

#include "core/base/parallel.h"
#include "proto/conventions.h"
#include "server/guard.h"
#include "server/jobs/job_run.h"
#include "server/jobs/scheduler.h"
#include "server/jobs/training.h"
#include "server/jobs/transitions.h"
#include "server/log.h"
#include "server/memory.h"

namespace som::server {
namespace {

// A job fails once the server has died under it this often with no progress between. Its last try
// is alone, so that it is not blamed for another job.
constexpr int64_t kMostCrashes = 10;

absl::Status CheckCrashes(const JobRecord& record) {
  if (record.crashes < kMostCrashes) return absl::OkStatus();
  return absl::AbortedError(absl::StrFormat(
      "the server died %d times in a row while it ran this job, which may be the cause; see its "
      "log and its memory limit, then try again with `som job resume %d`",
      record.crashes, record.job.id()));
}

}  // namespace

void Scheduler::Enqueue(const JobRecord& record) {
  const v1::JobCost& cost = record.job.cost();
  // The limit may have been lowered since the job was accepted.
  absl::Status refusal = queue_.CheckFits(cost.memory_bytes());
  refusal.Update(CheckCrashes(record));
  if (!refusal.ok()) return Fail(record.job, refusal);
  queue_.Add(record.job.id(), {.memory = cost.memory_bytes(),
                               .work = cost.work(),
                               .threads = cost.parallel() ? options_.threads : 1,
                               .alone = record.crashes == kMostCrashes - 1});
}

void Scheduler::Dispatch() {
  while (!closing_) {
    const std::optional<int64_t> id = queue_.StartNext();
    if (!id) break;
    const absl::Status status = Guard([&] { return Launch(*id); });
    if (status.ok()) continue;
    running_.erase(*id);
    queue_.Finish(*id);
    v1::Job job;
    job.set_id(*id);
    Fail(job, status);
  }
}

absl::Status Scheduler::Launch(int64_t id) {
  SOM_ASSIGN_OR_RETURN(JobRecord record, store_.jobs.Get(id));
  const auto advanced = [this, id] {
    const std::lock_guard lock(mutex_);
    queue_.AllowCompany(id);
    Dispatch();
  };
  const auto run =
      std::make_shared<JobRun>(store_, std::move(record), options_.checkpoint_interval, advanced);
  running_[id] = {.run = run};
  // The destructor waits for it, by way of `changed_`.
  std::thread([this, run] { Work(*run); }).detach();
  return absl::OkStatus();
}

void Scheduler::Work(JobRun& run) {
  const v1::Job& job = run.record().job;
  const int64_t id = job.id();
  absl::StatusOr<StagedRevision> revision = Guard([&]() -> absl::StatusOr<StagedRevision> {
    LogInfo("job started", {{"job", id},
                            {"map", job.spec().map()},
                            {"dataset", job.dataset()},
                            {"epochs_done", job.progress().epochs_done()}});
    SOM_RETURN_IF_ERROR(run.Begin());
    SpareMemory::MakeRoom(job.cost().memory_bytes());
    absl::StatusOr<StagedRevision> result;
    RunInBackground(options_.threads, [&] { result = RunJob(store_, run); });
    return result;
  });

  std::unique_lock lock(mutex_);
  Conclude(run, revision);
  revision = absl::CancelledError();  // Removes a blob that was not kept.
  past_.rows_trained += run.rows_trained();
  running_.erase(id);
  queue_.Finish(id);
  Dispatch();
  std::notify_all_at_thread_exit(changed_, std::move(lock));
}

void Scheduler::Conclude(JobRun& run, absl::StatusOr<StagedRevision>& revision) {
  const v1::Job job = run.job();
  if (RunOf(job.id()) == nullptr || absl::IsCancelled(revision.status())) {
    return RecordPause(store_, job.id()).IgnoreError();  // At worst, it counts as a crash.
  }
  const absl::Status outcome = Guard(
      [&] { return revision.ok() ? RecordSuccess(store_, job, *revision) : revision.status(); });
  if (!outcome.ok()) return Fail(job, outcome);
  Ended(job.id(), v1::JOB_STATE_SUCCEEDED);
}

void Scheduler::Fail(const v1::Job& job, const absl::Status& cause) {
  LogError("job error", {{"job", job.id()}, {"error", cause.ToString()}});
  if (!Guard([&] { return RecordStop(store_, job, cause); }).ok()) unrecorded_[job.id()] = cause;
  Ended(job.id(), v1::JOB_STATE_FAILED);
}

void Scheduler::Ended(int64_t id, v1::JobState state) {
  LogInfo("job " + v1::WordFor(state), {{"job", id}});
  if (state == v1::JOB_STATE_SUCCEEDED) ++past_.succeeded;
  if (state == v1::JOB_STATE_FAILED) ++past_.failed;
  if (state == v1::JOB_STATE_CANCELLED) ++past_.cancelled;
  ForgetOldJobs(store_, options_.kept_jobs).IgnoreError();  // The next job's end tries again.
  changed_.notify_all();
}

}  // namespace som::server
