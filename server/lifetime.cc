#include "server/lifetime.h"

#include <fcntl.h>

#include <csignal>

#include "proto/conventions.h"

namespace som::server {
namespace {

constexpr int kLooksPerIdleTime = 4;

sigset_t StopSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  return signals;
}

bool StopSignalWithin(std::chrono::duration<double> time) {
  const sigset_t signals = StopSignals();
  const auto whole = std::chrono::floor<std::chrono::seconds>(time);
  const timespec limit{whole.count(),
                       std::chrono::floor<std::chrono::nanoseconds>(time - whole).count()};
  return sigtimedwait(&signals, nullptr, &limit) > 0;
}

}  // namespace

void BlockStopSignals() {
  const sigset_t signals = StopSignals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

void AwaitStopSignal() {
  const sigset_t signals = StopSignals();
  int received = 0;
  sigwait(&signals, &received);
}

std::optional<File> AwaitIdleness(const Server& server, const std::filesystem::path& data_dir,
                                  std::chrono::duration<double> idle) {
  const std::filesystem::path path = data_dir / v1::kLeaseFile;
  std::filesystem::file_time_type last_visit;
  int quiet_looks = 0;
  while (!StopSignalWithin(idle / kLooksPerIdleTime)) {
    absl::StatusOr<File> lease = File::Open(path, O_RDONLY | O_CREAT);
    // Clients touch the lease, which shows those that came and went between two looks.
    std::error_code folder_gone;
    const auto visit = std::filesystem::last_write_time(path, folder_gone);
    const bool quiet = (lease.ok() ? lease->TryLock() : folder_gone.value() != 0) &&
                       visit == last_visit && !server.HasUnfinishedJobs();
    last_visit = visit;
    quiet_looks = quiet ? quiet_looks + 1 : 0;
    if (quiet_looks < kLooksPerIdleTime) continue;
    if (lease.ok()) return *std::move(lease);
    break;
  }
  return std::nullopt;
}

}  // namespace som::server
