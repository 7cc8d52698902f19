#include "server/listeners.h"

#include <sys/stat.h>

#include <algorithm>
#include <climits>
#include <future>

#include "grpcpp/create_channel.h"
#include "grpcpp/ext/proto_server_reflection_plugin.h"
#include "grpcpp/generic/async_generic_service.h"
#include "grpcpp/generic/generic_stub.h"
#include "grpcpp/health_check_service_interface.h"
#include "grpcpp/impl/server_builder_option.h"
#include "grpcpp/resource_quota.h"
#include "grpcpp/security/credentials.h"
#include "grpcpp/server_builder.h"
#include "proto/address.h"
#include "proto/runtime.h"
#include "server/memory.h"

namespace som::server {
namespace {

constexpr int kLargestMessage = 4 << 20;
constexpr int64_t kLeastBufferBytes = 128 << 20;
constexpr int64_t kHealthBufferBytes = 16 << 20;
constexpr int kShortestPingIntervalMs = 5'000;
constexpr int kHandshakeMs = 20'000;
constexpr int kIdleConnectionMs = 600'000;
// A client that is busy elsewhere reads its socket only every 5 s.
constexpr int kShortestPingWaitMs = 20'000;
// Threads that wait for calls. With fewer than the callers, one is made and ended for most calls.
constexpr int kMostWaitingThreads = 64;
constexpr std::chrono::seconds kProbePatience{3};

bool Authenticates(const AccessOptions& access) {
  return !access.token_file.empty() || !access.tls_client_ca.empty();
}

class WithoutPlugins final : public grpc::ServerBuilderOption {
 public:
  void UpdateArguments(grpc::ChannelArguments*) override {}
  void UpdatePlugins(std::vector<std::unique_ptr<grpc::ServerBuilderPlugin>>* plugins) override {
    plugins->clear();
  }
};

void LimitConnections(grpc::ServerBuilder& builder, const CallLimits& limits, int64_t buffers) {
  builder.SetMaxReceiveMessageSize(kLargestMessage);
  builder.SetResourceQuota(grpc::ResourceQuota().Resize(buffers));
  // gRPC would inflate a stranger's message whole before it measured it.
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false);
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_GZIP, false);
  // Above the gate's limits, so that a client hears of those rather than waits.
  builder.AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS, 2 * limits.calls + 1);
  builder.AddChannelArgument(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, kHandshakeMs);
  // Or a client's keepalive pings would end its calls.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS,
                             kShortestPingIntervalMs);
  // Pings find a client that has vanished from a stream on which it may be quiet.
  const int half = static_cast<int>(limits.stall_seconds * 500);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, half > 0 ? std::max(half, 1000) : INT_MAX);
  if (half == 0) return;
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, std::max(half, kShortestPingWaitMs));
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_IDLE_MS, kIdleConnectionMs);
}

absl::StatusOr<Listener> Listen(grpc::ServerBuilder& builder, const std::string& address,
                                const std::shared_ptr<grpc::ServerCredentials>& credentials,
                                const char* flag) {
  grpc::EnableDefaultHealthCheckService(true);
  // Or a second server would silently share the port.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  int port = 0;
  builder.AddListeningPort(address, credentials, &port);
  Listener listener;
  // gRPC would take another server's socket over.
  if (!IsUnixSocket(address) || !SocketAnswers(address.substr(kUnixScheme.size()))) {
    listener.grpc = builder.BuildAndStart();
  }
  if (!listener.grpc) {
    return absl::FailedPreconditionError(absl::StrFormat(
        "cannot listen on %s; it is in use or not valid, so choose another %s", address, flag));
  }
  listener.address =
      IsUnixSocket(address) ? address : absl::StrFormat("%s:%d", HostOf(address), port);
  return listener;
}

}  // namespace

absl::Status CheckExposure(const ServerOptions& options) {
  if (options.access.insecure || IsLocalAddress(options.listen)) return absl::OkStatus();
  if (!Authenticates(options.access)) {
    return Invalid(
        "%s is not a loopback address, and anyone who reaches it could read and delete everything; "
        "add TLS with --token-file or --tls-client-ca, or allow it with --insecure",
        options.listen);
  }
  if (options.access.tls_cert.empty()) {
    return Invalid(
        "%s is not a loopback address, so tokens would cross the network in clear text; add "
        "--tls-cert and --tls-key, or --insecure where a mesh adds TLS",
        options.listen);
  }
  return absl::OkStatus();
}

absl::StatusOr<Listener> ListenForCalls(
    const ServerOptions& options, const std::shared_ptr<grpc::ServerCredentials>& credentials,
    Gate& gate, const std::vector<std::unique_ptr<grpc::Service>>& services) {
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  gate.Install(builder);
  LimitConnections(builder, options.limits, std::max(MemoryReserve(), kLeastBufferBytes));
  builder.SetSyncServerOption(grpc::ServerBuilder::MAX_POLLERS, kMostWaitingThreads);
  for (const auto& service : services) builder.RegisterService(service.get());
  SOM_ASSIGN_OR_RETURN(Listener listener, Listen(builder, options.listen, credentials, "--listen"));
  if (IsUnixSocket(options.listen)) {
    const bool shared = Authenticates(options.access) || options.access.insecure;
    if (chmod(options.listen.substr(kUnixScheme.size()).c_str(), shared ? 0666 : 0600) != 0) {
      return absl::ErrnoToStatus(errno, "cannot set the permissions of " + options.listen);
    }
  }
  return listener;
}

absl::StatusOr<Listener> ListenForHealth(const std::string& address) {
  grpc::ServerBuilder builder;
  builder.SetOption(std::make_unique<WithoutPlugins>());  // Reflection is one.
  // gRPC builds no server without a service. This one answers UNIMPLEMENTED.
  static grpc::CallbackGenericService nothing;
  builder.RegisterCallbackGenericService(&nothing);
  LimitConnections(builder, {.calls = 4}, kHealthBufferBytes);
  return Listen(builder, address, grpc::InsecureServerCredentials(), "--health-listen");
}

absl::Status Probe(const ServerOptions& options) {
  if (options.health_listen.empty() && !options.access.tls_cert.empty()) {
    return Invalid("with TLS, --probe and the server both need --health-listen");
  }
  const std::string& address =
      options.health_listen.empty() ? options.listen : options.health_listen;
  v1::KeepGrpcStarted();
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  grpc::GenericStub stub(
      grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments));
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + kProbePatience);
  // In bytes, as the health service's messages are not installed with gRPC.
  const std::string serving = "\x08\x01";
  grpc::Slice bytes;
  const grpc::ByteBuffer request(&bytes, 1);
  grpc::ByteBuffer reply;
  std::promise<grpc::Status> done;
  stub.UnaryCall(&context, "/grpc.health.v1.Health/Check", {}, &request, &reply,
                 [&](const grpc::Status& status) { done.set_value(status); });
  const grpc::Status status = done.get_future().get();
  if (status.ok() && reply.DumpToSingleSlice(&bytes).ok() &&
      std::string(bytes.begin(), bytes.end()) == serving) {
    return absl::OkStatus();
  }
  return absl::UnavailableError(absl::StrFormat(
      "%s is not serving: %s", address, status.ok() ? "it is stopping" : status.error_message()));
}

}  // namespace som::server
