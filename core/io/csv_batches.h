#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "core/io/csv_file.h"

namespace som {

// Reads a delimited file batch by batch for a map, all with the layout that its top has.
// Errors start with the file's name.
class CsvBatches {
 public:
  // `top` is whole UTF-8 records from the file's start, with at least one row. Settles the dialect,
  // the header and the roles as ReadTable would, and keeps no view of it.
  static absl::StatusOr<CsvBatches> Open(std::string_view top, const ReadOptions& options,
                                         const FeatureSpace& features);

  const CsvDialect& dialect() const { return layout_.dialect; }
  const CsvHeader& header() const { return layout_.header; }
  bool RepeatsHeader(std::string_view row) const { return layout_.RepeatsHeader(row); }
  // All of them, in the order of the fields.
  const std::vector<Column>& columns() const { return columns_; }
  // Where in `top` the first row starts.
  size_t rows_begin() const { return rows_begin_; }

  // One row for each of `rows`, which are records of `text`. The table has only the weight and the
  // columns that the map needs; the others may hold anything.
  absl::StatusOr<Table> Read(std::string_view text, Records rows, int64_t lines_before) const;

 private:
  absl::Status Settle(std::string_view top, const FeatureSpace& features);
  absl::Status PlanFor(const FeatureSpace& features, const Table& top);

  ReadOptions options_;
  CsvFile layout_;
  std::vector<Column> columns_;
  std::vector<CsvColumn> plan_;
  size_t rows_begin_ = 0;
};

// A spreadsheet's row of sums would pass for a far outlier, so a file must not end in one.
bool IsTotalsRow(std::string_view row, Syntax syntax);
absl::Status TotalsRow(int64_t line);

}  // namespace som
