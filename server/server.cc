#include "server/server.h"

#include <arpa/inet.h>

#include <vector>

#include "core/base/parallel.h"
#include "grpcpp/ext/proto_server_reflection_plugin.h"
#include "grpcpp/health_check_service_interface.h"
#include "grpcpp/security/server_credentials.h"
#include "grpcpp/server.h"
#include "grpcpp/server_builder.h"
#include "proto/runtime.h"
#include "server/api/services.h"

namespace som::server {
namespace {

constexpr std::chrono::milliseconds kGraceForCalls{500};
constexpr int kShortestPingIntervalMs = 5000;

bool IsUnixSocket(const std::string& address) { return address.starts_with("unix:"); }

std::string HostOf(const std::string& address) { return address.substr(0, address.rfind(':')); }

}  // namespace

// In the order that they start.
struct Server::Parts {
  std::shared_ptr<void> thread_limit;
  std::unique_ptr<Store> store;
  std::unique_ptr<Scheduler> scheduler;
  std::vector<std::unique_ptr<grpc::Service>> services;
  std::unique_ptr<grpc::Server> grpc;
};

bool IsLocalAddress(const std::string& address) {
  const std::string host = HostOf(address);
  if (IsUnixSocket(address) || host == "localhost" || host == "[::1]") return true;
  in_addr number{};
  return inet_pton(AF_INET, host.c_str(), &number) == 1 &&
         ntohl(number.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

Server::Server() : parts_(std::make_unique<Parts>()) {}

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const ServerOptions& options) {
  if (!options.insecure && !IsLocalAddress(options.listen)) {
    return Invalid(
        "%s is not a loopback address, and anyone who reaches it could read and delete everything; "
        "listen on 127.0.0.1:PORT or unix:PATH, or allow it with --insecure",
        options.listen);
  }
  std::unique_ptr<Server> server(new Server);
  Parts& parts = *server->parts_;
  const int threads = options.threads > 0 ? options.threads : ThreadCount();
  parts.thread_limit = LimitThreads(threads);
  SOM_ASSIGN_OR_RETURN(std::unique_ptr<Folder> folder, Folder::Open(options.data_dir));
  parts.store = std::make_unique<Store>(std::move(folder));
  SOM_ASSIGN_OR_RETURN(parts.scheduler, Scheduler::Start(*parts.store, threads));
  parts.services = MakeServices(*parts.store, *parts.scheduler, threads);

  v1::KeepGrpcStarted();
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  // Or a second server would silently share the port.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  // Or a client's keepalive pings would end its calls.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS,
                             kShortestPingIntervalMs);
  int port = 0;
  builder.AddListeningPort(options.listen, grpc::InsecureServerCredentials(), &port);
  for (const auto& service : parts.services) builder.RegisterService(service.get());
  parts.grpc = builder.BuildAndStart();
  if (!parts.grpc) {
    return absl::FailedPreconditionError(absl::StrFormat(
        "cannot listen on %s; it is in use or not valid, so choose another --listen",
        options.listen));
  }
  server->address_ = IsUnixSocket(options.listen)
                         ? options.listen
                         : absl::StrFormat("%s:%d", HostOf(options.listen), port);
  return server;
}

Server::~Server() {
  if (parts_->grpc) parts_->grpc->Shutdown(std::chrono::system_clock::now() + kGraceForCalls);
}

bool Server::HasUnfinishedJobs() const { return parts_->scheduler->CountUnfinished() > 0; }

}  // namespace som::server
