#include "core/analysis/answer_columns.h"

#include <cmath>
#include <string>
#include <type_traits>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/base/parallel.h"

namespace som {
namespace {

constexpr int64_t kRowsPerBlock = 1 << 14;

template <typename Value>
Value None() {
  if constexpr (std::is_same_v<Value, int64_t>) return -1;
  if constexpr (std::is_same_v<Value, double>) return NAN;
  return {};
}

class Builder {
 public:
  Builder(const Map& map, const Placement& placed)
      : map_(map), placed_(placed), table_{.rows = placed.matches.rows()} {}

  ResultTable Finish() && { return std::move(table_); }

  void AddMatch(int rank) {
    const std::string suffix = rank == 0 ? "" : std::to_string(rank + 1);
    const auto unit = [&](int64_t row) { return placed_.matches(row, rank).unit; };
    const Grid& grid = map_.grid;
    Add<int64_t>("unit" + suffix, unit);
    Add<int64_t>("row" + suffix, [&](int64_t row) { return grid.CellOf(unit(row)).row; });
    Add<int64_t>("col" + suffix, [&](int64_t row) { return grid.CellOf(unit(row)).col; });
    if (grid.layers() > 1) {
      Add<int64_t>("layer" + suffix, [&](int64_t row) { return grid.CellOf(unit(row)).layer; });
    }
    Add<double>("distance" + suffix,
                [&](int64_t row) { return placed_.matches(row, rank).distance; });
  }

  void AddSteps() {
    Add<double>("step", [&](int64_t row) { return placed_.steps[row]; });
  }

  void AddClass() {
    const std::vector<std::string>& names = map_.labels.classes.names;
    Add<std::string_view>(
        "label", [&](int64_t row) -> std::string_view { return names[VerdictOn(row).label]; });
    Add<double>("share", [&](int64_t row) { return VerdictOn(row).share; });
    Add<int64_t>("support", [&](int64_t row) { return VerdictOn(row).support; });
    Add<int64_t>("borrowed_from", [&](int64_t row) {
      return VerdictOn(row).source == Winner(row) ? kNoUnit : VerdictOn(row).source;
    });
  }

  void AddCluster() {
    Add<int64_t>("cluster", [&](int64_t row) { return map_.clusters[Winner(row)] + 1; });
  }

  void AddAnomalies() {
    const Anomalies& found = placed_.anomalies;
    Add<double>("score", [&](int64_t row) { return found.scores[row]; });
    Add<int64_t>("anomaly", [&](int64_t row) { return IsAnomaly(found.scores[row]); });
    const std::vector<std::string>& names = map_.features.names;
    for (int64_t rank = 0; rank < found.causes.cols(); ++rank) {
      const std::string name = absl::StrCat("cause", rank + 1);
      if (names.empty()) {
        Add<int64_t>(name, [&](int64_t row) {
          return found.causes(row, rank) < 0 ? -1 : found.causes(row, rank) + 1;
        });
      } else {
        Add<std::string_view>(name, [&](int64_t row) {
          return found.causes(row, rank) < 0 ? std::string_view() : names[found.causes(row, rank)];
        });
      }
      Add<double>(name + "_share", [&](int64_t row) { return found.shares(row, rank); });
    }
  }

  void AddShares() {
    const std::vector<std::string>& names = map_.labels.classes.names;
    std::vector shares(names.size(), ResultColumn::Reals(table_.rows, NAN));
    for (int64_t row = 0; row < table_.rows; ++row) {
      if (Winner(row) == kNoUnit) continue;
      const std::vector<double> of_row = ClassShares(map_.labels, VerdictOn(row).source);
      for (size_t i = 0; i < names.size(); ++i) shares[i][row] = of_row[i];
    }
    for (size_t i = 0; i < names.size(); ++i) {
      table_.columns.push_back({"share_" + names[i], std::move(shares[i])});
    }
  }

 private:
  int32_t Winner(int64_t row) const { return placed_.matches(row, 0).unit; }
  const Verdict& VerdictOn(int64_t row) const { return placed_.verdicts[Winner(row)]; }

  // Calls `value_of` for the rows that have a winner.
  template <typename Value, typename ValueOf>
  void Add(std::string name, const ValueOf& value_of) {
    std::vector<Value> values(table_.rows);
    ParallelFor(table_.rows, kRowsPerBlock, [&](int64_t begin, int64_t end) {
      for (int64_t row = begin; row < end; ++row) {
        values[row] = Winner(row) == kNoUnit ? None<Value>() : Value{value_of(row)};
      }
    });
    table_.columns.push_back({std::move(name), std::move(values)});
  }

  const Map& map_;
  const Placement& placed_;
  ResultTable table_;
};

}  // namespace

ResultTable AnswerColumns(const Placer& placer, const Placement& placed) {
  const PlaceOptions& options = placer.options();
  Builder builder(placer.map(), placed);
  builder.AddMatch(0);
  if (options.trajectory) builder.AddSteps();
  if (!placed.verdicts.empty()) builder.AddClass();
  if (!placer.map().clusters.empty()) builder.AddCluster();
  if (options.anomalies) builder.AddAnomalies();
  if (options.shares) builder.AddShares();
  for (int rank = 1; rank < options.k; ++rank) builder.AddMatch(rank);
  return std::move(builder).Finish();
}

int64_t AnswerWidth(const Placer& placer) {
  constexpr int64_t kPerMatch = 5;
  constexpr int64_t kOthers = 8;
  const PlaceOptions& options = placer.options();
  const Map& map = placer.map();
  return kOthers + kPerMatch * options.k +
         (options.shares ? std::ssize(map.labels.classes.names) : 0) +
         (options.anomalies ? 2 * options.anomalies->CausesAmong(map.codebook.cols()) : 0);
}

}  // namespace som
