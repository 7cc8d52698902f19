#include "server/jobs/job_run.h"

#include <algorithm>
#include <cmath>
#include <condition_variable>
#include <utility>

#include "server/convert/summaries.h"
#include "server/guard.h"
#include "server/jobs/transitions.h"
#include "server/log.h"

namespace som::server {
namespace {

// The first checkpoint comes early, and the waits then double up to the interval, so that a job
// gets ahead even on a server that never stays up for that long.
constexpr JobRun::Seconds kFirstWait{1};
constexpr JobRun::Seconds kFirstWaitAfterCrash{0.1};
// Training gets at least this many times as long as writing a checkpoint takes.
constexpr double kTrainingPerWriting = 10;
// After this many crashes a job waits, twice as long each time, before it tries again. A server
// that dies meanwhile has another cause, and the job is not blamed.
constexpr int64_t kCrashesBeforeDelay = 4;
constexpr JobRun::Seconds kFirstDelay{0.5};

}  // namespace

JobRun::JobRun(Store& store, JobRecord record, Seconds checkpoint_interval,
               std::function<void()> advanced)
    : store_(store),
      record_(std::move(record)),
      interval_(checkpoint_interval),
      advanced_(std::move(advanced)),
      job_(record_.job) {
  job_.set_state(v1::JOB_STATE_RUNNING);
  *job_.mutable_start_time() = Now();
}

absl::Status JobRun::Begin() {
  if (record_.crashes >= kCrashesBeforeDelay) {
    std::unique_lock lock(mutex_);
    const Seconds delay = kFirstDelay * std::exp2(record_.crashes - kCrashesBeforeDelay);
    std::condition_variable_any().wait_for(lock, stop(), delay, [] { return false; });
  }
  SOM_RETURN_IF_ERROR(CheckStop(stop()));
  SOM_RETURN_IF_ERROR(RecordStart(store_, record_.job.id()));
  began_ = Clock::now();
  PlanCheckpoint(std::min(interval_, record_.crashes > 0 ? kFirstWaitAfterCrash : kFirstWait));
  return absl::OkStatus();
}

v1::Job JobRun::job() const {
  const std::lock_guard lock(mutex_);
  return job_;
}

void JobRun::Show(absl::FunctionRef<void(v1::Job&)> change) {
  const std::lock_guard lock(mutex_);
  change(job_);
}

absl::Status JobRun::Keep(absl::FunctionRef<void(v1::Job&)> change) {
  SOM_RETURN_IF_ERROR(store_.jobs.Edit(record_.job.id(), [&](JobRecord& stored) {
    change(stored.job);
    stored.crashes = 0;
    return absl::OkStatus();
  }));
  Show(change);
  advanced_();
  return absl::OkStatus();
}

ProgressCallback JobRun::TrackProgress(int64_t rows) {
  // The clock starts at the first report, so that initialisation does not skew the estimate.
  return [this, rows, first = Clock::time_point(), first_done = int64_t{0}](
             int64_t done, int64_t total, const EpochRecord& epoch) mutable {
    const std::lock_guard lock(mutex_);
    v1::Progress& progress = *job_.mutable_progress();
    const int64_t steps = std::max<int64_t>(0, epoch.steps - progress.last_epoch().steps());
    rows_trained_ += epoch.rate ? steps : steps * rows;
    progress.set_epochs_done(done);
    progress.set_epochs_total(total);
    *progress.mutable_last_epoch() = ToApi(epoch);
    if (first_done == 0) {
      first = Clock::now();
      first_done = done;
    } else {
      const Seconds spent = Clock::now() - first;
      progress.set_seconds_left(spent.count() / (done - first_done) * (total - done));
    }
  };
}

std::optional<Bytes> JobRun::Last() {
  if (record_.checkpoint_blob.empty()) return std::nullopt;
  absl::StatusOr<Bytes> bytes = store_.folder->blobs().Open(record_.checkpoint_blob);
  if (bytes.ok()) return *std::move(bytes);
  DiscardCheckpoint(bytes.status());
  return std::nullopt;
}

bool JobRun::DiscardCheckpoint(const absl::Status& cause) {
  if (std::exchange(record_.checkpoint_blob, "").empty()) return false;
  LogError("the checkpoint cannot be used, so training starts again",
           {{"job", record_.job.id()}, {"error", cause.ToString()}});
  return true;
}

void JobRun::Save(Writer write) {
  const Clock::time_point before = Clock::now();
  const absl::Status status = Guard([&] { return Commit(write); });
  if (status.ok()) {
    advanced_();
  } else {
    LogError("no checkpoint was written",
             {{"job", record_.job.id()}, {"error", status.ToString()}});
  }
  const Seconds writing = Clock::now() - before;
  PlanCheckpoint(
      std::max(std::min<Seconds>(interval_, before - began_), kTrainingPerWriting * writing));
}

absl::Status JobRun::Commit(Writer write) {
  SOM_ASSIGN_OR_RETURN(const std::unique_ptr<NewBlob> blob, store_.folder->blobs().Write(write));
  v1::Progress progress = job().progress();
  progress.clear_seconds_left();
  std::string earlier;
  SOM_RETURN_IF_ERROR(store_.jobs.Edit(record_.job.id(), [&](JobRecord& stored) {
    earlier = std::exchange(stored.checkpoint_blob, blob->name());
    *stored.job.mutable_progress() = progress;
    stored.crashes = 0;
    return absl::OkStatus();
  }));
  blob->Keep();
  store_.folder->Release(earlier);
  return absl::OkStatus();
}

void JobRun::PlanCheckpoint(Seconds wait) {
  next_checkpoint_ = Clock::now() + std::chrono::duration_cast<Clock::duration>(wait);
}

}  // namespace som::server
