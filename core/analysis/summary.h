#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/base/enum_names.h"
#include "core/base/status.h"
#include "core/data/table.h"
#include "core/map/map.h"
#include "core/search/match.h"

// Any columns of a table, by the unit or the cluster of each row.
namespace som {

enum class SummaryLevel { kUnit, kCluster };
constexpr EnumNames<2> NamesOf(SummaryLevel) { return {"unit", "cluster"}; }

// Each is of the known values. `shares` gives a figure for each distinct one.
enum class Statistic { kCount, kMean, kMedian, kShares };
constexpr EnumNames<4> NamesOf(Statistic) { return {"count", "mean", "median", "shares"}; }

struct SummaryOptions {
  std::optional<SummaryLevel> by;     // Default: cluster, if the map has clusters.
  std::vector<std::string> columns;   // As FindColumns takes them. Default: the map's, and labels.
  std::vector<Statistic> statistics;  // Default: mean and median, but shares of text and labels.
  std::string per;                    // A column, each of whose values gets lines of its own.
  std::string source;      // The one value of the column `file`, if the table has no such column.
  bool rows_only = false;  // Summarises no column.
};

// A line for each unit or cluster, for one group after the other. Rows without a unit are left out.
struct Summary {
  SummaryLevel by = SummaryLevel::kUnit;
  int32_t places = 0;               // The lines of each group.
  std::vector<std::string> groups;  // In order of first appearance. Empty without `per`.
  std::vector<int64_t> rows;        // One a line.
  std::vector<double> shares;       // One a line, of its group's rows.
  std::vector<std::string> names;   // `mass_mean`, `species=Gentoo`.
  MatrixOf<double> figures;         // Lines x names. NaN where there is nothing to summarise.
};

// `matches` has the winners of the table's rows.
absl::StatusOr<Summary> SummarizeRows(const Map& map, const Table& table, Matches matches,
                                      const SummaryOptions& options);

}  // namespace som
