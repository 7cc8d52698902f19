#include "client/retry.h"

#include <chrono>
#include <random>
#include <thread>

namespace som::client {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::minutes kLongestOutage{5};
constexpr std::chrono::milliseconds kPause{50};
// An upload may be what brings the server down.
constexpr int kMostUploads = 5;

// A server that shuts down cancels its calls.
bool LostConnection(const absl::Status& status) {
  return absl::IsUnavailable(status) || absl::IsCancelled(status);
}

bool AwaitServer(const Client& client, Clock::time_point deadline) {
  std::this_thread::sleep_for(kPause);  // For a server that is on its way out, but still answers.
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
  return left.count() > 0 && client.Reconnect(left).ok();
}

// A request that stops short, which a server answers only if it knows the request id.
Source NoRows() {
  return Source([](Source::Sink sink) {
    v1::Rows part;
    part.set_more(true);
    return sink(part);
  });
}

}  // namespace

std::string RequestIdOr(const std::string& given) {
  if (!given.empty()) return given;
  std::random_device random;
  return absl::StrFormat("%08x%08x%08x%08x", random(), random(), random(), random());
}

absl::Status RideOut(const Client& client, absl::FunctionRef<absl::Status(bool&)> call) {
  Clock::time_point deadline = Clock::now() + kLongestOutage;
  while (true) {
    bool reached = false;
    absl::Status status = call(reached);
    if (reached) deadline = Clock::now() + kLongestOutage;
    if (!LostConnection(status) || !AwaitServer(client, deadline)) return status;
  }
}

absl::Status RetryUpload(const Client& client, const Source& rows, bool repeatable,
                         absl::FunctionRef<absl::Status(const Source&, bool)> upload) {
  bool reached = false;
  bool rows_failed = false;
  const Source watched([&](Source::Sink sink) {
    bool sent = true;
    absl::Status status = rows.Send([&](v1::Rows& part) {
      absl::Status written = sink(part);
      sent = written.ok();
      reached |= sent;
      return written;
    });
    rows_failed = sent && !status.ok();
    return status;
  });
  for (int tries = repeatable ? kMostUploads : 1; tries > 0; --tries) {
    absl::Status status = upload(watched, /*whole=*/true);
    if (!LostConnection(status) || !reached || rows_failed) return status;
    if (!AwaitServer(client, Clock::now() + kLongestOutage)) return status;
  }
  absl::Status known = RideOut(client, [&](bool&) { return upload(NoRows(), /*whole=*/false); });
  if (known.ok() || LostConnection(known)) return known;
  return absl::AbortedError(
      absl::StrFormat("the connection broke before the rows were stored, %s; send them again",
                      repeatable ? absl::StrFormat("%d times over", kMostUploads)
                                 : "and a pipe is read only once"));
}

}  // namespace som::client
