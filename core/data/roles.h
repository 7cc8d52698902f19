#pragma once

#include <cstdint>
#include <string>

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

// Takes such columns out of the features, unless they are chosen, are among a map's `features`
// (which may be null), or are all that there is.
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

// The table as training that goes on from a map takes it: with the map's features and no others,
// and with the map's `class_column` as its label column unless `choices` say otherwise.
absl::StatusOr<Table> WithRolesOfMap(const FeatureSpace& features, const std::string& class_column,
                                     const Table& raw, const RoleChoices& choices);

}  // namespace som
