#include "server/jobs/scheduler.h"

#include <utility>

#include "core/base/parallel.h"
#include "proto/conventions.h"
#include "server/convert/summaries.h"
#include "server/guard.h"
#include "server/log.h"

namespace som::server {
namespace {

using Clock = std::chrono::steady_clock;

absl::Status WrongState(const v1::Job& job, const char* action) {
  return absl::FailedPreconditionError(absl::StrFormat("job %d has %s, so it cannot be %s",
                                                       job.id(), v1::WordFor(job.state()), action));
}

}  // namespace

bool HasEnded(const v1::Job& job) {
  return job.state() != v1::JOB_STATE_QUEUED && job.state() != v1::JOB_STATE_RUNNING;
}

absl::StatusOr<std::unique_ptr<Scheduler>> Scheduler::Start(Store& store, int threads) {
  SOM_ASSIGN_OR_RETURN(const std::vector<int64_t> unfinished, store.jobs.Unfinished());
  std::unique_ptr<Scheduler> scheduler(new Scheduler(store, threads));
  scheduler->queue_.insert(unfinished.begin(), unfinished.end());
  scheduler->worker_ = std::jthread(
      [self = scheduler.get()](const std::stop_token& shutdown) { self->Work(shutdown); });
  return scheduler;
}

absl::StatusOr<v1::Job> Scheduler::Submit(const Submission& submission) {
  SOM_ASSIGN_OR_RETURN(const int64_t id, RecordJob(store_, submission));
  const std::lock_guard lock(mutex_);
  SOM_ASSIGN_OR_RETURN(v1::Job job, View(id));
  if (job.state() == v1::JOB_STATE_QUEUED) queue_.insert(id);
  changed_.notify_all();
  return job;
}

absl::StatusOr<v1::Job> Scheduler::Cancel(int64_t id) {
  std::unique_lock lock(mutex_);
  if (IsRunning(id)) {
    std::stop_source stop = running_->stop;
    stop.request_stop();
    changed_.wait(lock, [&] { return !running_ || running_->stop != stop; });
  }
  SOM_ASSIGN_OR_RETURN(JobRecord record, store_.jobs.Get(id));
  if (!HasEnded(record.job) && !IsRunning(id)) {
    SOM_RETURN_IF_ERROR(RecordStop(store_, std::move(record), absl::CancelledError()));
    queue_.erase(id);
    changed_.notify_all();
  } else if (record.job.outcome_case() != v1::Job::OUTCOME_NOT_SET) {
    return WrongState(record.job, "cancelled");
  }
  return View(id);
}

absl::StatusOr<v1::Job> Scheduler::Resume(int64_t id) {
  const std::lock_guard lock(mutex_);
  SOM_ASSIGN_OR_RETURN(JobRecord record, store_.jobs.Get(id));
  if (record.job.has_result()) return WrongState(record.job, "resumed");
  if (HasEnded(record.job)) SOM_RETURN_IF_ERROR(RecordResumption(store_, std::move(record)));
  if (!IsRunning(id)) queue_.insert(id);
  changed_.notify_all();
  return View(id);
}

absl::StatusOr<v1::Job> Scheduler::Get(int64_t id) {
  const std::lock_guard lock(mutex_);
  return View(id);
}

absl::StatusOr<v1::Job> Scheduler::Await(int64_t id, std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  const bool settled =
      changed_.wait_for(lock, patience, [&] { return !IsRunning(id) && !queue_.contains(id); });
  SOM_ASSIGN_OR_RETURN(v1::Job job, View(id));
  if (settled && !HasEnded(job)) {
    return absl::UnavailableError(absl::StrFormat(
        "the server could not record how job %1$d ended; see its log, then `som job resume %1$d`",
        id));
  }
  return job;
}

absl::StatusOr<v1::ListJobsResponse> Scheduler::List(const v1::ListJobsRequest& request) {
  const std::lock_guard lock(mutex_);
  SOM_ASSIGN_OR_RETURN(v1::ListJobsResponse page, store_.jobs.List(request));
  for (v1::Job& job : *page.mutable_jobs()) {
    if (IsRunning(job.id())) job = running_->job;
    Abridge(*job.mutable_spec()->mutable_options());
  }
  return page;
}

int64_t Scheduler::CountUnfinished() {
  const std::lock_guard lock(mutex_);
  return std::ssize(queue_) + (running_ ? 1 : 0);
}

absl::StatusOr<v1::Job> Scheduler::View(int64_t id) {
  JobRecord record;
  if (IsRunning(id)) {
    record.job = running_->job;
  } else {
    SOM_ASSIGN_OR_RETURN(record, store_.jobs.Get(id));
  }
  Abridge(*record.job.mutable_spec()->mutable_options());
  return std::move(record.job);
}

void Scheduler::Work(const std::stop_token& shutdown) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, shutdown, [&] { return !queue_.empty(); }) &&
         !shutdown.stop_requested()) {
    const int64_t id = queue_.extract(queue_.begin()).value();
    const absl::Status recorded = Guard([&]() -> absl::Status {
      SOM_ASSIGN_OR_RETURN(JobRecord record, store_.jobs.Get(id));
      return Run(std::move(record), lock, shutdown);
    });
    if (!recorded.ok()) LogError(absl::StrFormat("job %d: %s", id, recorded.message()));
    running_.reset();
    changed_.notify_all();
  }
}

// Lets go of the lock while it trains. An error means that the job's end could not be recorded.
absl::Status Scheduler::Run(JobRecord record, std::unique_lock<std::mutex>& lock,
                            const std::stop_token& shutdown) {
  const int64_t id = record.job.id();
  record.job.set_state(v1::JOB_STATE_RUNNING);
  *record.job.mutable_start_time() = Now();
  std::stop_source stop = running_.emplace(Running{.job = record.job}).stop;
  const std::stop_callback stop_on_shutdown(shutdown, [&] { stop.request_stop(); });

  lock.unlock();
  absl::StatusOr<StagedRevision> revision = Guard([&] {
    LogInfo(absl::StrFormat("job %d: training %s on %s", id, record.job.spec().map(),
                            record.job.dataset()));
    absl::StatusOr<StagedRevision> result;
    RunWithThreads(threads_,
                   [&] { result = RunJob(store_, record, TrackProgress(), stop.get_token()); });
    return result;
  });
  lock.lock();

  record.job = running_->job;
  record.job.mutable_progress()->clear_seconds_left();
  const absl::Status outcome =
      revision.ok() ? RecordSuccess(store_, record, *revision) : revision.status();
  LogInfo(absl::StrFormat("job %d: %s", id, outcome.ToString()));
  if (outcome.ok() || (absl::IsCancelled(outcome) && shutdown.stop_requested())) {
    return absl::OkStatus();
  }
  return RecordStop(store_, std::move(record), outcome);
}

ProgressCallback Scheduler::TrackProgress() {
  // The clock starts after the first epoch, so that initialisation does not skew the estimate.
  return [this, first = Clock::time_point()](int64_t done, int64_t total,
                                             const EpochRecord& epoch) mutable {
    const std::lock_guard lock(mutex_);
    v1::Progress& progress = *running_->job.mutable_progress();
    progress.set_epochs_done(done);
    progress.set_epochs_total(total);
    *progress.mutable_last_epoch() = ToApi(epoch);
    if (done == 1) {
      first = Clock::now();
    } else {
      const std::chrono::duration<double> spent = Clock::now() - first;
      progress.set_seconds_left(spent.count() / (done - 1) * (total - done));
    }
  };
}

}  // namespace som::server
