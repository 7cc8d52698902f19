#pragma once

#include <string>

#include "client/cli/command.h"

namespace som::cli {

// Prints the projection of `rows` as CSV while it arrives, or as one JSON message.
absl::Status PrintProjection(const Session& session, const v1::ProjectRequest& request,
                             const client::Source& rows);

}  // namespace som::cli
