#pragma once

#include <cstdint>
#include <string>

#include "server/jobs/scheduler_options.h"

// What somd's flags set. docs/operation.md is their manual.
namespace som::server {

// The strings are paths, and empty for what is not used.
struct AccessOptions {
  std::string token_file;
  std::string tls_cert;
  std::string tls_key;
  std::string tls_client_ca;
  bool insecure = false;  // Allows clear text and strangers on an address beyond loopback.
};

struct CallLimits {
  int calls = 256;  // Of streams, and again of unary calls.
  int64_t upload_bytes = int64_t{64} << 30;
  double stall_seconds = 120;  // 0: no limit.
  double drain_seconds = 5;
};

struct ServerOptions {
  std::string listen = "127.0.0.1:50051";  // HOST:PORT or unix:PATH. Port 0 is any free one.
  std::string data_dir;
  std::string health_listen;   // Empty: none.
  std::string metrics_listen;  // Empty: none.
  int threads = 0;             // 0: the processors that the process may use.
  int64_t memory_limit = 0;    // 0: the memory that the process may use.
  AccessOptions access;
  CallLimits limits;
  SchedulerOptions jobs;  // Its threads and memory come from the above.
};

}  // namespace som::server
