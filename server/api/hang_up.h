#pragma once

#include <stop_token>
#include <thread>

namespace grpc {
class ServerContext;
}  // namespace grpc

namespace som::server {

// Asks a call's work to stop once its client has hung up or its deadline has passed. It costs a
// thread, so it is for calls that can take long.
class HangUpWatch {
 public:
  explicit HangUpWatch(const grpc::ServerContext& context);

  std::stop_token stop() const { return hung_up_.get_token(); }

 private:
  std::stop_source hung_up_;
  std::jthread watcher_;
};

}  // namespace som::server
