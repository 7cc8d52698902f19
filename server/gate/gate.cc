#include "server/gate/gate.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "google/protobuf/descriptor.pb.h"
#include "grpcpp/server.h"
#include "grpcpp/server_builder.h"
#include "grpcpp/server_context.h"
#include "grpcpp/support/server_interceptor.h"
#include "proto/secrets.h"
#include "server/gate/call.h"

namespace som::server {
namespace {

// gRPC has no one hook that knows a call's method and also brackets its handler. An interceptor's
// factory is told the method, and the global callbacks then run on the same thread. Were that to
// change, Serve would find no Call, and refuse everything.
struct Arrival {
  Gate* gate = nullptr;
  const char* path = nullptr;
};
thread_local Arrival arrival;
thread_local std::optional<Call> call_on_this_thread;

class ArrivalNoter final : public grpc::experimental::ServerInterceptorFactoryInterface {
 public:
  explicit ArrivalNoter(Gate& gate) : gate_(&gate) {}

  grpc::experimental::Interceptor* CreateServerInterceptor(
      grpc::experimental::ServerRpcInfo* info) override {
    const bool health = absl::StartsWith(info->method(), "/grpc.health.v1.Health/");
    arrival = {health ? nullptr : gate_, info->method()};
    return nullptr;
  }

 private:
  Gate* gate_;
};

class AroundHandlers final : public grpc::Server::GlobalCallbacks {
 public:
  void PreSynchronousRequest(grpc::ServerContext* context) override {
    const Arrival arrived = std::exchange(arrival, {});
    if (arrived.gate != nullptr) call_on_this_thread.emplace(*arrived.gate, arrived.path, *context);
  }
  void PostSynchronousRequest(grpc::ServerContext*) override { call_on_this_thread.reset(); }
};

Method LookUp(const char* path) {
  const std::string name = absl::StrReplaceAll(path + 1, {{"/", "."}});
  const auto* found = google::protobuf::DescriptorPool::generated_pool()->FindMethodByName(name);
  if (found == nullptr) {
    return {.name = "unknown", .writes = false, .metrics = CallMetrics("unknown")};
  }
  const bool ours = name.starts_with("som.");
  return {.name = name,
          .ours = ours,
          .writes = ours && found->options().idempotency_level() !=
                                google::protobuf::MethodOptions::NO_SIDE_EFFECTS,
          .streams = found->client_streaming() || found->server_streaming(),
          .watches = absl::StartsWith(found->name(), "Watch"),
          .metrics = CallMetrics(name)};
}

}  // namespace

Gate::Gate(std::optional<Tokens> tokens, const CallLimits& limits)
    : tokens_(std::move(tokens)),
      limits_(limits),
      patrol_([this](const std::stop_token& stop) { Patrol(stop); }) {}

void Gate::Install(grpc::ServerBuilder& builder) {
  static std::once_flag once;
  std::call_once(once, [] { grpc::Server::SetGlobalCallbacks(new AroundHandlers); });
  std::vector<std::unique_ptr<grpc::experimental::ServerInterceptorFactoryInterface>> factories;
  factories.push_back(std::make_unique<ArrivalNoter>(*this));
  builder.experimental().SetInterceptorCreators(std::move(factories));
}

void Gate::Drain() {
  const std::lock_guard lock(mutex_);
  draining_ = true;
  drain_began_.notify_all();
}

int64_t Gate::CountOpenCalls() {
  const std::lock_guard lock(mutex_);
  return streams_ + unary_calls_;
}

const Method& Gate::Describe(const char* path) {
  const std::lock_guard lock(mutex_);
  const auto known = methods_.find(path);
  return (known != methods_.end() ? known : methods_.emplace(path, LookUp(path)).first)->second;
}

absl::StatusOr<Grant> Gate::Authenticate(const grpc::ServerContext& context) const {
  if (!tokens_) return Grant{};
  const auto header = context.client_metadata().find(kTokenHeader);
  if (header == context.client_metadata().end()) {
    return absl::UnauthenticatedError("this server needs a token; set SOM_TOKEN");
  }
  const std::string value(header->second.data(), header->second.size());
  if (!absl::StartsWithIgnoreCase(value, kTokenPrefix)) {
    return absl::UnauthenticatedError("the authorization header must be `Bearer TOKEN`");
  }
  if (const auto grant = tokens_->Find(value.substr(std::strlen(kTokenPrefix)))) return *grant;
  return absl::UnauthenticatedError("this server does not know the token; check SOM_TOKEN");
}

absl::Status Gate::TakePlace(const Method& method) {
  const std::lock_guard lock(mutex_);
  int& taken = method.streams ? streams_ : unary_calls_;
  if (taken >= limits_.calls) {
    return absl::ResourceExhaustedError(
        absl::StrFormat("the server has %d %s open, the most that --max-calls allows; try later",
                        taken, method.streams ? "streams" : "calls"));
  }
  ++taken;
  return absl::OkStatus();
}

void Gate::Watch(Call& call) {
  const std::lock_guard lock(mutex_);
  calls_.insert(&call);
}

void Gate::Forget(Call& call, bool has_place) {
  const std::lock_guard lock(mutex_);
  calls_.erase(&call);
  if (has_place) --(call.method().streams ? streams_ : unary_calls_);
}

void Gate::Patrol(const std::stop_token& stop) {
  using Seconds = std::chrono::duration<double>;
  const Seconds brisk(0.05);
  const Seconds usual(limits_.stall_seconds > 0 ? std::min(limits_.stall_seconds / 4, 1.0) : 3600);
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    const bool was_draining = draining_;
    drain_began_.wait_for(lock, stop, draining_ ? brisk : usual,
                          [&] { return draining_ != was_draining; });
    for (Call* call : calls_) call->CutIfOverdue(draining_);
  }
}

}  // namespace som::server
