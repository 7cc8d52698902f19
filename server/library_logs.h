#pragma once

namespace som::server {

// Passes what gRPC and Protocol Buffers report through our log, so that every line has its format.
void CaptureLibraryLogs();

}  // namespace som::server
