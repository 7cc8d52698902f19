#include <malloc.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "absl/strings/str_cat.h"
#include "server/flags.h"
#include "server/guard.h"
#include "server/library_logs.h"
#include "server/lifetime.h"
#include "server/listeners.h"
#include "server/log.h"
#include "server/server.h"

namespace som::server {
namespace {

void Announce(int descriptor, const std::string& message) {
  if (descriptor < 0) return;
  if (write(descriptor, message.data(), message.size()) < 0) LogError("cannot write to --ready-fd");
  close(descriptor);
}

void SetUpProcess() {
  BlockStopSignals();
  // An epoch frees what the next one allocates, and fresh pages cost more than the work on them.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
  // A closed pipe or a file size limit fails one write, not the server.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  umask(S_IRWXG | S_IRWXO);
  // Each connection is a descriptor, and the usual soft limit is 1,024.
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
}

int ReportHealth(const ServerOptions& options) {
  const absl::Status health = Probe(options);
  if (!health.ok()) LogError(absl::StrCat(health.message()));
  return health.ok() ? 0 : 1;
}

int Run(const Flags& flags) {
  SetUpProcess();
  std::optional<File> lease;  // Outlives the server.
  const auto server = Guard([&] { return Server::Start(flags.server); });
  if (!server.ok()) {
    const std::string reason(server.status().message());
    LogError(reason);
    Announce(flags.ready_descriptor, reason);
    return 1;
  }
  Announce(flags.ready_descriptor, "ready");
  if (flags.idle_seconds > 0) {
    lease = AwaitIdleness(**server, flags.server.data_dir,
                          std::chrono::duration<double>(flags.idle_seconds));
  } else {
    AwaitStopSignal();
  }
  LogInfo("stopping");
  return 0;
}

}  // namespace
}  // namespace som::server

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only on a bug of ours.
  som::server::Flags flags;
  if (const std::optional<int> status = ParseFlags(argc, argv, flags)) return *status;
  SetUpLog(flags.log_format, flags.log_level);
  som::server::CaptureLibraryLogs();
  return flags.probe ? som::server::ReportHealth(flags.server) : som::server::Run(flags);
}
