#pragma once

#include <string_view>
#include <vector>

#include "core/base/status.h"
#include "core/io/cells.h"
#include "core/io/formats.h"
#include "core/io/records.h"

namespace som {

// How a delimited file spells its fields and numbers.
struct CsvDialect {
  Syntax syntax;
  CellReader cells{'.'};
};

// How many records at the top of a file decide its dialect and its header.
inline constexpr size_t kHeadRecords = 200;

// Takes from `options` what they say, and the rest from the top of `text`.
absl::StatusOr<CsvDialect> FindDialect(std::string_view text, const ReadOptions& options);

using FieldRows = std::vector<std::vector<Field>>;

// The fields of the first records that hold more than delimiters.
FieldRows HeadOf(std::string_view text, Syntax syntax);

// The number of fields that the table's rows have, whatever stands above them.
size_t UsualWidth(const FieldRows& head);

}  // namespace som
