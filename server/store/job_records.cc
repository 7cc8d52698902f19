#include "server/store/job_records.h"

#include <limits>

#include "server/store/page.h"

namespace som::server {

absl::Status JobRecords::Insert(JobRecord& record, const std::string& request_id) {
  return catalog_.Transact([&]() -> absl::Status {
    SOM_ASSIGN_OR_RETURN(
        const int64_t id,
        catalog_.Number(
            "INSERT INTO jobs (request_id, dataset_blob, uploaded, start_grid)"
            " VALUES (?, ?, ?, ?) RETURNING id",
            {request_id, record.dataset_blob, int64_t{record.uploaded}, &record.start_grid}));
    record.job.set_id(id);
    return Update(record);
  });
}

absl::Status JobRecords::Edit(int64_t id, absl::FunctionRef<absl::Status(JobRecord&)> change) {
  return catalog_.Transact([&]() -> absl::Status {
    SOM_ASSIGN_OR_RETURN(JobRecord record, Get(id));
    SOM_RETURN_IF_ERROR(change(record));
    return Update(record);
  });
}

absl::Status JobRecords::Update(const JobRecord& record) {
  const v1::Job& job = record.job;
  const int64_t ended = job.end_time().seconds() * 1'000'000 + job.end_time().nanos() / 1000;
  return catalog_.Run(
      "UPDATE jobs SET state = ?, start_blob = ?, checkpoint_blob = ?, crashes = ?, ended = ?,"
      " summary = ? WHERE id = ?",
      {v1::WordFor(job.state()), record.start_blob, record.checkpoint_blob, record.crashes, ended,
       &job, job.id()});
}

absl::StatusOr<JobRecord> JobRecords::Get(int64_t id) {
  SOM_ASSIGN_OR_RETURN(
      const auto rows,
      catalog_.Query("SELECT summary, dataset_blob, uploaded, start_blob,"
                     " start_grid, checkpoint_blob, crashes FROM jobs WHERE id = ?",
                     {id}));
  if (rows.empty()) {
    return absl::NotFoundError(absl::StrFormat("there is no job %d; `som job ls` lists them", id));
  }
  const Database::Row& row = rows[0];
  JobRecord record{.dataset_blob = row[1].bytes,
                   .uploaded = row[2].number != 0,
                   .start_blob = row[3].bytes,
                   .checkpoint_blob = row[5].bytes,
                   .crashes = row[6].number};
  SOM_ASSIGN_OR_RETURN(record.job, Parse<v1::Job>(row[0]));
  SOM_ASSIGN_OR_RETURN(record.start_grid, Parse<v1::TrainOptions>(row[4]));
  return record;
}

absl::StatusOr<std::optional<int64_t>> JobRecords::MadeBy(const std::string& request_id) {
  if (request_id.empty()) return std::nullopt;
  SOM_ASSIGN_OR_RETURN(const auto rows,
                       catalog_.Query("SELECT id FROM jobs WHERE request_id = ?", {request_id}));
  if (rows.empty()) return std::nullopt;
  return rows[0][0].number;
}

absl::StatusOr<v1::ListJobsResponse> JobRecords::List(const v1::ListJobsRequest& request) {
  SOM_ASSIGN_OR_RETURN(const int64_t limit, RowsToFetch(request));
  SOM_ASSIGN_OR_RETURN(const int64_t before,
                       NumericToken(request.page_token(), std::numeric_limits<int64_t>::max()));
  SOM_ASSIGN_OR_RETURN(
      const auto rows,
      catalog_.Query("SELECT id, summary FROM jobs WHERE id < ? ORDER BY 1 DESC LIMIT ?",
                     {before, limit}));
  v1::ListJobsResponse page;
  SOM_ASSIGN_OR_RETURN(*page.mutable_next_page_token(), FillPage(rows, limit, page.mutable_jobs()));
  return page;
}

absl::StatusOr<std::vector<int64_t>> JobRecords::Unfinished() {
  SOM_ASSIGN_OR_RETURN(const auto rows,
                       catalog_.Query("SELECT id FROM jobs WHERE state = 'queued' ORDER BY 1"));
  std::vector<int64_t> ids;
  ids.reserve(rows.size());
  for (const Database::Row& row : rows) ids.push_back(row[0].number);
  return ids;
}

absl::Status JobRecords::DropUpload(const JobRecord& record) {
  return catalog_.Run(
      "DELETE FROM datasets WHERE blob = ?1"
      " AND NOT EXISTS (SELECT 1 FROM jobs WHERE dataset_blob = ?1 AND id != ?2)",
      {record.dataset_blob, record.job.id()});
}

absl::StatusOr<std::vector<JobRecord>> JobRecords::Prune(int64_t kept) {
  SOM_ASSIGN_OR_RETURN(
      const auto rows,
      catalog_.Query("DELETE FROM jobs WHERE id IN"
                     " (SELECT id FROM jobs WHERE ended > 0 ORDER BY ended DESC LIMIT -1 OFFSET ?)"
                     " RETURNING summary, dataset_blob, uploaded, start_blob, checkpoint_blob",
                     {kept}));
  std::vector<JobRecord> records;
  records.reserve(rows.size());
  for (const Database::Row& row : rows) {
    // A damaged record goes like any other.
    records.push_back({.job = Parse<v1::Job>(row[0]).value_or(v1::Job()),
                       .dataset_blob = row[1].bytes,
                       .uploaded = row[2].number != 0,
                       .start_blob = row[3].bytes,
                       .checkpoint_blob = row[4].bytes});
  }
  return records;
}

}  // namespace som::server
