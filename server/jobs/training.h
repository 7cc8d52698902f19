#pragma once

#include <optional>
#include <stop_token>
#include <string>

#include "core/train/train.h"
#include "server/store/store.h"

// What a training job does to the store at each step of its life. The scheduler says when.
namespace som::server {

struct Submission {
  v1::JobSpec spec;
  std::string request_id;
  Table table;                       // With its roles applied.
  std::string dataset;               // The stored dataset that `table` is, if it is one.
  v1::RoleChoices roles;             // Those that the request chose.
  std::string file_name;             // Where the rows came from otherwise.
  std::optional<Codebook> codebook;  // For `spec.init_codebook`.
};

// Checks a job and records it as queued, in one commit with its dataset if that came with it.
// Returns its id, which for a repeated request id is that of the earlier job.
absl::StatusOr<int64_t> RecordJob(Store& store, const Submission& submission);

// Trains, and puts the map on disk.
absl::StatusOr<StagedRevision> RunJob(Store& store, const JobRecord& record,
                                      const ProgressCallback& progress,
                                      const std::stop_token& stop);

// Publishes the revision and the job's success in one commit.
absl::Status RecordSuccess(Store& store, JobRecord record, StagedRevision& revision);

// Records a job as cancelled if that is the cause, or else as failed.
absl::Status RecordStop(Store& store, JobRecord record, const absl::Status& cause);

// Records a cancelled or failed job as queued again.
absl::Status RecordResumption(Store& store, JobRecord record);

}  // namespace som::server
