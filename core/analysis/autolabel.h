#pragma once

#include <cstdint>

#include "core/base/enum_names.h"
#include "core/base/status.h"
#include "core/data/table.h"
#include "core/map/unit_labels.h"
#include "core/search/match.h"

// Labels carried from rows to the units that win them, and back. `matches` are those of `table`.
namespace som {

// Of the labels that an item collects: the most frequent; all; one of each; or `label(count)` for
// each, most frequent first. Ties keep the order of first appearance.
enum class LabelMode { kVote, kAdd, kAdd1, kFreq };
constexpr EnumNames<4> NamesOf(LabelMode) { return {"vote", "add", "add1", "freq"}; }

// Each unit collects the labels of its rows, from all label columns. In every mode, the classes and
// their votes are those of the first label column. Empty if no row with a winner has a label.
UnitLabels LabelUnits(const Table& table, const Matches& matches, int32_t units, LabelMode mode);

// What training does: a vote on the first label column alone.
UnitLabels Calibrate(const Table& table, const Matches& matches, int32_t units);

// The same on any column. Its votes are each unit's hits by class.
UnitLabels Calibrate(const Table& table, int64_t column, const Matches& matches, int32_t units);

// Each row collects the labels of its winner, in new columns: `map_label`, `map_label2` and so on.
absl::StatusOr<Table> LabelRows(const Table& table, const Matches& matches,
                                const UnitLabels& labels, LabelMode mode);

}  // namespace som
