#pragma once

#include "core/io/formats.h"

namespace som {

// A file's rows in its own order, with whatever its header says about a grid.
struct FileContent {
  Format format = Format::kCsv;
  Codebook rows;
};

absl::StatusOr<FileContent> ReadFile(const Bytes& bytes, const ReadOptions& options,
                                     const FeatureSpace* features);

// `status` with the file's name in front of its message.
absl::Status InFile(const ReadOptions& options, const absl::Status& status);

}  // namespace som
