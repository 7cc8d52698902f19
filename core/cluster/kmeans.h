#pragma once

#include <stop_token>

#include "core/base/status.h"
#include "core/cluster/points.h"

namespace som {

// Lloyd's weighted k-means from `groups`, until no point moves or for 300 rounds. The last point of
// a group stays in it.
absl::StatusOr<Groups> KMeans(const Points& points, Groups groups,
                              const std::stop_token& stop = {});

}  // namespace som
