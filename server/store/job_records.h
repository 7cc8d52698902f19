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
  std::string checkpoint_blob;
  int64_t crashes = 0;  // Runs that began since it last made progress, and did not stop in order.
};

inline bool HasEnded(const v1::Job& job) {
  return job.state() != v1::JOB_STATE_QUEUED && job.state() != v1::JOB_STATE_RUNNING;
}

// The jobs of a folder. A running job is recorded as queued, which is what a restart makes it.
// Safe to use from many threads.
class JobRecords {
 public:
  explicit JobRecords(Folder& folder) : catalog_(folder.catalog()) {}

  // Gives the job its id.
  absl::Status Insert(JobRecord& record, const std::string& request_id);
  // Reads, changes and writes a record in one transaction.
  absl::Status Edit(int64_t id, absl::FunctionRef<absl::Status(JobRecord&)> change);

  absl::StatusOr<JobRecord> Get(int64_t id);
  absl::StatusOr<std::optional<int64_t>> MadeBy(const std::string& request_id);
  absl::StatusOr<v1::ListJobsResponse> List(const v1::ListJobsRequest& request);
  // Oldest first.
  absl::StatusOr<std::vector<int64_t>> Unfinished();

  // Takes the job's dataset out of the catalogue unless another job used it.
  absl::Status DropUpload(const JobRecord& record);
  // Deletes the jobs that have ended, but for the `kept` that ended last. Gives their jobs and
  // blobs, for the caller to release.
  absl::StatusOr<std::vector<JobRecord>> Prune(int64_t kept);

 private:
  absl::Status Update(const JobRecord& record);

  Database& catalog_;
};

}  // namespace som::server
