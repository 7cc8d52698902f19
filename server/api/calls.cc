#include "server/api/calls.h"

#include <stdexcept>

#include "server/gate/call.h"

namespace som::server {
namespace {

Call& ThisCall() {
  if (Call* call = Call::Current()) return *call;
  throw std::logic_error("a stream was used away from its handler's thread");
}

}  // namespace

grpc::Status Serve(absl::FunctionRef<absl::Status()> work) {
  // A message travels escaped, in metadata that clients limit to 8 KiB.
  constexpr size_t kLongestMessage = 2000;
  Call* call = Call::Current();
  if (call == nullptr) return {grpc::INTERNAL, "the call has not passed the server's gate"};
  const absl::Status status = call->Run(work);
  if (status.ok()) return grpc::Status::OK;
  return {static_cast<grpc::StatusCode>(status.code()),
          Shorten(absl::StrCat(status.message()), kLongestMessage)};
}

absl::Status ReadPromptly(absl::FunctionRef<bool()> read,
                          const google::protobuf::MessageLite& request) {
  Call& call = ThisCall();
  bool arrived = false;
  int64_t bytes = 0;
  call.AwaitClient([&] {
    arrived = read();
    return bytes = request.ByteSizeLong();
  });
  if (!arrived) return absl::AbortedError("the stream ended before the request was complete");
  return call.CountUpload(bytes);
}

bool ReadWhenever(absl::FunctionRef<bool()> read) {
  bool arrived = false;
  ThisCall().AwaitQuietClient([&] { arrived = read(); });
  return arrived;
}

absl::Status WritePromptly(absl::FunctionRef<bool()> write,
                           const google::protobuf::MessageLite& reply) {
  bool sent = false;
  ThisCall().AwaitClient([&]() -> int64_t {
    sent = write();
    return reply.GetCachedSize();
  });
  return sent ? absl::OkStatus() : absl::CancelledError("the client hung up");
}

}  // namespace som::server
