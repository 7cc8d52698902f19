#pragma once

#include <string>
#include <vector>

#include "core/io/formats.h"
#include "server/api/packed_texts.h"
#include "server/store/spool.h"
#include "server/store/store.h"
#include "som/v1/rows.pb.h"

namespace som::server {

// How to read the file that starts with `part`.
absl::StatusOr<ReadOptions> OptionsOf(const v1::FilePart& part, const v1::RoleChoices& roles);

// Compares the part's data with its checksum.
absl::Status CheckIntact(const v1::FilePart& part, const std::string& file_name);

// Puts the parts of a Rows message together, and reads them as a table or a codebook.
class Upload {
 public:
  explicit Upload(Store& store) : store_(&store), spool_(store.folder->blobs()) {}

  absl::Status Add(const v1::Rows& part);

  // These are for after the last part. `features` is as for ReadTable.
  absl::StatusOr<Table> ToTable(const FeatureSpace* features = nullptr) const;
  absl::StatusOr<Codebook> ToCodebook() const;

  // Each is empty unless the rows are of that kind.
  const std::string& dataset() const { return dataset_; }
  std::string file_name() const { return files_.empty() ? "" : files_[0].options.file_name; }

  // The bytes as they were sent, if the rows are one file.
  const Bytes* only_file() const { return files_.size() == 1 ? &files_[0].bytes : nullptr; }

  const v1::RoleChoices& roles() const { return roles_; }

 private:
  struct Packed {
    int64_t columns = 0;
    std::vector<std::string> names;
    size_t value_size = 0;
    PackedTexts texts;
    Bytes bytes;
  };

  absl::Status AddFilePart(const v1::FilePart& part);
  absl::Status AddPacked(const v1::PackedRows& part);
  absl::StatusOr<Table> Unpack() const;

  Store* store_;
  Spool spool_;  // Holds the last file, or the packed numbers.
  v1::Rows::SourceCase kind_ = v1::Rows::SOURCE_NOT_SET;
  v1::RoleChoices roles_;
  std::string dataset_;
  std::vector<InputFile> files_;
  Packed packed_;
};

}  // namespace som::server
