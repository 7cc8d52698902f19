#include "server/flags.h"

#include <unistd.h>

#include <cstdlib>
#include <map>

#include "CLI/CLI.hpp"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"

namespace som::server {
namespace {

constexpr int kBadUsage = 2;
constexpr const char* kAccessFile = "FILE";

template <typename T>
CLI::Option* AddNumber(CLI::App& app, const char* name, T& target, const char* kind, double least,
                       double most, const char* help) {
  // By itself, a range would let NaN through.
  const auto check = [=](const std::string& text) {
    const double value = std::strtod(text.c_str(), nullptr);
    return value >= least && value <= most
               ? ""
               : absl::StrFormat("%s is not a number from %.10g to %.10g", text, least, most);
  };
  using Number = std::conditional_t<std::is_integral_v<T>, T, double>;
  return app
      .add_option_function<Number>(
          name, [&target](Number value) { target = static_cast<T>(value); }, help)
      ->type_name(kind)
      ->check(check)
      ->default_function([&target] { return absl::StrCat(target / static_cast<T>(1)); });
}

void AddSize(CLI::App& app, const char* name, int64_t& target, int64_t least_mib,
             const char* help) {
  const auto check = [=](const std::string& bytes) {
    return std::strtod(bytes.c_str(), nullptr) >= static_cast<double>(least_mib << 20)
               ? ""
               : absl::StrFormat("it must be at least %dMiB", least_mib);
  };
  app.add_option(name, target, help)
      ->type_name("SIZE")
      ->transform(CLI::AsSizeValue(/*kb_is_1000=*/true).description(""))
      ->check(check);
}

template <typename T>
void AddChoice(CLI::App& app, const char* name, T& target, const std::map<std::string, T>& choices,
               const char* help) {
  const auto choose = [&target, choices](const std::string& word) { target = choices.at(word); };
  app.add_option_function<std::string>(name, choose, help)
      ->type_name("")
      ->check(CLI::IsMember(choices));
}

void DeclareAccess(CLI::App& app, AccessOptions& access) {
  app.option_defaults()->group("Access");
  const auto file = [&](const char* name, std::string& target, const char* help) {
    // An unset shell variable must not turn a protection off.
    const auto check = [](const std::string& path) { return path.empty() ? "it is empty" : ""; };
    app.add_option(name, target, help)->type_name(kAccessFile)->check(check);
  };
  file("--token-file", access.token_file,
       "One token a line, read-write unless `read-only` follows");
  file("--tls-cert", access.tls_cert, "The server's certificate chain, in PEM");
  file("--tls-key", access.tls_key, "Its key");
  file("--tls-client-ca", access.tls_client_ca, "Require a client certificate from this authority");
  app.add_flag("--insecure", access.insecure,
               "Listen beyond loopback without TLS or without authentication");
}

void DeclareLimits(CLI::App& app, ServerOptions& server) {
  app.option_defaults()->group("Limits");
  AddNumber(app, "--threads", server.threads, "N", 1, 4096,
            "Threads for the work (default: the processors that the cgroup allows)");
  AddSize(app, "--memory-limit", server.memory_limit, 16,
          "Such as 2GiB (default: the memory that the cgroup allows)");
  CallLimits& limits = server.limits;
  AddSize(app, "--max-upload", limits.upload_bytes, 1, "The largest upload (default: 64GiB)");
  AddNumber(app, "--max-calls", limits.calls, "N", 1, 100'000,
            "Open streams, and as many unary calls")
      ->capture_default_str();
  AddNumber(app, "--max-queued-jobs", server.jobs.max_queued, "N", 1, 1e9, "Jobs that may wait")
      ->capture_default_str();
  AddNumber(app, "--kept-jobs", server.jobs.kept_jobs, "N", 1, 1e9, "Ended jobs to remember")
      ->capture_default_str();
  AddNumber(app, "--stall-timeout", limits.stall_seconds, "SECONDS", 0, 1e6,
            "How long a client may hold a transfer up; 0 is for ever")
      ->capture_default_str();
  AddNumber(app, "--drain-timeout", limits.drain_seconds, "SECONDS", 0, 1e6,
            "How long calls have to finish after SIGTERM")
      ->capture_default_str();
}

void DeclareOperation(CLI::App& app, Flags& flags) {
  app.option_defaults()->group("Operation");
  app.add_option("--metrics-listen", flags.server.metrics_listen, "Serve Prometheus at /metrics")
      ->type_name("HOST:PORT");
  app.add_option("--health-listen", flags.server.health_listen,
                 "Also serve gRPC health, and nothing else, here in clear text")
      ->type_name("ADDRESS");
  app.add_flag("--probe", flags.probe, "Only ask whether the server with these flags is serving");
  if (isatty(STDERR_FILENO) != 0) flags.log_format = LogFormat::kText;
  AddChoice(app, "--log-format", flags.log_format,
            {{"json", LogFormat::kJson}, {"text", LogFormat::kText}},
            "Default: json, unless standard error is a terminal");
  AddChoice(app, "--log-level", flags.log_level,
            {{"debug", LogLevel::kDebug}, {"info", LogLevel::kInfo}, {"error", LogLevel::kError}},
            "Default: info");
  AddNumber(app, "--checkpoint-interval", flags.server.jobs.checkpoint_interval, "SECONDS", 0.001,
            1e6, "How often a running job is saved")
      ->capture_default_str();
  AddNumber(app, "--idle-exit", flags.idle_seconds, "SECONDS", 0.001, 1e9,
            "Exit after this long without a job or a `som` that uses this as its private server");
  app.add_option("--ready-fd", flags.ready_descriptor,
                 "Write `ready`, or why it cannot start, to this descriptor and close it")
      ->type_name("FD");
}

void Declare(CLI::App& app, Flags& flags) {
  app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  app.set_version_flag("--version", "somd " SOM_VERSION);
  app.add_option("--listen", flags.server.listen, "HOST:PORT or unix:PATH")
      ->type_name("ADDRESS")
      ->capture_default_str();
  app.add_option("--data-dir", flags.server.data_dir, "Where datasets, maps and jobs are kept")
      ->type_name("DIR");
  DeclareAccess(app, flags.server.access);
  DeclareLimits(app, flags.server);
  DeclareOperation(app, flags);
  app.footer(
      "Each flag can also be set in the environment: --data-dir is SOMD_DATA_DIR.\n\n"
      "Example:\n"
      "  somd --listen 127.0.0.1:50051 --data-dir maps &\n"
      "  SOM_SERVER=127.0.0.1:50051 som status");
}

// As arguments, since CLI11's own reading of the environment passes over a value that is not valid.
std::vector<std::string> FromEnvironment(const CLI::App& app) {
  std::vector<std::string> arguments;
  for (const CLI::Option* option : app.get_options()) {
    if (option == app.get_help_ptr() || option == app.get_version_ptr()) continue;
    const std::string& name = option->get_lnames().at(0);
    const std::string variable =
        "SOMD_" + absl::AsciiStrToUpper(absl::StrReplaceAll(name, {{"-", "_"}}));
    const char* value = std::getenv(variable.c_str());
    if (value == nullptr) continue;
    if (*value != '\0') {
      arguments.push_back("--" + name + "=" + value);
    } else if (option->get_type_name().starts_with(kAccessFile)) {
      throw CLI::ValidationError(variable, "it is empty; name a file, or unset it");
    }
  }
  return arguments;
}

}  // namespace

std::optional<int> ParseFlags(int argc, char** argv, Flags& flags) {
  CLI::App app("The Self-Organizing Map server.", "somd");
  Declare(app, flags);
  try {
    std::vector<std::string> arguments = FromEnvironment(app);
    arguments.insert(arguments.end(), argv + 1, argv + argc);
    app.parse(std::vector(arguments.rbegin(), arguments.rend()));
    if (!flags.probe && flags.server.data_dir.empty()) throw CLI::RequiredError("--data-dir");
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kBadUsage;
  }
  return std::nullopt;
}

}  // namespace som::server
