#pragma once

#include "core/io/formats.h"

namespace som {

// A file's rows in its own order, with whatever its header says about a grid.
struct FileContent {
  Format format = Format::kCsv;
  Codebook rows;
};

// The roles in `options` decide what is text, and are left for the caller to apply.
absl::StatusOr<FileContent> ReadFile(Bytes bytes, const ReadOptions& options,
                                     const FeatureSpace* features);

// `status` with the file's name in front of its message.
absl::Status InFile(const ReadOptions& options, const absl::Status& status);

}  // namespace som
