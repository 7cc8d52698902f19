#pragma once

#include <stop_token>

#include "server/api/calls.h"
#include "som/v1/query_service.pb.h"

namespace som::server {

// All of a WriteProjection call.
absl::Status ProjectToFile(Store& store, Reader<v1::WriteProjectionRequest>& reader,
                           Writer<v1::FileChunk>& writer, const std::stop_token& stop);

}  // namespace som::server
