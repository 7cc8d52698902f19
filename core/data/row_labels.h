#pragma once

#include <span>
#include <string>

#include "core/base/status.h"
#include "core/data/label_lists.h"
#include "core/data/table.h"

// Tables with other labels. They share their numbers with the table that they come from.
namespace som {

// The table with `lists` in its label columns `columns`. Those that no list reaches are dropped;
// longer lists get new columns at the end, which are called `name`, `name2` and so on.
absl::StatusOr<Table> WithLabels(const Table& table, std::span<const int64_t> columns,
                                 const LabelLists& lists, const std::string& name = "label");

// Edits all label columns, or only the one called `column`, which is made if it is not there.
absl::StatusOr<Table> EditRowLabels(const Table& table, const LabelEdit& edit,
                                    const std::string& column = "");

}  // namespace som
