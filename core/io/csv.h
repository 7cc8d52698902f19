#pragma once

#include <string>
#include <string_view>

#include "core/base/csv_field.h"
#include "core/io/formats.h"
#include "core/io/records.h"

namespace som {

// `text` is UTF-8.
absl::StatusOr<Table> ReadCsv(std::string_view text, const ReadOptions& options,
                              const FeatureSpace* features);

absl::Status WriteCsv(const Table& table, ByteSink sink);

// `text` as a field: quoted where need be, and behind an apostrophe if a spreadsheet would run it.
std::string CsvField(std::string_view text);

// The reverse of CsvField.
std::string CsvText(const Field& field);

}  // namespace som
