#include <malloc.h>
#include <unistd.h>

#include <csignal>

#include "CLI/CLI.hpp"
#include "server/guard.h"
#include "server/lifetime.h"
#include "server/log.h"
#include "server/server.h"

namespace som::server {
namespace {

struct Flags {
  ServerOptions server;
  double idle_seconds = 0;
  int ready_descriptor = -1;
};

void Declare(CLI::App& app, Flags& flags) {
  app.set_version_flag("--version", "somd " SOM_VERSION);
  app.add_option("--listen", flags.server.listen, "HOST:PORT or unix:PATH")
      ->type_name("ADDRESS")
      ->capture_default_str();
  app.add_option("--data-dir", flags.server.data_dir, "Where datasets, maps and jobs are kept")
      ->type_name("DIR")
      ->required();
  app.add_option("--threads", flags.server.threads, "Threads for the work (default: all)")
      ->check(CLI::Range(1, 4096));
  app.add_flag("--insecure", flags.server.insecure,
               "Allow an address beyond loopback, although there is no authentication");
  app.add_option(
         "--idle-exit", flags.idle_seconds,
         "Exit after this long without a job or a `som` that uses this as its private server")
      ->type_name("SECONDS")
      ->check(CLI::Range(0.001, 1e9).description(""));
  app.add_option("--ready-fd", flags.ready_descriptor,
                 "Write `ready`, or why it cannot start, to this descriptor and close it")
      ->type_name("FD");
  app.footer(
      "Example:\n"
      "  somd --listen 127.0.0.1:50051 --data-dir maps &\n"
      "  SOM_SERVER=127.0.0.1:50051 som status");
}

void Announce(int descriptor, const std::string& message) {
  if (descriptor < 0) return;
  if (write(descriptor, message.data(), message.size()) < 0) LogError("cannot write to --ready-fd");
  close(descriptor);
}

int Run(const Flags& flags) {
  BlockStopSignals();
  // An epoch frees what the next one allocates, and fresh pages cost more than the work on them.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
  // A closed pipe or a file size limit fails one write, not the server.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);

  std::optional<File> lease;  // Outlives the server.
  const auto server = Guard([&] { return Server::Start(flags.server); });
  if (!server.ok()) {
    const std::string reason(server.status().message());
    LogError(reason);
    Announce(flags.ready_descriptor, reason);
    return 1;
  }
  LogInfo("somd " SOM_VERSION " is listening on " + (*server)->address());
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
  CLI::App app("The Self-Organizing Map server.", "somd");
  som::server::Flags flags;
  som::server::Declare(app, flags);
  CLI11_PARSE(app, argc, argv);
  return som::server::Run(flags);
}
