#include "server/allowance.h"

#include <fstream>
#include <map>

#include "gmock/gmock.h"
#include "tests/server/fixtures.h"

namespace som::server {
namespace {

using testing::FieldsAre;

constexpr int64_t kMachineBytes = int64_t{1} << 36;

Allowance With(const std::map<std::string, std::string>& files) {
  const TemporaryFolder root;
  for (const auto& [name, content] : files) {
    std::filesystem::create_directories((root.path() / name).parent_path());
    std::ofstream(root.path() / name) << content << "\n";
  }
  return WithinCgroups({64, kMachineBytes}, root.path());
}

TEST(Allowance, IsTheTightestOfAGroupAndItsAncestors) {
  EXPECT_THAT(With({{"proc/self/cgroup", "0::/pod/box"},
                    {"sys/fs/cgroup/pod/cpu.max", "max 100000"},
                    {"sys/fs/cgroup/pod/memory.max", "1000"},
                    {"sys/fs/cgroup/pod/box/cpu.max", "250000 100000"},
                    {"sys/fs/cgroup/pod/box/memory.max", "max"}}),
              FieldsAre(2, 1000));
}

TEST(Allowance, ReadsVersionOneFromInsideAContainer) {
  EXPECT_THAT(With({{"proc/self/cgroup", "4:memory:/docker/1f\n2:cpu,cpuacct:/docker/1f"},
                    {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000"},
                    {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000"},
                    {"sys/fs/cgroup/memory/memory.limit_in_bytes", "2000"}}),
              FieldsAre(1, 2000));
}

TEST(Allowance, IsTheMachineWhereNothingIsTighter) {
  EXPECT_THAT(With({}), FieldsAre(64, kMachineBytes));
  EXPECT_THAT(With({{"proc/self/cgroup", "4:memory:/\n2:cpu:/"},
                    {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1"},
                    {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000"},
                    {"sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712"}}),
              FieldsAre(64, kMachineBytes));
}

}  // namespace
}  // namespace som::server
