#include "server/gate/call.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "absl/strings/str_cat.h"
#include "grpc/grpc.h"
#include "grpcpp/server_context.h"
#include "proto/secrets.h"
#include "server/gate/gate.h"
#include "server/guard.h"
#include "server/log.h"
#include "server/memory.h"

namespace som::server {
namespace {

constexpr const char* kIdHeader = "x-request-id";
constexpr size_t kLongestId = 64;
constexpr double kSlowestBytesPerSecond = 1024;
// A stream that is this quiet is between batches, and not in the middle of one.
constexpr double kQuietSeconds = 0.25;

thread_local Call* current = nullptr;

std::string RequestId(const grpc::ServerContext& context) {
  const auto header = context.client_metadata().find(kIdHeader);
  if (header != context.client_metadata().end()) {
    std::string given(header->second.data(), header->second.size());
    if (given.size() <= kLongestId && IsPrintableWord(given)) return given;
  }
  static std::atomic<uint64_t> next = uint64_t{std::random_device()()} << 32;
  return absl::StrCat(absl::Hex(next++, absl::kZeroPad16));
}

bool IsOurFault(const absl::Status& status) {
  return absl::IsInternal(status) || absl::IsUnknown(status) || absl::IsDataLoss(status) ||
         absl::IsResourceExhausted(status);
}

}  // namespace

Call::Call(Gate& gate, const char* path, grpc::ServerContext& context)
    : gate_(gate),
      method_(gate.Describe(path)),
      context_(context),
      id_(RequestId(context)),
      admission_(Admit()),
      patience_(gate.limits_.stall_seconds) {
  current = this;
  SetLoggedRequest(&id_);
  if (method_.ours) {
    // It stands unless gRPC goes on to run the handler.
    outcome_ = absl::InvalidArgumentError("the request cannot be decoded");
  } else {
    outcome_ = admission_;
    if (!admission_.ok()) Cut(admission_);
    quiet_since_ = 0;
  }
  ArmDeadline(patience_);
  gate_.Watch(*this);
}

Call::~Call() {
  gate_.Forget(*this, admission_.ok());
  if (cut_ != absl::StatusCode::kOk) outcome_ = ReasonForCut(cut_);
  Record();
  SetLoggedRequest(nullptr);
  current = nullptr;
}

Call* Call::Current() { return current; }

absl::Status Call::Admit() {
  SOM_ASSIGN_OR_RETURN(grant_, gate_.Authenticate(context_));
  if (method_.writes && !grant_.writes) {
    return absl::PermissionDeniedError(
        absl::StrFormat("the token is read-only, and %s needs a read-write one", method_.name));
  }
  return gate_.TakePlace(method_);
}

absl::Status Call::Run(absl::FunctionRef<absl::Status()> work) {
  deadline_ = kNever;
  outcome_ = !admission_.ok() ? admission_ : Guard([&] {
    const MemoryRule rule(/*limited=*/true);
    return work();
  });
  if (!outcome_.ok()) context_.AddTrailingMetadata(kIdHeader, id_);
  ArmDeadline(gate_.limits_.stall_seconds);  // For the client to take the answer.
  return outcome_;
}

void Call::AwaitClient(absl::FunctionRef<int64_t()> transfer) {
  const MemoryRule rule(/*limited=*/false);  // gRPC is not made for exceptions.
  const double began = Age();
  ArmDeadline(patience_);
  const double earned = transfer() / kSlowestBytesPerSecond;
  deadline_ = kNever;
  patience_ = std::min(gate_.limits_.stall_seconds, patience_ - (Age() - began) + earned);
}

void Call::AwaitQuietClient(absl::FunctionRef<void()> read) {
  const MemoryRule rule(/*limited=*/false);
  quiet_since_ = Age();
  read();
  quiet_since_ = kNever;
  uploaded_ = 0;
}

absl::Status Call::CountUpload(int64_t bytes) {
  uploaded_ += bytes;
  if (uploaded_ <= gate_.limits_.upload_bytes) return absl::OkStatus();
  return absl::ResourceExhaustedError(
      absl::StrFormat("the upload is larger than the server's --max-upload of %s",
                      SizeInWords(gate_.limits_.upload_bytes)));
}

void Call::ArmDeadline(double patience) {
  if (gate_.limits_.stall_seconds > 0) deadline_ = Age() + patience;
}

void Call::CutIfOverdue(bool draining) {
  if (cut_ != absl::StatusCode::kOk) return;
  if (Age() > deadline_) {
    cut_ = absl::StatusCode::kDeadlineExceeded;
  } else if (draining && (method_.watches || Age() > quiet_since_ + kQuietSeconds)) {
    cut_ = absl::StatusCode::kUnavailable;
  } else {
    return;
  }
  Cut(ReasonForCut(cut_));
}

absl::Status Call::ReasonForCut(absl::StatusCode code) const {
  if (code == absl::StatusCode::kUnavailable) return {code, "the server is stopping"};
  return {code, absl::StrFormat("the client sent or read too slowly for the server's "
                                "--stall-timeout of %g s; use a file in place of a slow pipe",
                                gate_.limits_.stall_seconds)};
}

// Unlike TryCancel, this tells the client why.
void Call::Cut(const absl::Status& reason) {
  grpc_call_cancel_with_status(context_.c_call(), static_cast<grpc_status_code>(reason.code()),
                               absl::StrCat(reason.message()).c_str(), nullptr);
}

void Call::Record() const {
  const double seconds = Age();
  method_.metrics.Count(outcome_.code(), seconds);
  const bool routine = outcome_.ok() && !method_.writes;
  const LogLevel level = IsOurFault(outcome_) ? LogLevel::kError
                         : routine            ? LogLevel::kDebug
                                              : LogLevel::kInfo;
  if (!IsLogged(level)) return;
  LogFields fields = {{"method", method_.name},
                      {"code", absl::StatusCodeToString(outcome_.code())},
                      {"seconds", std::round(seconds * 1e6) / 1e6},
                      {"peer", context_.peer()}};
  if (grant_.line > 0) fields.emplace_back("token_line", grant_.line);
  // Other messages may quote the users' data.
  if (level == LogLevel::kError) fields.emplace_back("error", absl::StrCat(outcome_.message()));
  Log(level, "call", fields);
}

}  // namespace som::server
