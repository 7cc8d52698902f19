#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/base/status.h"
#include "core/data/feature_space.h"
#include "core/data/table.h"

// Categories as features. The feature `COLUMN=CATEGORY` is 1 where the column has that category,
// missing where the column is, and otherwise 0. The name is all that a map needs to keep, so the
// categories outlive an export to any format that has names.
namespace som {

inline constexpr int64_t kMaxCategories = 1000;

// Adds a feature for each category in the columns that `choices` name, unless they have theirs.
absl::StatusOr<Table> WithOneHot(const Table& table, std::span<const std::string> choices);

// Each of `columns` that is a category of another one, and that other one.
std::vector<std::pair<int64_t, int64_t>> CategoriesAndSources(std::span<const Column> columns);

// One of a map's features that rows lack, and the column of theirs that gives it.
struct Category {
  int64_t column = 0;
  std::string feature;
  std::string value;
};
std::vector<Category> CategoriesIn(const FeatureSpace& space, std::span<const Column> columns);

// Adds those features. A category that the map has not seen is 0 in all of them.
absl::StatusOr<Table> WithCategoriesOf(const FeatureSpace& space, const Table& table);

// A note for each column that holds such categories.
std::vector<std::string> NotesOnUnseenCategories(const FeatureSpace& space, const Table& table);

}  // namespace som
