#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/base/status.h"
#include "core/io/bytes.h"
#include "server/store/file.h"

namespace som::server {

// A file being written under a generated name. It is deleted with this object unless it is kept.
class NewBlob {
 public:
  NewBlob(std::filesystem::path path, File file);
  ~NewBlob();

  std::string name() const { return path_.filename(); }
  int64_t size() const { return size_; }

  absl::Status Append(std::string_view bytes);
  // The same for a blob that will be synced: the disk works while the rest is appended.
  absl::Status AppendAndStartSync(std::string_view bytes);
  // Puts the content and the name on disk. Must come before the catalogue refers to the blob.
  absl::Status Sync();
  // Must come after the catalogue's commit.
  void Keep() { kept_ = true; }

 private:
  std::filesystem::path path_;
  File file_;
  int64_t size_ = 0;
  bool kept_ = false;
};

// A folder of immutable files. The catalogue says which of them count.
class Blobs {
 public:
  using Writer = absl::FunctionRef<absl::Status(ByteSink)>;

  explicit Blobs(std::filesystem::path folder) : folder_(std::move(folder)) {}

  absl::StatusOr<std::unique_ptr<NewBlob>> Create() const;
  // A new blob with what `writer` produces, synced.
  absl::StatusOr<std::unique_ptr<NewBlob>> Write(Writer writer) const;

  // The result outlives the blob's removal. A blob that is not there is DATA_LOSS.
  absl::StatusOr<Bytes> Open(const std::string& name) const;
  void Remove(const std::string& name) const;
  // Leaves out files whose names were not generated here.
  std::vector<std::string> List() const;

 private:
  std::filesystem::path folder_;
};

}  // namespace som::server
