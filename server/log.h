#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <utility>
#include <variant>
#include <vector>

// The server's log, on standard error. In front of spdlog, whose headers are slow to compile.
namespace som::server {

enum class LogFormat { kJson, kText };
enum class LogLevel { kDebug, kInfo, kError };

struct LogField {
  template <std::integral Integer>
  LogField(const char* key, Integer number) : name(key), value(static_cast<int64_t>(number)) {}
  LogField(const char* key, double number) : name(key), value(number) {}
  LogField(const char* key, std::string text) : name(key), value(std::move(text)) {}

  const char* name;
  std::variant<int64_t, double, std::string> value;
};
using LogFields = std::vector<LogField>;

// Call it before any thread starts. Until then, the log is text from kInfo up.
void SetUpLog(LogFormat format, LogLevel least);
bool IsLogged(LogLevel level);

// One line each, whatever bytes the text holds.
void Log(LogLevel level, const std::string& message, const LogFields& fields = {});
void LogDebug(const std::string& message, const LogFields& fields = {});
void LogInfo(const std::string& message, const LogFields& fields = {});
void LogError(const std::string& message, const LogFields& fields = {});

// Adds `id` to this thread's lines, until it is set to null.
void SetLoggedRequest(const std::string* id);

}  // namespace som::server
