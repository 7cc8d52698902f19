#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

#include "core/base/status.h"

namespace som::server {

// An open file or folder. A full disk is RESOURCE_EXHAUSTED.
class File {
 public:
  // `flags` are those of open(2). A new file is its owner's alone.
  static absl::StatusOr<File> Open(const std::filesystem::path& path, int flags);

  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  absl::Status Append(std::string_view bytes);
  // Takes the disk space for a file of this size.
  absl::Status Allocate(int64_t bytes);
  // Has the disk start on what is appended so far. Sync waits for that, and reports its failure.
  void StartSync();
  absl::Status Sync();
  // Takes the exclusive flock, until the file is closed. False if someone else holds a lock.
  bool TryLock();

 private:
  File(int descriptor, std::filesystem::path path);

  int descriptor_;
  std::filesystem::path path_;
};

absl::Status DiskFull(absl::string_view cause);

absl::Status SyncFolder(const std::filesystem::path& folder);

}  // namespace som::server
