#include "core/train/holdout.h"

#include <vector>

#include "core/base/random.h"
#include "core/data/select_rows.h"

namespace som {

absl::StatusOr<Holdout> HoldOut(const Table& table, int64_t count, uint64_t seed) {
  Random random(seed);
  std::vector<int64_t> kept;
  std::vector<int64_t> held_out;
  for (int64_t row = 0; row < table.rows(); ++row) {
    const bool holds = random.Below(table.rows() - row) < count - std::ssize(held_out);
    (holds ? held_out : kept).push_back(row);
  }
  Holdout parts;
  SOM_ASSIGN_OR_RETURN(parts.kept, SelectRows(table, kept));
  SOM_ASSIGN_OR_RETURN(parts.held_out, SelectRows(table, held_out));
  return parts;
}

}  // namespace som
