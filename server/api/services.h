#pragma once

#include <memory>
#include <vector>

#include "grpcpp/impl/service_type.h"
#include "server/jobs/scheduler.h"
#include "server/store/store.h"

// The handlers of each service in proto/som/v1, which is their manual.
namespace som::server {

std::unique_ptr<grpc::Service> MakeDatasetService(Store& store);
std::unique_ptr<grpc::Service> MakeMapService(Store& store);
std::unique_ptr<grpc::Service> MakeQueryService(Store& store);
std::unique_ptr<grpc::Service> MakeLabelService(Store& store);
std::unique_ptr<grpc::Service> MakeAnalysisService(Store& store);
std::unique_ptr<grpc::Service> MakePictureService(Store& store);
std::unique_ptr<grpc::Service> MakeBackupService(Store& store);
std::unique_ptr<grpc::Service> MakeClusterService(Store& store);
std::unique_ptr<grpc::Service> MakeJobService(Store& store, Scheduler& scheduler);
std::unique_ptr<grpc::Service> MakeStatusService(Store& store, Scheduler& scheduler, int threads);

// All of them.
std::vector<std::unique_ptr<grpc::Service>> MakeServices(Store& store, Scheduler& scheduler,
                                                         int threads);

}  // namespace som::server
