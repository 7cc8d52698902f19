#include "server/api/services.h"

namespace som::server {

std::unique_ptr<grpc::Service> MakeClusterService(Store& /*store*/) {
  return std::make_unique<grpc::Service>();
}

}  // namespace som::server
