#include "server/jobs/transitions.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "server/convert/summaries.h"
#include "server/store/names.h"

namespace som::server {
namespace {

constexpr size_t kLongestError = 2000;

void ReleaseBlobs(Store& store, const JobRecord& record, bool with_rows) {
  store.folder->Release(record.start_blob);
  store.folder->Release(record.checkpoint_blob);
  if (with_rows) store.datasets.Release(record.dataset_blob);
}

// Whether `cause` lies in the job's rows, and not in the server or in what the job starts from.
bool AreRowsAtFault(Store& store, const v1::Job& job, const absl::Status& cause) {
  if (absl::IsDataLoss(cause)) return absl::IsDataLoss(store.datasets.Open(job.dataset()).status());
  return absl::IsInvalidArgument(cause);
}

// Ends the stored job with `finish`, and frees what it no longer needs. Rows that came with it go
// too if they are `unusable`. Rows for it alone outlast only a failure, so that it can be resumed.
absl::Status RecordEnd(Store& store, const v1::Job& shown, bool unusable,
                       absl::FunctionRef<absl::Status(JobRecord&)> finish) {
  JobRecord before;
  bool drops_rows = false;
  SOM_RETURN_IF_ERROR(store.folder->TransactOnReserve([&]() -> absl::Status {
    SOM_RETURN_IF_ERROR(store.jobs.Edit(shown.id(), [&](JobRecord& record) -> absl::Status {
      before = record;
      if (shown.has_start_time()) *record.job.mutable_start_time() = shown.start_time();
      if (shown.has_progress()) {
        *record.job.mutable_progress() = shown.progress();
        record.job.mutable_progress()->clear_seconds_left();
      }
      *record.job.mutable_end_time() = Now();
      SOM_RETURN_IF_ERROR(finish(record));
      const bool failed = record.job.state() == v1::JOB_STATE_FAILED;
      drops_rows = record.uploaded && (failed ? unusable : record.job.spec().discard_rows());
      return absl::OkStatus();
    }));
    return drops_rows ? store.jobs.DropUpload(before) : absl::OkStatus();
  }));
  ReleaseBlobs(store, before, drops_rows);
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
  return RecordEnd(store, job, AreRowsAtFault(store, job, cause), [&](JobRecord& record) {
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

absl::Status ForgetOldJobs(Store& store, int64_t kept) {
  std::vector<JobRecord> forgotten;
  const auto owns_rows = [](const JobRecord& record) {
    return record.uploaded && record.job.spec().discard_rows();
  };
  SOM_RETURN_IF_ERROR(store.folder->catalog().Transact([&]() -> absl::Status {
    SOM_ASSIGN_OR_RETURN(forgotten, store.jobs.Prune(kept));
    for (const JobRecord& record : forgotten) {
      if (owns_rows(record)) SOM_RETURN_IF_ERROR(store.jobs.DropUpload(record));
    }
    return absl::OkStatus();
  }));
  for (const JobRecord& record : forgotten) ReleaseBlobs(store, record, owns_rows(record));
  return absl::OkStatus();
}

}  // namespace som::server
