#pragma once

#include "core/base/status.h"
#include "core/data/table.h"

namespace som {

// Classes come from a table's first label column. Where several columns were only guessed to be
// labels, this ignores those before the likeliest: one called `class`, `label` or `target`, or else
// the one whose classes explain the most of the features' variance.
absl::StatusOr<Table> WithLikeliestClassesFirst(const Table& table);

// The table with one spelling for labels that differ only in their Unicode form.
absl::StatusOr<Table> WithComposedLabels(const Table& table);

}  // namespace som
