#pragma once

#include "core/base/status.h"
#include "core/io/bytes.h"
#include "server/store/folder.h"

namespace som::server {

// Writes the folder as it is at this moment as a tar file, while others go on changing it.
absl::Status WriteBackup(Folder& folder, ByteSink sink);

}  // namespace som::server
