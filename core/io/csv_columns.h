#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/base/status.h"
#include "core/data/feature_space.h"
#include "core/io/csv_header.h"

// Which columns of a delimited file are numbers, and which role each one gets.
namespace som {

// What was seen in one column.
struct Census {
  int64_t numbers = 0;
  int64_t bad_numbers = 0;  // Infinite, or spelt in another way.
  int64_t words = 0;
  bool needs_double = false;
  bool has_fractions = false;
  bool has_padding = false;  // Some number is spelt as 007 is.

  bool empty() const { return numbers + bad_numbers + words == 0; }
  // The column is neither clearly numbers nor clearly text, so only all of it can tell.
  bool is_mixed() const { return words > 0 && 4 * (numbers + bad_numbers) > words; }
};

// Looks at every `stride`th row.
std::vector<Census> TakeCensus(Records rows, int64_t stride, size_t width,
                               const CsvDialect& dialect);

struct CsvColumn {
  Column column;
  bool chosen = false;   // The user gave it its role.
  bool needed = false;   // It must be numeric, as a weight or as a map's or a chosen feature.
  bool skipped = false;  // Its cells are not read.
  bool is_code = false;  // Numbers that are read as text, to keep their spelling.
};

// Names and types. Empty columns without a name at the end of the rows are left out.
absl::StatusOr<std::vector<CsvColumn>> PlanColumns(const CsvHeader& header,
                                                   std::span<const Census> census,
                                                   const RoleChoices& choices,
                                                   const FeatureSpace* features);

// The roles of the columns that the user left open, now that their values are known.
std::vector<Column> AssignRoles(std::vector<CsvColumn> plan, const Numbers& numbers,
                                std::span<const TextColumn> texts, const FeatureSpace* features);

}  // namespace som
