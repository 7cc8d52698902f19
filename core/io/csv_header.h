#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/status.h"
#include "core/io/csv_dialect.h"

namespace som {

// Where the table in a delimited file starts, and what its columns are called.
struct CsvHeader {
  std::vector<std::string> names;  // One a column; empty where the file gives none.
  bool present = false;
  bool has_row_names = false;  // The first column is R's row names or pandas' index.
  bool quotes_everything = false;
  std::string_view first_line;  // A part of the header, or else of the first row.
};

// Skips any title, and tells a header from a first row unless `header` says which it is.
absl::StatusOr<CsvHeader> FindHeader(std::string_view text, const CsvDialect& dialect,
                                     std::optional<bool> header, const FeatureSpace* features);

// The error for a record that has `found` fields in a table of `wanted` columns.
absl::Status Ragged(int64_t line, size_t found, int64_t first_line, size_t wanted);

// The error for a field whose quotes do not pair up.
absl::Status BrokenQuote(int64_t line, const Field& field);

}  // namespace som
