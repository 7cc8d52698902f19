#pragma once

#include <chrono>
#include <cstdint>
#include <limits>

namespace som::server {

struct SchedulerOptions {
  int threads = 1;
  int64_t memory_limit = std::numeric_limits<int64_t>::max();  // In bytes, for all running jobs.
  int64_t max_queued = 1000;
  int64_t kept_jobs = 10'000;  // Of those that have ended.
  std::chrono::duration<double> checkpoint_interval{30};
};

}  // namespace som::server
