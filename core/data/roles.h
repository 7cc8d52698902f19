#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "core/base/status.h"
#include "core/data/feature_space.h"
#include "core/data/table.h"

// Roles that follow from a column's values, or from the map that the rows go to.
namespace som {

std::vector<Role> RolesOf(const Table& table);

// Whether a cytometer's channel of this name tells when an event came, rather than what it was.
bool IsTimeChannel(const std::string& name);

// Whether a named column of whole numbers counts the rows from 0 or 1, or has a name that ends in a
// word such as `id` or `number`.
bool LooksLikeRowNumber(const Table& table, int64_t column);

// Whether a named column of numbers tells when each row was taken. It has two of three signs: a
// name such as `time`, whole numbers that rise with every row, and values that are Unix times.
bool LooksLikeTime(const Table& table, int64_t column);

// Whether a cell is all digits, with a zero in front that a number would lose.
bool IsZeroPadded(std::string_view cell);

// Takes columns of times and row numbers out of the features, unless they are chosen, are among a
// map's `features` (which may be null), or are all that there is.
absl::StatusOr<Table> WithoutRowNumbers(const Table& table, const RoleChoices& choices,
                                        const FeatureSpace* features);

// New rows with the roles of `choices`, and with labels in one Unicode form. Rows that go to a
// map's `features` (which may be null) get its categories rather than their own.
absl::StatusOr<Table> WithChoices(const Table& table, const RoleChoices& choices,
                                  const FeatureSpace* features, bool labels_are_guessed);

// Refuses choices that would take a feature from a map, or give it one more. Other mismatches are
// left for MatchColumns to refuse.
absl::Status CheckChoicesFit(const FeatureSpace& features, const Table& table,
                             const RoleChoices& choices);

// Gives the id or the weight to the column that had it in a map's training, if there is one of that
// name and `choices` say nothing of it or of the role. Returns whether it did.
bool InheritRole(Role role, const std::string& name, const RoleChoices& choices,
                 std::span<Column> columns);
absl::StatusOr<Table> WithInheritedRole(Role role, const std::string& name,
                                        const RoleChoices& choices, const Table& table);

// The table with `column` as its label column. The likes of `label2` stay with `label`.
absl::StatusOr<Table> WithClassColumn(const Table& table, int64_t column);

// The table as training that goes on from a map takes it: with the map's features and no others,
// and with the map's `class_column` as its label column unless `choices` say otherwise.
absl::StatusOr<Table> WithRolesOfMap(const FeatureSpace& features, const std::string& class_column,
                                     const Table& raw, const RoleChoices& choices);

}  // namespace som
