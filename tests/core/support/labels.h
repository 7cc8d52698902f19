#pragma once

#include <string>
#include <vector>

#include "core/data/label_lists.h"

namespace som::testing {

using TextLists = std::vector<std::vector<std::string>>;

LabelLists ListsOf(const TextLists& texts);

// With the gaps.
TextLists TextsOf(const LabelLists& lists);

// `table` with these labels in new columns.
Table Labelled(const Table& table, const TextLists& texts);

}  // namespace som::testing
