#pragma once

#include <cstdint>
#include <span>

#include "core/base/status.h"
#include "core/data/table.h"

namespace som {

// A copy of these rows of the table, in this order.
absl::StatusOr<Table> SelectRows(const Table& table, std::span<const int64_t> rows);

}  // namespace som
