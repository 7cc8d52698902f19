#include "server/api/services.h"

namespace som::server {

std::vector<std::unique_ptr<grpc::Service>> MakeServices(Store& store, Scheduler& scheduler,
                                                         int threads) {
  std::vector<std::unique_ptr<grpc::Service>> services;
  services.push_back(MakeDatasetService(store));
  services.push_back(MakeMapService(store));
  services.push_back(MakeQueryService(store));
  services.push_back(MakeLabelService(store));
  services.push_back(MakeAnalysisService(store));
  services.push_back(MakePictureService(store));
  services.push_back(MakeBackupService(store));
  services.push_back(MakeClusterService(store));
  services.push_back(MakeJobService(store, scheduler));
  services.push_back(MakeStatusService(store, scheduler, threads));
  return services;
}

}  // namespace som::server
