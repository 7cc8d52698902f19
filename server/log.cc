#include "server/log.h"

#include "nlohmann/json.hpp"
#include "spdlog/logger.h"
#include "spdlog/sinks/stdout_sinks.h"

namespace som::server {
namespace {

LogFormat log_format = LogFormat::kText;
LogLevel least_level = LogLevel::kInfo;
thread_local const std::string* request_id = nullptr;

spdlog::logger& Logger() {
  // Never destroyed, as gRPC's threads may log while the process exits.
  static spdlog::logger* const logger = [] {
    auto* made = new spdlog::logger("somd", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made->set_level(spdlog::level::debug);
    made->set_pattern(log_format == LogFormat::kJson
                          ? R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l",%v})"
                          : "%Y-%m-%dT%H:%M:%S.%eZ %-5l %v",
                      spdlog::pattern_time_type::utc);
    return made;
  }();
  return *logger;
}

std::string Json(const nlohmann::json& value) {
  return value.dump(-1, ' ', /*ensure_ascii=*/true, nlohmann::json::error_handler_t::replace);
}

void Append(const char* name, const nlohmann::json& value, std::string& line) {
  line += log_format == LogFormat::kJson ? "," + Json(name) + ":" : " " + std::string(name) + "=";
  line += Json(value);
}

spdlog::level::level_enum ToSpdlog(LogLevel level) {
  if (level == LogLevel::kDebug) return spdlog::level::debug;
  return level == LogLevel::kInfo ? spdlog::level::info : spdlog::level::err;
}

}  // namespace

void SetUpLog(LogFormat format, LogLevel least) {
  log_format = format;
  least_level = least;
}

bool IsLogged(LogLevel level) { return level >= least_level; }

void Log(LogLevel level, const std::string& message, const LogFields& fields) {
  if (!IsLogged(level)) return;
  const std::string quoted = Json(message);
  std::string line = log_format == LogFormat::kJson ? "\"message\":" + quoted
                                                    : quoted.substr(1, quoted.size() - 2);
  if (request_id != nullptr) Append("request", *request_id, line);
  for (const LogField& field : fields) {
    std::visit([&](const auto& value) { Append(field.name, value, line); }, field.value);
  }
  Logger().log(ToSpdlog(level), spdlog::string_view_t(line));
}

void LogDebug(const std::string& message, const LogFields& fields) {
  Log(LogLevel::kDebug, message, fields);
}

void LogInfo(const std::string& message, const LogFields& fields) {
  Log(LogLevel::kInfo, message, fields);
}

void LogError(const std::string& message, const LogFields& fields) {
  Log(LogLevel::kError, message, fields);
}

void SetLoggedRequest(const std::string* id) { request_id = id; }

}  // namespace som::server
