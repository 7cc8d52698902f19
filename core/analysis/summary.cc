#include "core/analysis/summary.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/analysis/classify.h"
#include "core/analysis/rows_by_unit.h"
#include "core/base/parallel.h"
#include "core/data/one_hot.h"
#include "core/io/formats.h"
#include "core/math/median.h"

namespace som {
namespace {

constexpr int64_t kMostLines = int64_t{1} << 24;
constexpr int64_t kMostFigures = int64_t{1} << 26;

// What is to be found of one column.
struct Task {
  int64_t column = 0;
  std::vector<Statistic> statistics;
  std::optional<TextColumn> categories;  // For text, and for shares.
  int32_t gap = -1;                      // The code of a missing value in them.
  int64_t first_figure = 0;
};

// What each of the table's columns is to the map, whatever role its values alone suggest.
absl::StatusOr<std::vector<Role>> RolesFor(const Map& map, const Table& table) {
  SOM_ASSIGN_OR_RETURN(const Table widened, WithCategoriesOf(map.features, table));
  SOM_ASSIGN_OR_RETURN(const std::vector<int64_t> features, MatchColumns(map.features, widened));
  std::vector<Role> roles(table.columns().size(), Role::kIgnored);
  for (const int64_t column : table.ColumnsWith(Role::kLabel)) roles[column] = Role::kLabel;
  if (const auto column = FindClassColumn(map, table)) roles[*column] = Role::kLabel;
  for (const Category& category : CategoriesIn(map.features, table.columns())) {
    roles[category.column] = Role::kLabel;
  }
  for (const int64_t column : features) {
    if (column < std::ssize(roles)) roles[column] = Role::kFeature;
  }
  return roles;
}

// A column that the user did not name gets only the statistics that suit it.
absl::StatusOr<std::vector<Statistic>> StatisticsFor(const Column& column, int64_t index, Role role,
                                                     const SummaryOptions& options) {
  const bool categorical = column.text || role == Role::kLabel;
  std::vector<Statistic> chosen;
  for (const Statistic statistic :
       {Statistic::kCount, Statistic::kMean, Statistic::kMedian, Statistic::kShares}) {
    const bool averages = statistic == Statistic::kMean || statistic == Statistic::kMedian;
    const bool suits = statistic == Statistic::kCount || averages != categorical;
    if (options.statistics.empty()) {
      if (suits && statistic != Statistic::kCount) chosen.push_back(statistic);
    } else if (std::ranges::count(options.statistics, statistic) > 0 &&
               (suits || (!options.columns.empty() && !column.text))) {
      chosen.push_back(statistic);
    }
  }
  if (!chosen.empty() || options.columns.empty()) return chosen;
  return Invalid("%s holds text, which has no %s; ask for --stat shares or count",
                 DescribeColumn(column.name, index), NameOf(options.statistics[0]));
}

absl::StatusOr<std::vector<int64_t>> ChooseColumns(const Table& table, std::span<const Role> roles,
                                                   const SummaryOptions& options,
                                                   std::optional<int64_t> per) {
  std::vector<int64_t> columns;
  if (options.rows_only) return columns;
  std::vector<bool> taken(table.columns().size());
  for (const std::string& choice : options.columns) {
    SOM_ASSIGN_OR_RETURN(const std::vector<int64_t> found, FindColumns(table.columns(), choice));
    for (const int64_t column : found) {
      if (!taken[column]) columns.push_back(column);
      taken[column] = true;
    }
  }
  for (int64_t column = 0; column < std::ssize(taken) && options.columns.empty(); ++column) {
    if (roles[column] != Role::kIgnored && column != per) columns.push_back(column);
  }
  return columns;
}

// Adds the names of the task's figures to `names`.
absl::StatusOr<Task> PlanTask(const Table& table, int64_t index, Role role,
                              const SummaryOptions& options, std::vector<std::string>& names) {
  const Column& column = table.columns()[index];
  Task task{.column = index, .first_figure = std::ssize(names)};
  SOM_ASSIGN_OR_RETURN(task.statistics, StatisticsFor(column, index, role, options));
  const std::string name = column.name.empty() ? absl::StrCat("#", index + 1) : column.name;
  if (column.text || std::ranges::count(task.statistics, Statistic::kShares) > 0) {
    task.categories = table.AsText(index);
    const std::vector<std::string>& levels = task.categories->levels;
    task.gap = std::ranges::find(levels, "") - levels.begin();
  }
  for (const Statistic statistic : task.statistics) {
    if (statistic != Statistic::kShares) {
      names.push_back(absl::StrCat(name, "_", NameOf(statistic)));
      continue;
    }
    for (const std::string& level : task.categories->levels) {
      if (!level.empty()) names.push_back(absl::StrCat(name, "=", level));
    }
  }
  return task;
}

std::vector<double> KnownNumbers(const Table& table, int64_t column,
                                 std::span<const int64_t> rows) {
  std::vector<double> values;
  values.reserve(rows.size());
  const int64_t slot = table.SlotOf(column);
  std::visit(
      [&](const auto& numbers) {
        for (const int64_t row : rows) {
          if (const double value = numbers(row, slot); !std::isnan(value)) values.push_back(value);
        }
      },
      table.numbers());
  return values;
}

// About the first value, so that a large offset does not swallow small differences.
double Mean(std::span<const double> values) {
  double sum = 0;
  for (const double value : values) sum += value - values[0];
  return values[0] + sum / values.size();
}

void RunTask(const Table& table, const Task& task, std::span<const int64_t> rows, double* figure) {
  std::vector<double> numbers;
  if (!table.columns()[task.column].text) numbers = KnownNumbers(table, task.column, rows);
  auto known = static_cast<double>(numbers.size());
  std::vector<int64_t> counts;
  if (task.categories) {
    counts.resize(task.categories->levels.size());
    for (const int64_t row : rows) ++counts[task.categories->codes[row]];
    if (task.gap < std::ssize(counts)) counts.erase(counts.begin() + task.gap);
    known = std::reduce(counts.begin(), counts.end(), 0.0);
  }
  for (const Statistic statistic : task.statistics) {
    if (statistic == Statistic::kCount) *figure++ = known;
    if (statistic == Statistic::kMean) *figure++ = numbers.empty() ? NAN : Mean(numbers);
    if (statistic == Statistic::kMedian) *figure++ = numbers.empty() ? NAN : Median(numbers);
    if (statistic != Statistic::kShares) continue;
    for (const int64_t count : counts) *figure++ = known == 0 ? NAN : count / known;
  }
}

// Sets all of `summary` that comes before its names, and returns each line's rows.
absl::StatusOr<RowsByUnit> MakeLines(const Map& map, Matches matches, TextColumn groups,
                                     Summary& summary) {
  const bool by_cluster = summary.by == SummaryLevel::kCluster;
  if (by_cluster) SOM_RETURN_IF_ERROR(CheckClustered(map));
  summary.places = by_cluster ? CountClusters(map) : map.grid.units();
  summary.groups = std::move(groups.levels);
  const int64_t lines = std::max<int64_t>(1, std::ssize(summary.groups)) * summary.places;
  if (lines > kMostLines) {
    return Invalid("%d groups make %d lines, and the limit is %d; choose another column for --per",
                   summary.groups.size(), lines, kMostLines);
  }
  for (int64_t row = 0; row < matches.rows(); ++row) {
    int32_t& line = matches(row, 0).unit;
    if (line == kNoUnit) continue;
    if (by_cluster) line = map.clusters[line];
    if (!groups.codes.empty()) line += groups.codes[row] * summary.places;
  }
  RowsByUnit rows(matches, lines);
  for (int64_t line = 0; line < lines; ++line) summary.rows.push_back(std::ssize(rows.Of(line)));
  for (int64_t first = 0; first < lines; first += summary.places) {
    const auto counts = std::span(summary.rows).subspan(first, summary.places);
    const double total = std::max(1.0, std::reduce(counts.begin(), counts.end(), 0.0));
    for (const int64_t count : counts) summary.shares.push_back(count / total);
  }
  return rows;
}

}  // namespace

absl::StatusOr<Summary> SummarizeRows(const Map& map, const Table& table, Matches matches,
                                      const SummaryOptions& options) {
  Summary summary{.by = options.by.value_or(map.clusters.empty() ? SummaryLevel::kUnit
                                                                 : SummaryLevel::kCluster)};
  std::optional<int64_t> per;
  TextColumn groups;
  if (options.per == kFileColumn && !FindColumn(table.columns(), options.per).ok()) {
    groups.levels = {options.source};
  } else if (!options.per.empty()) {
    SOM_ASSIGN_OR_RETURN(per, FindColumn(table.columns(), options.per));
    groups = table.AsText(*per);
  }
  SOM_ASSIGN_OR_RETURN(const RowsByUnit rows,
                       MakeLines(map, std::move(matches), std::move(groups), summary));
  const int64_t lines = std::ssize(summary.rows);

  SOM_ASSIGN_OR_RETURN(const std::vector<Role> roles, RolesFor(map, table));
  SOM_ASSIGN_OR_RETURN(const std::vector<int64_t> columns,
                       ChooseColumns(table, roles, options, per));
  std::vector<Task> tasks;
  for (const int64_t column : columns) {
    SOM_ASSIGN_OR_RETURN(tasks.emplace_back(),
                         PlanTask(table, column, roles[column], options, summary.names));
    if (lines * std::ssize(summary.names) > kMostFigures) {
      return Invalid(
          "%d lines of %d or more figures are past the limit of %d; choose with --column", lines,
          summary.names.size(), kMostFigures);
    }
  }
  summary.figures = MatrixOf<double>::Uninitialized(lines, std::ssize(summary.names));
  ParallelFor(lines * std::ssize(tasks), 4, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      const int64_t line = i / std::ssize(tasks);
      const Task& task = tasks[i % std::ssize(tasks)];
      RunTask(table, task, rows.Of(line), summary.figures.row(line).data() + task.first_figure);
    }
  });
  return summary;
}

}  // namespace som
