#pragma once

#include <optional>

#include "server/log.h"
#include "server/options.h"

namespace som::server {

struct Flags {
  ServerOptions server;
  LogFormat log_format = LogFormat::kJson;
  LogLevel log_level = LogLevel::kInfo;
  bool probe = false;
  double idle_seconds = 0;
  int ready_descriptor = -1;
};

// Reads the command line, and SOMD_SOME_FLAG for each --some-flag that is not on it. Returns an
// exit status if it has printed help or an error.
std::optional<int> ParseFlags(int argc, char** argv, Flags& flags);

}  // namespace som::server
