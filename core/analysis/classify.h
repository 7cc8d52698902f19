#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/base/matrix.h"
#include "core/base/status.h"
#include "core/data/table.h"
#include "core/map/map.h"
#include "core/search/match.h"

// Classes for rows, from a map whose labels classify.
namespace som {

// What a unit says of the rows that it wins.
struct Verdict {
  int32_t label = kNoClass;  // Into the map's labels.classes.names.
  // The unit that the class comes from: this one, or if it has none the labelled unit with the
  // nearest prototype.
  int32_t source = kNoUnit;
  int64_t support = 0;  // The labelled rows that this unit itself won.
  double share = 0;     // Of the class in the source's votes.
};

// One verdict a unit.
absl::StatusOr<std::vector<Verdict>> Classify(const Map& map);
// The same, but those of the units that win no row of `matches` are left unset.
absl::StatusOr<std::vector<Verdict>> Classify(const Map& map, const Matches& matches);

// Each class's share of a labelled unit's votes. Without votes, its class has them all.
std::vector<double> ClassShares(const UnitLabels& labels, int32_t unit);

// The column with the rows' true classes: the one that is named as the map's was, or else the first
// label column.
std::optional<int64_t> FindClassColumn(const Map& map, const Table& table);

inline constexpr int64_t kMostConfusionClasses = 256;

// Of the rows that have both a label and a winner.
struct Score {
  int64_t rows = 0;
  int64_t correct = 0;
  int64_t borrowed = 0;  // Those whose winner has no class of its own.
  int64_t unknown = 0;   // Those whose label is none of the map's classes.
  // The true and the predicted classes, sorted, and the rows for each pair: true classes down,
  // predicted ones across. Empty past kMostConfusionClasses.
  std::vector<std::string> classes;
  MatrixOf<int64_t> confusion;
};

absl::StatusOr<Score> ScoreClasses(const Map& map, const TextColumn& truth, const Matches& matches);

}  // namespace som
