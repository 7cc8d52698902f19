#pragma once

#include <string>

// The server's log, on standard error. In front of spdlog, whose headers are slow to compile.
namespace som::server {

void LogInfo(const std::string& message);
void LogError(const std::string& message);

}  // namespace som::server
