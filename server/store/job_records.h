#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "server/store/folder.h"
#include "som/v1/job_service.pb.h"

namespace som::server {

// All that it takes to run a job, even after a restart.
struct JobRecord {
  v1::Job job;
  std::string dataset_blob;
  bool uploaded = false;   // The dataset came with the job.
  std::string start_blob;  // The map or codebook that it starts from, which this keeps alive.
  // What a codebook's file said of its grid and neighbourhood, or a starting map's options.
  v1::TrainOptions start_grid;
};

// The jobs of a folder. A running job is recorded as queued, which is what a restart makes it.
// Safe to use from many threads.
class JobRecords {
 public:
  explicit JobRecords(Folder& folder) : catalog_(folder.catalog()) {}

  // Gives the job its id.
  absl::Status Insert(JobRecord& record, const std::string& request_id);
  absl::Status Update(const JobRecord& record);

  absl::StatusOr<JobRecord> Get(int64_t id);
  absl::StatusOr<std::optional<int64_t>> MadeBy(const std::string& request_id);
  absl::StatusOr<v1::ListJobsResponse> List(const v1::ListJobsRequest& request);
  // Oldest first.
  absl::StatusOr<std::vector<int64_t>> Unfinished();

  // Takes the job's dataset out of the catalogue if only failed jobs have used it.
  absl::Status DropUpload(const JobRecord& record);

 private:
  Database& catalog_;
};

}  // namespace som::server
