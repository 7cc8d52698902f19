#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "core/io/csv_stream.h"
#include "core/io/gzip.h"

namespace som {

// A file's bytes on their way to a map: inflated, decoded and, if they are delimited text, read
// while they arrive. Any other file is declined, for ReadTable to read whole.
class FileStream {
 public:
  // The arguments are as for CsvStream.
  FileStream(const ReadOptions& options, const Map& map, int64_t answer_width)
      : options_(options), csv_(options, map, answer_width) {}

  // May hold rows back until there are enough for all threads.
  absl::Status Add(std::string_view bytes, BatchSink sink);
  // Gives `sink` all the rows that are complete. With `ended`, the file is too.
  absl::Status Flush(bool ended, BatchSink sink);

  // A file is declined before any row is given, or never.
  bool declined() const { return declined_; }
  bool has_given_rows() const { return csv_.rows() > 0; }

 private:
  absl::Status AddInflated(std::string_view bytes, BatchSink sink);
  absl::Status Decode(bool ended);
  absl::Status FlushText(bool ended, BatchSink sink);

  ReadOptions options_;
  std::string signature_;  // The first bytes, until they tell whether the file is compressed.
  bool began_ = false;
  std::optional<Inflater> inflater_;
  std::string top_;      // The first inflated bytes.
  std::string encoded_;  // Not decoded yet.
  size_t held_ = 0;      // The text that the last flush left over.
  bool declined_ = false;
  CsvStream csv_;
};

}  // namespace som
