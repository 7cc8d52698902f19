#include "client/calls.h"
#include "client/retry.h"
#include "som/v1/job_service.grpc.pb.h"

namespace som::client {
namespace {

using Jobs = v1::JobService::Stub;

v1::JobId Numbered(int64_t id) {
  v1::JobId request;
  request.set_id(id);
  return request;
}

}  // namespace

absl::StatusOr<v1::Job> Client::CreateJob(const v1::JobSpec& spec, const Source& rows,
                                          const std::optional<Source>& codebook,
                                          const std::string& request_id) const {
  v1::CreateJobRequest request;
  *request.mutable_spec() = spec;
  if (codebook) request.mutable_spec()->mutable_init_codebook();
  request.set_request_id(RequestIdOr(request_id));
  const bool repeatable = rows.repeatable() && (!codebook || codebook->repeatable());
  return RetryUpload<v1::Job>(*this, rows, repeatable, [&](const Source& sent, bool whole) {
    return Upload<v1::Job>(Jobs(channel()), &Jobs::CreateJob, request, sent,
                           whole ? codebook : std::nullopt);
  });
}

absl::StatusOr<v1::Job> Client::GetJob(int64_t id) const {
  return Call(Jobs(channel()), &Jobs::GetJob, Numbered(id));
}

absl::StatusOr<v1::ListJobsResponse> Client::ListJobs() const {
  return CallForPages(Jobs(channel()), &Jobs::ListJobs, v1::ListJobsRequest());
}

absl::Status Client::WatchJob(int64_t id, Receiver<v1::Job> receive) const {
  return Download(Jobs(channel()), &Jobs::WatchJob, Numbered(id), receive);
}

absl::StatusOr<v1::Map> Client::AwaitJob(int64_t id,
                                         absl::FunctionRef<void(const v1::Job&)> observe) const {
  v1::Job last;
  SOM_RETURN_IF_ERROR(RideOut(*this, [&](bool& reached) {
    absl::Status status = WatchJob(id, [&](const v1::Job& job) {
      reached = true;
      observe(last = job);
      return absl::OkStatus();
    });
    if (reached && absl::IsUnavailable(status)) {
      last.set_state(v1::JOB_STATE_QUEUED);
      last.set_wait_reason("waiting for the server to come back");
      observe(last);
    }
    return status;
  }));
  if (last.has_result()) return last.result();
  if (last.has_error()) {
    return absl::Status(static_cast<absl::StatusCode>(last.error().code()),
                        absl::StrFormat("job %d failed: %s", id, last.error().message()));
  }
  return absl::CancelledError(absl::StrFormat("job %d was cancelled", id));
}

absl::StatusOr<v1::Job> Client::CancelJob(int64_t id) const {
  return Call(Jobs(channel()), &Jobs::CancelJob, Numbered(id));
}

absl::StatusOr<v1::Job> Client::ResumeJob(int64_t id) const {
  return Call(Jobs(channel()), &Jobs::ResumeJob, Numbered(id));
}

}  // namespace som::client
