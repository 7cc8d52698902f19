#pragma once

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <thread>

#include "core/base/status.h"
#include "server/gate/tokens.h"
#include "server/metrics.h"
#include "server/options.h"

namespace grpc {
class ServerBuilder;
class ServerContext;
}  // namespace grpc

namespace som::server {

class Call;

// What the gate knows of a method, from its definition.
struct Method {
  std::string name;      // Such as "som.v1.MapService.GetMap", or "unknown".
  bool ours = false;     // Its handler uses Serve, which gRPC's own handlers do not.
  bool writes = true;    // It is not marked NO_SIDE_EFFECTS.
  bool streams = false;  // In either direction.
  bool watches = false;  // It only waits for news, so a server that stops does not wait for it.
  CallMetrics metrics;
};

// Every call but those of the health service passes through here: it is authenticated, counted
// against the limits, and cut off if its client stalls. Safe to use from many threads.
class Gate {
 public:
  // Without tokens, whoever can connect may do anything.
  Gate(std::optional<Tokens> tokens, const CallLimits& limits);

  // The gate must outlive the server that is built.
  void Install(grpc::ServerBuilder& builder);
  // From now on, ends the calls that are only waiting for news or for further rows.
  void Drain();
  int64_t CountOpenCalls();

 private:
  friend class Call;

  // `path` is gRPC's own text of a method that is registered, which lasts as long as the server.
  const Method& Describe(const char* path);
  absl::StatusOr<Grant> Authenticate(const grpc::ServerContext& context) const;
  // Takes one of the places that the limits allow.
  absl::Status TakePlace(const Method& method);
  void Watch(Call& call);
  void Forget(Call& call, bool has_place);
  void Patrol(const std::stop_token& stop);

  const std::optional<Tokens> tokens_;
  const CallLimits limits_;
  std::mutex mutex_;
  std::condition_variable_any drain_began_;
  std::map<const char*, Method> methods_;
  std::set<Call*> calls_;
  int streams_ = 0;
  int unary_calls_ = 0;
  bool draining_ = false;
  std::jthread patrol_;  // Last, so that it has stopped before the rest is destroyed.
};

}  // namespace som::server
