#include "server/jobs/transitions.h"

#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "server/convert/summaries.h"
#include "server/store/names.h"

namespace som::server {
namespace {

constexpr size_t kLongestError = 2000;

// Ends the stored job with `finish`, and frees what it no longer needs. Rows that came with it go
// too if they are `unusable`, or were for it alone.
absl::Status RecordEnd(Store& store, const v1::Job& shown, bool unusable,
                       absl::FunctionRef<absl::Status(JobRecord&)> finish) {
  JobRecord before;
  bool drops_rows = false;
  SOM_RETURN_IF_ERROR(store.folder->TransactOnReserve([&]() -> absl::Status {
    SOM_RETURN_IF_ERROR(store.jobs.Edit(shown.id(), [&](JobRecord& record) {
      before = record;
      if (shown.has_start_time()) *record.job.mutable_start_time() = shown.start_time();
      if (shown.has_progress()) {
        *record.job.mutable_progress() = shown.progress();
        record.job.mutable_progress()->clear_seconds_left();
      }
      *record.job.mutable_end_time() = Now();
      return finish(record);
    }));
    drops_rows = before.uploaded && (unusable || before.job.spec().discard_rows());
    return drops_rows ? store.jobs.DropUpload(before) : absl::OkStatus();
  }));
  store.folder->Release(before.start_blob);
  store.folder->Release(before.checkpoint_blob);
  if (drops_rows) store.datasets.Release(before.dataset_blob);
  return absl::OkStatus();
}

}  // namespace

absl::Status RecordStart(Store& store, int64_t id) {
  return store.jobs.Edit(id, [](JobRecord& record) {
    ++record.crashes;
    return absl::OkStatus();
  });
}

absl::Status RecordPause(Store& store, int64_t id) {
  std::string rows;
  SOM_RETURN_IF_ERROR(store.jobs.Edit(id, [&](JobRecord& record) {
    record.crashes = 0;
    rows = record.dataset_blob;
    return absl::OkStatus();
  }));
  // A cancelled job's rows may have gone before its last checkpoint came.
  store.folder->ReleaseCheckpointsWithout(rows);
  return absl::OkStatus();
}

absl::Status RecordSuccess(Store& store, const v1::Job& job, StagedRevision& revision) {
  SOM_RETURN_IF_ERROR(RecordEnd(store, job, false, [&](JobRecord& record) -> absl::Status {
    SOM_RETURN_IF_ERROR(store.maps.Insert(revision, ""));
    record.job.set_state(v1::JOB_STATE_SUCCEEDED);
    *record.job.mutable_result() = revision.summary;
    record.job.clear_trials();
    record.start_blob = record.checkpoint_blob = "";
    return absl::OkStatus();
  }));
  revision.blob->Keep();
  return absl::OkStatus();
}

void MarkStopped(const absl::Status& cause, v1::Job& job) {
  job.set_state(absl::IsCancelled(cause) ? v1::JOB_STATE_CANCELLED : v1::JOB_STATE_FAILED);
  if (absl::IsCancelled(cause)) return;
  job.mutable_error()->set_code(cause.raw_code());
  job.mutable_error()->set_message(Shorten(absl::StrCat(cause.message()), kLongestError));
}

absl::Status RecordStop(Store& store, const v1::Job& job, const absl::Status& cause) {
  const bool unusable = absl::IsInvalidArgument(cause) || absl::IsDataLoss(cause);
  return RecordEnd(store, job, unusable, [&](JobRecord& record) {
    MarkStopped(cause, record.job);
    return absl::OkStatus();
  });
}

absl::Status RecordResumption(Store& store, int64_t id) {
  return store.jobs.Edit(id, [&](JobRecord& record) -> absl::Status {
    v1::Job& job = record.job;
    job.set_state(v1::JOB_STATE_QUEUED);
    if (record.checkpoint_blob.empty()) job.clear_progress();
    job.clear_start_time();
    job.clear_end_time();
    job.clear_error();
    record.crashes = 0;
    const absl::StatusOr<StoredDataset> dataset = store.datasets.Get(job.dataset());
    if (dataset.ok() && dataset->blob == record.dataset_blob) return absl::OkStatus();
    if (!dataset.ok() && !absl::IsNotFound(dataset.status())) return dataset.status();
    return absl::FailedPreconditionError(
        absl::StrFormat("job %d cannot go on, as its dataset \"%s\" has been removed; train anew",
                        id, job.dataset()));
  });
}

}  // namespace som::server
