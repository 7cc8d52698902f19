#include "core/data/class_column.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "core/base/parallel.h"
#include "core/data/roles.h"
#include "core/data/text.h"
#include "core/data/text_column_builder.h"

namespace som {
namespace {

constexpr int64_t kSampleRows = 2000;
constexpr int64_t kSampleFeatures = 50;

// The share of a feature's variance that the classes explain, less what chance would give so many.
double ExplainedShare(const Table& table, int64_t feature, const TextColumn& classes) {
  std::vector<double> sums(classes.levels.size());
  std::vector<double> counts(classes.levels.size());
  double origin = std::numeric_limits<double>::quiet_NaN();
  double sum = 0;
  double squares = 0;
  double count = 0;
  // An odd step, or rows that alternate between two classes would show only one.
  const int64_t step = CeilDiv(table.rows(), kSampleRows) | 1;
  for (int64_t row = 0; row < table.rows(); row += step) {
    if (std::isnan(origin)) origin = table.NumberAt(row, feature);
    const double value = table.NumberAt(row, feature) - origin;
    if (std::isnan(value)) continue;
    sums[classes.codes[row]] += value;
    ++counts[classes.codes[row]];
    sum += value;
    squares += value * value;
    ++count;
  }
  double within = squares;
  double freedom = count;
  for (size_t i = 0; i < sums.size(); ++i) {
    if (counts[i] == 0) continue;
    within -= sums[i] * sums[i] / counts[i];
    --freedom;
  }
  const double share = 1 - within / freedom / ((squares - sum * sum / count) / (count - 1));
  return std::isfinite(share) ? share : 0;
}

double Likelihood(const Table& table, int64_t column) {
  constexpr std::array<std::string_view, 3> kNames = {"class", "label", "target"};
  if (std::ranges::count(kNames, Folded(table.columns()[column].name)) > 0) {
    return std::numeric_limits<double>::infinity();
  }
  const std::vector<int64_t> features = table.ColumnsWith(Role::kFeature);
  double total = 0;
  for (size_t j = 0; j < features.size(); j += CeilDiv(features.size(), kSampleFeatures)) {
    total += ExplainedShare(table, features[j], table.texts()[table.SlotOf(column)]);
  }
  return total;
}

}  // namespace

absl::StatusOr<Table> WithLikeliestClassesFirst(const Table& table) {
  std::vector<int64_t> labels = table.ColumnsWith(Role::kLabel);
  std::erase_if(labels, [&](int64_t column) { return !table.columns()[column].text; });
  if (labels.size() < 2) return table;
  std::vector<double> likelihoods(labels.size());
  ParallelFor(labels.size(), 1,
              [&](int64_t i, int64_t /*end*/) { likelihoods[i] = Likelihood(table, labels[i]); });
  labels.resize(std::ranges::max_element(likelihoods) - likelihoods.begin());
  std::vector<Role> roles = RolesOf(table);
  for (const int64_t column : labels) roles[column] = Role::kIgnored;
  return table.WithEachRole(roles);
}

absl::StatusOr<Table> WithComposedLabels(const Table& table) {
  const auto is_composed = [](const std::string& level) { return Composed(level) == level; };
  std::vector<TextColumn> texts;
  for (const int64_t column : table.ColumnsWith(Role::kLabel)) {
    if (!table.columns()[column].text) continue;
    const TextColumn& text = table.texts()[table.SlotOf(column)];
    if (std::ranges::all_of(text.levels, is_composed)) continue;
    if (texts.empty()) texts.assign(table.texts().begin(), table.texts().end());
    std::vector<std::string> levels(text.levels.size());
    std::ranges::transform(text.levels, levels.begin(), Composed);
    TextColumnBuilder builder;
    for (const int32_t code : text.codes) builder.Add(levels[code]);
    texts[table.SlotOf(column)] = std::move(builder).Finish();
  }
  if (texts.empty()) return table;
  return Table::Create(table.columns(), table.numbers(), table.owner(), std::move(texts));
}

}  // namespace som
