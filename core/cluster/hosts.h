#pragma once

#include <cstdint>
#include <span>
#include <stop_token>
#include <vector>

#include "core/base/status.h"
#include "core/cluster/ward.h"
#include "core/map/map.h"

// Only some units are clustered, the `members`, and each of the others goes with one of them. These
// give every unit its host, as an index into `members`. A member is its own.
namespace som {

// The member that is nearest by the map's measure.
absl::StatusOr<std::vector<int32_t>> NearestHosts(const Map& map, std::span<const int32_t> members,
                                                  const std::stop_token& stop);

// The members spread over the grid from neighbour to neighbour, to the nearest prototypes first. So
// each hosts one connected region.
std::vector<int32_t> AdjoiningHosts(const Map& map, std::span<const int32_t> members);

// For each member, those whose regions share a side with its own.
Neighbors TouchingHosts(const Grid& grid, std::span<const int32_t> hosts);

}  // namespace som
