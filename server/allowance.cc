#include "server/allowance.h"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "core/base/parallel.h"

namespace som::server {
namespace {

namespace fs = std::filesystem;

// Where there is no limit, a file is absent or holds "max" or -1, and so gives no positive number.
void Narrow(Allowance& allowance, const fs::path& group) {
  int64_t quota = 0;
  int64_t period = 0;
  std::ifstream(group / "cpu.max") >> quota >> period;
  std::ifstream(group / "cpu.cfs_quota_us") >> quota;
  std::ifstream(group / "cpu.cfs_period_us") >> period;
  if (quota > 0 && period > 0) {
    allowance.threads = std::clamp<int64_t>(quota / period, 1, allowance.threads);
  }
  for (const char* file : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
    int64_t bytes = 0;
    std::ifstream(group / file) >> bytes;
    if (bytes > 0) allowance.memory_bytes = std::min(allowance.memory_bytes, bytes);
  }
}

}  // namespace

Allowance WithinCgroups(Allowance machine, const fs::path& root) {
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    // NUMBER:CONTROLLERS:PATH. Version 2 names no controllers.
    const std::vector<std::string> parts = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (parts.size() != 3) continue;
    // In a container, the mount's top may be the process's own group.
    fs::path group = root / "sys/fs/cgroup" / parts[1];
    Narrow(machine, group);
    for (const fs::path& step : fs::path(parts[2]).relative_path()) Narrow(machine, group /= step);
  }
  return machine;
}

Allowance FindAllowance() {
  return WithinCgroups({ThreadCount(), sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)});
}

}  // namespace som::server
