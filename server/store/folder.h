#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "core/base/status.h"
#include "server/store/blobs.h"
#include "server/store/database.h"
#include "server/store/file.h"

namespace som::server {

// A data folder: the catalogue and the blobs beside it. docs/storage.md describes it.
class Folder {
 public:
  // Creates the folder if need be, locks it, checks its format and sweeps out what a crash left.
  static absl::StatusOr<std::unique_ptr<Folder>> Open(const std::filesystem::path& path);

  Database& catalog() { return *catalog_; }
  const Blobs& blobs() const { return blobs_; }

  // Deletes a blob unless the catalogue still refers to it. Call it outside any transaction.
  void Release(const std::string& blob);

 private:
  Folder(File lock, Blobs blobs, std::unique_ptr<Database> catalog);

  File lock_;
  Blobs blobs_;
  std::unique_ptr<Database> catalog_;
};

// Says which resource an error of its blob is about.
absl::Status Unreadable(const std::string& resource, const absl::Status& cause);

}  // namespace som::server
