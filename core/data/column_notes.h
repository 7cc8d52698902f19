#pragma once

#include <string>
#include <vector>

#include "core/data/table.h"

namespace som {

// What a user should hear about a table that was read with `choices`: the numbers that were left
// out of the features unasked, and labels that seem to be one class in two spellings.
std::vector<std::string> ColumnNotes(const Table& table, const RoleChoices& choices);

}  // namespace som
