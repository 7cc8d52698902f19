#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/io/csv_columns.h"

namespace som {

// A delimited file, or a run of its lines, whose layout is known.
struct CsvFile {
  std::string_view text;
  CsvDialect dialect;
  CsvHeader header;
  std::vector<std::string_view> rows;
  int64_t header_line = 1;    // The one that sets the width of the rows.
  int64_t lines_before = 0;   // Above `text`.
  std::string header_record;  // Empty unless the header has words, which no row of numbers has.

  int64_t Line(std::string_view part) const { return lines_before + LineOf(text, part); }
  // As in files that were joined, and in the log of a program that was started again.
  bool RepeatsHeader(std::string_view row) const {
    if (row.starts_with("\xEF\xBB\xBF")) row.remove_prefix(3);
    return !row.empty() && row == header_record;
  }
};

// Finds the layout and the rows of a whole file.
absl::StatusOr<CsvFile> OpenCsv(std::string_view text, const ReadOptions& options,
                                const FeatureSpace* features);

// Finds the columns' types and roles, and reads the rows.
absl::StatusOr<Table> ReadRows(const CsvFile& file, const RoleChoices& choices,
                               const FeatureSpace* features);

// A row has a byte for each delimiter. Checking that bounds the table's size by the file's.
bool IsShort(const CsvFile& file, std::string_view row);
absl::Status RefuseShortRows(const CsvFile& file);

// The cells of the columns that are not skipped.
struct CsvValues {
  Numbers numbers;
  std::shared_ptr<const void> owner;
  std::vector<TextColumn> texts;
};

// Unless `as_double`, a number that float32 would change is OUT_OF_RANGE.
absl::StatusOr<CsvValues> ParseRows(const CsvFile& file, std::span<const CsvColumn> plan,
                                    bool as_double);

}  // namespace som
