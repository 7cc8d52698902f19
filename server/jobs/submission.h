#pragma once

#include <optional>
#include <string>

#include "core/map/map.h"
#include "server/store/store.h"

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

// Checks a job, and estimates its cost on `threads`. Stores nothing.
absl::StatusOr<JobRecord> PlanJob(Store& store, const Submission& submission, int threads);

// Records a planned job as queued, in one commit with its dataset if that came with it. Returns its
// id, which for a repeated request id is that of the earlier job.
absl::StatusOr<int64_t> RecordJob(Store& store, const Submission& submission, JobRecord record);

}  // namespace som::server
