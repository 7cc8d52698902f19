#pragma once

#include "grpc/grpc.h"

namespace som::v1 {

// Keeps gRPC started until the process ends. Otherwise it shuts down with its last channel or
// server, which always takes milliseconds, and after a large message waits up to 10 s for a poller.
inline void KeepGrpcStarted() { [[maybe_unused]] static const bool started = (grpc_init(), true); }

}  // namespace som::v1
