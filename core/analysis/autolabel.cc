#include "core/analysis/autolabel.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "core/analysis/rows_by_unit.h"
#include "core/base/parallel.h"
#include "core/data/label_lists_builder.h"
#include "core/data/row_labels.h"

namespace som {
namespace {

struct Count {
  int32_t code;
  int64_t times;
};

using Tallies = std::vector<std::vector<Count>>;

// For each unit, the labels of the `source` items that `items_of` gives it, in the mode's order.
template <typename ItemsOf>
Tallies Collect(const LabelLists& source, int64_t units, ItemsOf items_of, LabelMode mode) {
  Tallies tallies(units);
  ParallelFor(units, 16, [&](int64_t begin, int64_t end) {
    absl::flat_hash_map<int32_t, size_t> place_of;
    for (int64_t unit = begin; unit < end; ++unit) {
      std::vector<Count>& tally = tallies[unit];
      place_of.clear();
      for (const int64_t item : items_of(unit)) {
        for (const int32_t code : source.CodesOf(item)) {
          if (source.names[code].empty()) continue;
          size_t place = tally.size();
          if (mode != LabelMode::kAdd) place = place_of.try_emplace(code, place).first->second;
          if (place == tally.size()) tally.push_back({code, 0});
          ++tally[place].times;
        }
      }
      if (mode == LabelMode::kVote || mode == LabelMode::kFreq) {
        std::ranges::stable_sort(tally, std::greater(), &Count::times);
      }
    }
  });
  return tallies;
}

LabelLists Spell(const Tallies& tallies, std::span<const std::string> names, LabelMode mode) {
  LabelListsBuilder builder;
  LabelListsBuilder::Source source(names, builder);
  for (const std::vector<Count>& tally : tallies) {
    for (const auto [code, times] : tally) {
      if (mode == LabelMode::kFreq) {
        builder.Add(absl::StrCat(names[code], "(", times, ")"));
      } else {
        source.Add(code);
      }
      if (mode == LabelMode::kVote) break;
    }
    builder.EndItem();
  }
  return std::move(builder).Finish();
}

UnitLabels LabelByColumns(const Table& table, std::span<const int64_t> columns,
                          const Matches& matches, int32_t units, LabelMode mode) {
  if (columns.empty()) return {};
  const RowsByUnit rows(matches, units);
  const auto rows_of = [&](int64_t unit) { return rows.Of(unit); };
  LabelLists source = LabelsIn(table, columns.first(1));
  Tallies tallies = Collect(source, units, rows_of, LabelMode::kVote);
  UnitLabels labels{.classes = Spell(tallies, source.names, LabelMode::kAdd1),
                    .column = table.columns()[columns[0]].name};
  for (const std::vector<Count>& tally : tallies) {
    for (const Count& count : tally) labels.votes.push_back(count.times);
  }
  if (columns.size() > 1) source = LabelsIn(table, columns);
  if (columns.size() > 1 || mode != LabelMode::kVote) {
    tallies = Collect(source, units, rows_of, mode);
  }
  labels.shown = Spell(tallies, source.names, mode);
  return labels.empty() ? UnitLabels{} : labels;
}

}  // namespace

UnitLabels LabelUnits(const Table& table, const Matches& matches, int32_t units, LabelMode mode) {
  return LabelByColumns(table, table.ColumnsWith(Role::kLabel), matches, units, mode);
}

UnitLabels Calibrate(const Table& table, const Matches& matches, int32_t units) {
  const std::vector<int64_t> columns = table.ColumnsWith(Role::kLabel);
  return columns.empty() ? UnitLabels{} : Calibrate(table, columns[0], matches, units);
}

UnitLabels Calibrate(const Table& table, int64_t column, const Matches& matches, int32_t units) {
  return LabelByColumns(table, {&column, 1}, matches, units, LabelMode::kVote);
}

absl::StatusOr<Table> LabelRows(const Table& table, const Matches& matches,
                                const UnitLabels& labels, LabelMode mode) {
  if (labels.empty()) return Invalid("the map has no labels; give it some with `som label`");
  const LabelLists& shown = labels.shown;
  const auto itself = [](int64_t unit) { return std::array{unit}; };
  const LabelLists offered = Spell(Collect(shown, shown.items(), itself, mode), shown.names, mode);

  constexpr int64_t kMostLabels = int64_t{1} << 28;
  int64_t total = 0;
  for (int64_t row = 0; row < matches.rows(); ++row) {
    if (matches(row, 0).unit != kNoUnit) total += offered.CodesOf(matches(row, 0).unit).size();
  }
  if (total > std::max(kMostLabels, matches.rows())) {
    return Invalid("the rows would get %d labels in all; use --mode vote", total);
  }
  LabelListsBuilder builder;
  LabelListsBuilder::Source source(offered.names, builder);
  for (int64_t row = 0; row < matches.rows(); ++row) {
    if (const int32_t unit = matches(row, 0).unit; unit != kNoUnit) {
      for (const int32_t code : offered.CodesOf(unit)) source.Add(code);
    }
    builder.EndItem();
  }
  return WithLabels(table, {}, std::move(builder).Finish(), "map_label");
}

}  // namespace som
