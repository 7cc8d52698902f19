#include "server/api/hang_up.h"

#include <chrono>
#include <condition_variable>
#include <mutex>

#include "grpcpp/server_context.h"

namespace som::server {
namespace {

// gRPC's synchronous API has no notice of a hang-up, only the question.
constexpr std::chrono::milliseconds kPause{50};

}  // namespace

HangUpWatch::HangUpWatch(const grpc::ServerContext& context)
    : watcher_([this, &context](const std::stop_token& done) {
        std::mutex mutex;
        std::condition_variable_any wake;
        std::unique_lock lock(mutex);
        while (!wake.wait_for(lock, done, kPause, [&] { return done.stop_requested(); })) {
          if (context.IsCancelled()) hung_up_.request_stop();
        }
      }) {}

}  // namespace som::server
