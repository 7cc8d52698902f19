#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/base/status.h"
#include "core/data/label_lists.h"

namespace som {

inline constexpr int32_t kNoClass = -1;

// What a map's units are called, and the classes that they stand for. Either all of it is empty,
// or both sets of lists have one list a unit.
struct UnitLabels {
  LabelLists shown;  // What pictures and codebook files show.

  // The classes of the rows that each unit won when it was labelled, most frequent first. The first
  // is the unit's class. A unit that was labelled without rows has its first label, with 0 votes.
  LabelLists classes;
  std::vector<int64_t> votes;  // The rows behind each of classes.codes.
  std::string column;          // The name of the column that they came from, if any.

  bool empty() const { return shown.codes.empty() && classes.codes.empty(); }
  bool classifies() const { return !classes.codes.empty(); }

  // An index into classes.names, or kNoClass.
  int32_t ClassOf(int32_t unit) const {
    return classifies() && !classes.CodesOf(unit).empty() ? classes.CodesOf(unit)[0] : kNoClass;
  }
  // One for each of classes.CodesOf(unit).
  std::span<const int64_t> VotesOf(int32_t unit) const {
    return std::span(votes).first(classes.ends[unit]).last(classes.CodesOf(unit).size());
  }

  bool operator==(const UnitLabels&) const = default;
};

absl::Status Validate(const UnitLabels& labels, int32_t units);

// Labels that no rows stand behind, such as those of a codebook file.
UnitLabels WithoutVotes(LabelLists shown);

// Each unit's labels in `first` and then those in `second`. A unit that has a class keeps it.
UnitLabels Joined(const UnitLabels& first, const UnitLabels& second);

// A unit whose labels are replaced or cleared loses its votes too.
absl::StatusOr<UnitLabels> EditUnitLabels(const UnitLabels& labels, int32_t units,
                                          const LabelEdit& edit);

}  // namespace som
