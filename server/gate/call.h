#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "server/gate/tokens.h"

namespace grpc {
class ServerContext;
}  // namespace grpc

namespace som::server {

class Gate;
struct Method;

// One call, from its arrival until its last byte is sent. It lives on its handler's thread, and is
// logged and counted when it ends.
class Call {
 public:
  Call(Gate& gate, const char* path, grpc::ServerContext& context);
  ~Call();

  // This thread's, or null.
  static Call* Current();

  const Method& method() const { return method_; }

  // Runs the handler's `work`, unless the call is refused. Returns the answer for the client.
  absl::Status Run(absl::FunctionRef<absl::Status()> work);

  // `transfer` reads or writes a message, and returns its size. A client may keep these waiting for
  // the stall timeout in all, and earns time back with each byte.
  void AwaitClient(absl::FunctionRef<int64_t()> transfer);
  // Likewise, for a read that may take any time. It begins a new upload.
  void AwaitQuietClient(absl::FunctionRef<void()> read);
  absl::Status CountUpload(int64_t bytes);

  // The one member for another thread: ends the call if it has waited too long.
  void CutIfOverdue(bool draining);

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr double kNever = 1e300;

  double Age() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }
  absl::Status Admit();
  void ArmDeadline(double patience);
  void Cut(const absl::Status& reason);
  absl::Status ReasonForCut(absl::StatusCode code) const;
  void Record() const;

  Gate& gate_;
  const Method& method_;
  grpc::ServerContext& context_;
  const Clock::time_point start_ = Clock::now();
  const std::string id_;
  Grant grant_;
  absl::Status admission_;
  absl::Status outcome_;
  double patience_;  // Seconds.
  int64_t uploaded_ = 0;
  // Ages of the call.
  std::atomic<double> deadline_ = kNever;
  std::atomic<double> quiet_since_ = kNever;
  std::atomic<absl::StatusCode> cut_ = absl::StatusCode::kOk;
};

}  // namespace som::server
