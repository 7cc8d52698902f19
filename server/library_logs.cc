#include "server/library_logs.h"

#include <string>

#include "server/log.h"

// Debian 12's libraries have a hook each. Current ones both log through Abseil.
#if __has_include("absl/log/log_sink_registry.h")
#include "absl/log/globals.h"
#include "absl/log/initialize.h"
#include "absl/log/log_sink_registry.h"
#define SOM_ABSEIL_LOGS
#else
#include "google/protobuf/stubs/logging.h"
#include "grpc/support/log.h"
#endif

namespace som::server {
namespace {

void Relay(bool error, const std::string& message) {
  Log(error ? LogLevel::kError : LogLevel::kDebug, message, {{"source", "grpc"}});
}

}  // namespace

#ifdef SOM_ABSEIL_LOGS
void CaptureLibraryLogs() {
  struct Sink final : absl::LogSink {
    void Send(const absl::LogEntry& entry) override {
      Relay(entry.log_severity() >= absl::LogSeverity::kError, std::string(entry.text_message()));
    }
  };
  absl::InitializeLog();
  absl::SetStderrThreshold(absl::LogSeverityAtLeast::kFatal);
  absl::AddLogSink(new Sink);
}
#else
void CaptureLibraryLogs() {
  gpr_set_log_function([](gpr_log_func_args* entry) {
    Relay(entry->severity == GPR_LOG_SEVERITY_ERROR, entry->message);
  });
  google::protobuf::SetLogHandler(
      [](google::protobuf::LogLevel level, const char*, int, const std::string& message) {
        Relay(level >= google::protobuf::LOGLEVEL_ERROR, message);
      });
}
#endif

}  // namespace som::server
