#pragma once

#include <cstdint>

#include "server/store/store.h"

// The changes of a stored job's state, each in one commit. The scheduler says when. Where they take
// a `job`, it is the one that was last shown, and gives the id, the start time and the progress.
namespace som::server {

// Counts as a crash unless progress, a pause or an end follows.
absl::Status RecordStart(Store& store, int64_t id);
// For a run that was told to stop.
absl::Status RecordPause(Store& store, int64_t id);

// Publishes the revision with it.
absl::Status RecordSuccess(Store& store, const v1::Job& job, StagedRevision& revision);

// Makes a job cancelled if that is the cause, or else failed.
void MarkStopped(const absl::Status& cause, v1::Job& job);
absl::Status RecordStop(Store& store, const v1::Job& job, const absl::Status& cause);

// Queues a cancelled or failed job again.
absl::Status RecordResumption(Store& store, int64_t id);

// Forgets the jobs that have ended, but for the `kept` that ended last, and frees what was kept for
// them alone.
absl::Status ForgetOldJobs(Store& store, int64_t kept);

}  // namespace som::server
