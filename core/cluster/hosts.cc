#include "core/cluster/hosts.h"

#include <algorithm>
#include <functional>
#include <queue>
#include <tuple>

#include "core/search/searcher.h"

namespace som {
namespace {

constexpr int32_t kNoHost = -1;

std::vector<int32_t> OwnHosts(const Grid& grid, std::span<const int32_t> members) {
  std::vector<int32_t> hosts(grid.units(), kNoHost);
  for (int32_t i = 0; i < std::ssize(members); ++i) hosts[members[i]] = i;
  return hosts;
}

}  // namespace

absl::StatusOr<std::vector<int32_t>> NearestHosts(const Map& map, std::span<const int32_t> members,
                                                  const std::stop_token& stop) {
  std::vector<int32_t> hosts = OwnHosts(map.grid, members);
  std::vector<int32_t> guests;
  for (int32_t unit = 0; unit < map.grid.units(); ++unit) {
    if (hosts[unit] == kNoHost) guests.push_back(unit);
  }
  if (guests.empty()) return hosts;
  const Matrix prototypes = RowsOf(map.codebook, members);
  SOM_ASSIGN_OR_RETURN(
      const Matches nearest,
      Searcher(prototypes, map.measure).FindNearest(RowsOf(map.codebook, guests), 1, stop));
  for (size_t i = 0; i < guests.size(); ++i) hosts[guests[i]] = nearest(i, 0).unit;
  return hosts;
}

std::vector<int32_t> AdjoiningHosts(const Map& map, std::span<const int32_t> members) {
  std::vector<int32_t> hosts = OwnHosts(map.grid, members);
  using Claim = std::tuple<double, int32_t, int32_t>;  // The distance, the unit and the host.
  std::priority_queue<Claim, std::vector<Claim>, std::greater<>> claims;
  const auto claim_around = [&](int32_t unit) {
    const std::span<const float> prototype = map.codebook.row(members[hosts[unit]]);
    for (const int32_t next : map.grid.Neighbors(unit, Adjacency::kSidesOnly)) {
      if (hosts[next] != kNoHost) continue;
      claims.emplace(Distance(map.measure, map.codebook.row(next), prototype), next, hosts[unit]);
    }
  };
  std::ranges::for_each(members, claim_around);
  while (!claims.empty()) {
    const auto [distance, unit, host] = claims.top();
    claims.pop();
    if (hosts[unit] != kNoHost) continue;
    hosts[unit] = host;
    claim_around(unit);
  }
  return hosts;
}

Neighbors TouchingHosts(const Grid& grid, std::span<const int32_t> hosts) {
  Neighbors touching(std::ranges::max(hosts) + 1);
  for (int32_t unit = 0; unit < grid.units(); ++unit) {
    for (const int32_t next : grid.Neighbors(unit, Adjacency::kSidesOnly)) {
      if (hosts[next] != hosts[unit]) touching[hosts[unit]].push_back(hosts[next]);
    }
  }
  return touching;
}

}  // namespace som
