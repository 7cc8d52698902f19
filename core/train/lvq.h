#pragma once

#include <memory>

#include "core/base/status.h"
#include "core/train/rules.h"
#include "core/train/train.h"

namespace som {

// Refuses a start that is not a labelled map, and a table without a column of classes.
absl::Status CheckLvq(const Start& start, const Table& table);

// LVQ1: the winner moves toward a row of its own class, and away from any other. A unit without a
// class has the one that it borrows now. Rows without a class are left out.
absl::StatusOr<std::unique_ptr<Rule>> MakeLvqRule(const Map& map, const Table& table);

}  // namespace som
