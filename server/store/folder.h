#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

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

  // A transaction that frees something. It succeeds on a full disk too, on room kept for that.
  absl::Status TransactOnReserve(absl::FunctionRef<absl::Status()> work);

  // Deletes a blob unless the catalogue still refers to it. Call these outside any transaction.
  void Release(const std::string& blob);
  // If this dataset is gone, drops the checkpoints of its jobs, which can no longer go on.
  void ReleaseCheckpointsWithout(const std::string& dataset_blob);

  // Writes a lost or damaged blob anew from `copy`, which has the bytes that it should have.
  absl::Status RestoreBlob(const std::string& blob, const std::string& copy);

  // Puts off the deletion of blobs for as long as the result lives.
  std::shared_ptr<void> HoldBlobs();

 private:
  Folder(const std::filesystem::path& path, File lock, std::unique_ptr<Database> catalog);
  void FillReserve();

  std::filesystem::path blob_folder_;
  std::filesystem::path reserve_;
  File lock_;
  Blobs blobs_;
  std::unique_ptr<Database> catalog_;

  std::mutex reserve_mutex_;
  std::mutex mutex_;
  int holds_ = 0;
  std::vector<std::string> held_back_;
};

// Says which resource an error of its blob is about.
absl::Status Unreadable(const std::string& resource, const absl::Status& cause);

}  // namespace som::server
