#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/base/status.h"
#include "grpcpp/security/server_credentials.h"
#include "grpcpp/server.h"
#include "server/gate/gate.h"
#include "server/options.h"

// The gRPC servers of the process, and how each is set up.
namespace som::server {

struct Listener {
  std::unique_ptr<grpc::Server> grpc;
  std::string address;  // With the port that was chosen.
};

// Refuses an address that other machines can reach, unless it is protected or said not to be.
absl::Status CheckExposure(const ServerOptions& options);

absl::StatusOr<Listener> ListenForCalls(
    const ServerOptions& options, const std::shared_ptr<grpc::ServerCredentials>& credentials,
    Gate& gate, const std::vector<std::unique_ptr<grpc::Service>>& services);

// The health service alone, in clear text.
absl::StatusOr<Listener> ListenForHealth(const std::string& address);

// Whether the server with these options says that it is serving.
absl::Status Probe(const ServerOptions& options);

}  // namespace som::server
