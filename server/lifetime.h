#pragma once

#include <chrono>
#include <filesystem>
#include <optional>

#include "server/server.h"
#include "server/store/file.h"

// When the process ends.
namespace som::server {

// Holds SIGTERM and SIGINT back for the functions below. Call it before any thread starts.
void BlockStopSignals();

void AwaitStopSignal();

// Also returns once no job has run and no client has held the folder's lease for `idle`. The
// result is then the lease: new clients wait until it is closed, so close it after the server.
std::optional<File> AwaitIdleness(const Server& server, const std::filesystem::path& data_dir,
                                  std::chrono::duration<double> idle);

}  // namespace som::server
