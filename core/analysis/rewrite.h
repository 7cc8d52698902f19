#pragma once

#include <span>
#include <string>

#include "core/base/status.h"
#include "core/data/feature_space.h"
#include "core/data/table.h"
#include "core/map/map.h"
#include "core/search/match.h"

// Tables with new values in a map's features. The rows, their order and the other columns stay as
// they are, and so does a row without a winner. `matches` are those of `table`.
namespace som {

// The features through the map's normalisation.
absl::StatusOr<Table> NormalizedRows(const FeatureSpace& space, const Table& table);

// Each row's features become its winner's prototype, in original units.
absl::StatusOr<Table> Quantize(const Map& map, const Table& table, const Matches& matches);

// The same for the missing values alone. Under the cosine metric a prototype is only a direction,
// so it is first scaled to fit the row's known values.
absl::StatusOr<Table> FillIn(const Map& map, const Table& table, const Matches& matches);

// Features that some rows lack altogether, and that are to be filled in.
class AbsentFeatures {
 public:
  // Each is given by name, or by its number among the features counted from 1. Several may be
  // joined by commas.
  static absl::StatusOr<AbsentFeatures> Find(const FeatureSpace& space,
                                             std::span<const std::string> names);

  // The features that the rows must have.
  const FeatureSpace& present() const { return present_; }

  // Refuses rows that lack one of those, and says how to have it predicted.
  absl::Status CheckPresent(const Table& raw) const;

  // The table with an empty column for each, after that of the feature before it.
  absl::StatusOr<Table> AddTo(const Table& raw) const;

 private:
  FeatureSpace present_;
  std::vector<std::pair<int64_t, std::string>> absent_;  // The feature's index and name, rising.
};

}  // namespace som
