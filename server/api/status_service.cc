#include <unistd.h>

#include "core/search/device.h"
#include "server/api/calls.h"
#include "server/api/services.h"
#include "server/convert/summaries.h"
#include "som/v1/status_service.grpc.pb.h"

namespace som::server {
namespace {

class StatusService final : public v1::StatusService::Service {
 public:
  StatusService(Store& store, Scheduler& scheduler, int threads)
      : store_(store), scheduler_(scheduler) {
    fixed_.set_version(SOM_VERSION);
    *fixed_.mutable_start_time() = Now();
    fixed_.set_process_id(getpid());
    fixed_.set_threads(threads);
  }

  grpc::Status GetStatus(grpc::ServerContext*, const google::protobuf::Empty*,
                         v1::ServerStatus* reply) override {
    return Serve([&]() -> absl::Status {
      SOM_ASSIGN_OR_RETURN(const int64_t datasets, store_.datasets.Count());
      SOM_ASSIGN_OR_RETURN(const int64_t maps, store_.maps.Count());
      *reply = fixed_;
      reply->set_datasets(datasets);
      reply->set_maps(maps);
      reply->set_unfinished_jobs(scheduler_.CountUnfinished());
      if (const absl::StatusOr<Gpu> gpu = FindGpu(); gpu.ok()) {
        reply->mutable_gpu()->set_name(gpu->name);
        reply->mutable_gpu()->set_memory_bytes(gpu->memory_bytes);
      } else {
        reply->set_no_gpu_reason(std::string{gpu.status().message()});
      }
      return absl::OkStatus();
    });
  }

 private:
  Store& store_;
  Scheduler& scheduler_;
  v1::ServerStatus fixed_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeStatusService(Store& store, Scheduler& scheduler, int threads) {
  return std::make_unique<StatusService>(store, scheduler, threads);
}

}  // namespace som::server
