#include "server/api/calls.h"
#include "server/api/services.h"
#include "som/v1/job_service.grpc.pb.h"

namespace som::server {
namespace {

constexpr std::chrono::milliseconds kWatchInterval{100};

absl::StatusOr<Submission> ReceiveSubmission(Store& store, const v1::CreateJobRequest& request,
                                             Reader<v1::CreateJobRequest>& reader) {
  SOM_ASSIGN_OR_RETURN(const Upload rows, Receive(store, request, reader));
  Submission submission{.spec = request.spec(),
                        .request_id = request.request_id(),
                        .dataset = rows.dataset(),
                        .roles = rows.roles(),
                        .file_name = rows.file_name()};
  SOM_ASSIGN_OR_RETURN(submission.table, rows.ToTable());
  if (request.spec().has_init_codebook()) {
    SOM_ASSIGN_OR_RETURN(const v1::CreateJobRequest next, Next(reader));
    SOM_ASSIGN_OR_RETURN(const Upload codebook, Receive(store, next, reader));
    SOM_ASSIGN_OR_RETURN(submission.codebook, codebook.ToCodebook());
    submission.codebook->normalized = request.spec().init_codebook().normalized();
    submission.spec.mutable_init_codebook()->set_file_name(codebook.file_name());
  }
  return submission;
}

bool Differs(const v1::Job& a, const v1::Job& b) {
  return a.state() != b.state() || a.progress().epochs_done() != b.progress().epochs_done() ||
         a.trials_size() != b.trials_size() || a.wait_reason() != b.wait_reason();
}

class JobService final : public v1::JobService::Service {
 public:
  JobService(Store& store, Scheduler& scheduler) : store_(store), scheduler_(scheduler) {}

  grpc::Status CreateJob(grpc::ServerContext* context,
                         grpc::ServerReader<v1::CreateJobRequest>* reader,
                         v1::Job* reply) override {
    return Respond(reply, [&]() -> absl::StatusOr<v1::Job> {
      SOM_ASSIGN_OR_RETURN(const v1::CreateJobRequest request, Next(*reader));
      SOM_ASSIGN_OR_RETURN(const auto earlier, store_.jobs.MadeBy(request.request_id()));
      if (earlier) return scheduler_.Get(*earlier);
      SOM_RETURN_IF_ERROR(scheduler_.CheckRoom());
      SOM_ASSIGN_OR_RETURN(const Submission submission,
                           ReceiveSubmission(store_, request, *reader));
      SOM_RETURN_IF_ERROR(CheckWanted(*context));
      return scheduler_.Submit(submission);
    });
  }

  grpc::Status GetJob(grpc::ServerContext*, const v1::JobId* request, v1::Job* reply) override {
    return Respond(reply, [&] { return scheduler_.Get(request->id()); });
  }

  grpc::Status ListJobs(grpc::ServerContext*, const v1::ListJobsRequest* request,
                        v1::ListJobsResponse* reply) override {
    return Respond(reply, [&] { return scheduler_.List(*request); });
  }

  grpc::Status WatchJob(grpc::ServerContext* context, const v1::JobId* request,
                        grpc::ServerWriter<v1::Job>* writer) override {
    return Serve([&]() -> absl::Status {
      SOM_ASSIGN_OR_RETURN(v1::Job job, scheduler_.Get(request->id()));
      SOM_RETURN_IF_ERROR(Send(*writer, job));
      while (!HasEnded(job)) {
        SOM_RETURN_IF_ERROR(CheckWanted(*context));
        SOM_ASSIGN_OR_RETURN(const v1::Job now, scheduler_.Await(job.id(), kWatchInterval));
        if (Differs(now, job)) {
          SOM_RETURN_IF_ERROR(Send(*writer, job = now));
        }
      }
      return absl::OkStatus();
    });
  }

  grpc::Status CancelJob(grpc::ServerContext*, const v1::JobId* request, v1::Job* reply) override {
    return Respond(reply, [&] { return scheduler_.Cancel(request->id()); });
  }

  grpc::Status ResumeJob(grpc::ServerContext*, const v1::JobId* request, v1::Job* reply) override {
    return Respond(reply, [&] { return scheduler_.Resume(request->id()); });
  }

 private:
  Store& store_;
  Scheduler& scheduler_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeJobService(Store& store, Scheduler& scheduler) {
  return std::make_unique<JobService>(store, scheduler);
}

}  // namespace som::server
