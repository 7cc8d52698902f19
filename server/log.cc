#include "server/log.h"

#include "spdlog/sinks/stdout_sinks.h"
#include "spdlog/spdlog.h"

namespace som::server {
namespace {

spdlog::logger& Logger() {
  static const auto logger = spdlog::stderr_logger_mt("somd");
  return *logger;
}

}  // namespace

void LogInfo(const std::string& message) { Logger().info(message); }
void LogError(const std::string& message) { Logger().error(message); }

}  // namespace som::server
