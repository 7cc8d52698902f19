#pragma once

#include <cstdint>

#include "core/base/status.h"
#include "core/data/table.h"

namespace som {

struct Holdout {
  Table kept;
  Table held_out;
};

// Holds out `count` rows, drawn evenly at random. Both parts are copies, in the table's order.
absl::StatusOr<Holdout> HoldOut(const Table& table, int64_t count, uint64_t seed);

}  // namespace som
