#pragma once

#include <cstdint>
#include <filesystem>

namespace som::server {

struct Allowance {
  int threads;
  int64_t memory_bytes;
};

// `machine`, less what the process's cgroups (version 1 or 2) and their ancestors withhold. A part
// of a processor does not count, as using it would have the whole process throttled.
Allowance WithinCgroups(Allowance machine, const std::filesystem::path& root = "/");

// What this process may use.
Allowance FindAllowance();

}  // namespace som::server
