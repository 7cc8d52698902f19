#pragma once

#include <memory>

#include "core/base/status.h"
#include "grpcpp/security/server_credentials.h"
#include "server/options.h"

namespace som::server {

// TLS as the options ask, or else clear text. Names the file that is at fault, as gRPC would not.
absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> LoadCredentials(
    const AccessOptions& options);

}  // namespace som::server
