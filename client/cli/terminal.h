#pragma once

#include <cstdint>

#include "client/cli/command.h"

// What is shown on a terminal and nowhere else.
namespace som::cli {

// Waits for a job, with a progress bar on standard error, and then shows its map.
absl::Status FollowJob(const Session& session, int64_t id);

// Prints a map, and draws its U-matrix unless NO_COLOR is set.
absl::Status ShowMap(const Session& session, const v1::Map& map);

}  // namespace som::cli
