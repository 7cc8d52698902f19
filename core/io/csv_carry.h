#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/io/csv_batches.h"
#include "core/io/result_table.h"
#include "core/map/map.h"

namespace som {

// The file's columns as they are carried: the map's are features, at most one is the id, and the
// others are ignored. Only the header and the first row of `top` decide, since a stream has no
// more.
absl::StatusOr<std::vector<Column>> CarriedRoles(const CsvBatches& reader, std::string_view top,
                                                 const RoleChoices& choices, const Map& map);

// The cells of `rows` in the `chosen` ones of a file's `columns`, as the file spells them, but with
// decimal points. Features are numbers, and the others text. Most are views of `rows`.
ResultTable CarryCells(Records rows, const CsvDialect& dialect, std::span<const Column> columns,
                       std::span<const int64_t> chosen);

}  // namespace som
