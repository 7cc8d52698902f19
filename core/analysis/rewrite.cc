#include "core/analysis/rewrite.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "core/data/one_hot.h"
#include "core/data/text.h"
#include "core/data/tiles.h"

namespace som {
namespace {

constexpr int64_t kNoSlot = -1;

using Rows = MatrixSpan<double>;
using RowsEdit = absl::FunctionRef<void(int64_t begin, int64_t end, Rows rows)>;

// The table's texts, with numbers copied from the slots `from` and then edited block by block.
absl::StatusOr<Table> Rebuilt(const Table& table, std::vector<Column> columns,
                              std::span<const int64_t> from, RowsEdit edit) {
  const auto result = std::make_shared<MatrixOf<double>>(
      MatrixOf<double>::Uninitialized(table.rows(), std::ssize(from)));
  const auto copy = [&, rows = result->span()](auto numbers) {
    ParallelFor(rows.rows(), 8 + (1 << 14) / rows.cols(), [&](int64_t begin, int64_t end) {
      for (int64_t row = begin; row < end; ++row) {
        for (int64_t j = 0; j < rows.cols(); ++j) {
          rows(row, j) =
              from[j] == kNoSlot ? std::numeric_limits<double>::quiet_NaN() : numbers(row, from[j]);
        }
      }
      edit(begin, end, rows);
    });
  };
  std::visit(copy, table.numbers());
  if (const std::optional<int64_t> at = FindInfinity(result->view())) {
    return Invalid("row %d would get a value that is too large; correct it or rescale the column",
                   *at / result->cols() + 1);
  }
  return Table::Create(std::move(columns), result->view(), result,
                       {table.texts().begin(), table.texts().end()});
}

// Calls edit(begin, end, rows, slots) on blocks of a copy, with the slot of each feature.
template <typename Edit>
absl::StatusOr<Table> WithNewFeatures(const FeatureSpace& space, const Table& raw, Edit edit) {
  SOM_ASSIGN_OR_RETURN(const Table table, WithCategoriesOf(space, raw));
  SOM_ASSIGN_OR_RETURN(const std::vector<int64_t> features, MatchColumns(space, table));
  const std::vector<int64_t> slots = table.SlotsOf(features);
  std::vector<int64_t> all(table.columns().size() - table.texts().size());
  std::iota(all.begin(), all.end(), 0);
  return Rebuilt(table, table.columns(), all, [&](int64_t begin, int64_t end, Rows rows) {
    edit(begin, end, rows, std::span(slots));
  });
}

absl::StatusOr<Table> FromPrototypes(const Map& map, const Table& table, const Matches& matches,
                                     bool keeps_known) {
  const MatrixOf<double> prototypes = ToOriginalUnits(map.features, map.codebook);
  return WithNewFeatures(
      map.features, table, [&](int64_t begin, int64_t end, Rows rows, auto slots) {
        for (int64_t row = begin; row < end; ++row) {
          const int32_t unit = matches(row, 0).unit;
          if (unit == kNoUnit) continue;
          for (size_t j = 0; j < slots.size(); ++j) {
            double& value = rows(row, slots[j]);
            value = keeps_known && !std::isnan(value) ? value : prototypes(unit, j);
          }
        }
      });
}

// The multiple of `unit` that is nearest to the known values of `row`.
double BestScale(const Measure& measure, std::span<const float> row, std::span<const float> unit) {
  double dot = 0;
  double norm = 0;
  for (size_t j = 0; j < row.size(); ++j) {
    if (std::isnan(row[j])) continue;
    const double weighted = unit[j] * (measure.mask.empty() ? 1 : measure.mask[j]);
    dot += weighted * row[j];
    norm += weighted * unit[j];
  }
  return norm == 0 ? 1 : dot / norm;
}

// Whether some feature has no column at all, however it is spelt.
bool LacksColumn(const FeatureSpace& space, const Table& table) {
  if (space.names.empty() || !table.has_names()) {
    return std::ssize(table.ColumnsWith(Role::kFeature)) < space.dimension();
  }
  const auto key = [](const std::string& name) {
    return absl::AsciiStrToLower(WithoutBlanks(name));
  };
  absl::flat_hash_set<std::string> keys;
  for (const Column& column : table.columns()) keys.insert(key(column.name));
  return std::ranges::any_of(space.names,
                             [&](const std::string& name) { return !keys.contains(key(name)); });
}

}  // namespace

absl::StatusOr<Table> NormalizedRows(const FeatureSpace& space, const Table& table) {
  return WithNewFeatures(space, table, [&](int64_t begin, int64_t end, Rows rows, auto slots) {
    ForEachColumnRun<double>(rows, {begin, end, 0, slots},
                             [&](int64_t j, int64_t row, std::span<double> values) {
                               Normalize(space.normalizations[j], values);
                               for (const double value : values) rows(row++, slots[j]) = value;
                             });
  });
}

absl::StatusOr<Table> Quantize(const Map& map, const Table& table, const Matches& matches) {
  return FromPrototypes(map, table, matches, false);
}

absl::StatusOr<Table> FillIn(const Map& map, const Table& table, const Matches& matches) {
  if (map.measure.metric != Metric::kCosine) return FromPrototypes(map, table, matches, true);
  SOM_ASSIGN_OR_RETURN(const Samples samples, ToSamples(map.features, table));
  return WithNewFeatures(
      map.features, table, [&](int64_t begin, int64_t end, Rows rows, auto slots) {
        for (int64_t row = begin; row < end; ++row) {
          if (matches(row, 0).unit == kNoUnit) continue;
          const std::span<const float> unit = map.codebook.row(matches(row, 0).unit);
          const double scale = BestScale(map.measure, samples.rows.row(row), unit);
          for (size_t j = 0; j < slots.size(); ++j) {
            double& value = rows(row, slots[j]);
            if (std::isnan(value))
              value = Denormalize(map.features.normalizations[j], scale * unit[j]);
          }
        }
      });
}

absl::StatusOr<AbsentFeatures> AbsentFeatures::Find(const FeatureSpace& space,
                                                    std::span<const std::string> names) {
  std::vector<Column> features(space.dimension());
  for (size_t j = 0; j < space.names.size(); ++j) features[j].name = space.names[j];
  std::vector<bool> is_absent(features.size());
  for (const std::string& list : names) {
    const absl::StatusOr<std::vector<int64_t>> listed = FindColumns(features, list);
    if (!listed.ok()) return Invalid("--add: in the map, %s", listed.status().message());
    for (const int64_t feature : *listed) is_absent[feature] = true;
  }
  AbsentFeatures result;
  for (int64_t j = 0; j < space.dimension(); ++j) {
    if (is_absent[j]) {
      result.absent_.emplace_back(j, features[j].name);
      continue;
    }
    result.present_.normalizations.push_back(space.normalizations[j]);
    if (!space.names.empty()) result.present_.names.push_back(space.names[j]);
  }
  if (result.present_.dimension() == 0) {
    return Invalid("--add names every feature of the map; the rows need at least one");
  }
  return result;
}

absl::Status AbsentFeatures::CheckPresent(const Table& raw) const {
  SOM_ASSIGN_OR_RETURN(const Table table, WithCategoriesOf(present_, raw));
  absl::Status status = MatchColumns(present_, table).status();
  if (status.ok() || !LacksColumn(present_, table)) return status;
  return Invalid("%s; to predict a column, name it with --add", status.message());
}

absl::StatusOr<Table> AbsentFeatures::AddTo(const Table& raw) const {
  if (absent_.empty()) return raw;
  SOM_ASSIGN_OR_RETURN(const Table table, WithCategoriesOf(present_, raw));
  SOM_ASSIGN_OR_RETURN(const std::vector<int64_t> matched, MatchColumns(present_, table));
  // What goes in front of each of the table's columns, and after the last.
  std::vector<std::vector<Column>> added(table.columns().size() + 1);
  for (size_t i = 0; i < absent_.size(); ++i) {
    const auto& [feature, name] = absent_[i];
    if (!name.empty() && std::ranges::count(table.columns(), name, &Column::name) > 0) {
      return Invalid("the rows have column %s already; leave out --add to fill its gaps",
                     Quote(name));
    }
    Column column;
    if (table.has_names()) column.name = name.empty() ? absl::StrCat("#", feature + 1) : name;
    const int64_t present_before = feature - i;
    added[present_before == 0 ? matched[0] : matched[present_before - 1] + 1].push_back(column);
  }
  std::vector<Column> columns;
  std::vector<int64_t> from;
  for (size_t i = 0; i < added.size(); ++i) {
    columns.insert(columns.end(), added[i].begin(), added[i].end());
    from.insert(from.end(), added[i].size(), kNoSlot);
    if (i == table.columns().size()) break;
    columns.push_back(table.columns()[i]);
    if (!columns.back().text) from.push_back(table.SlotOf(i));
  }
  return Rebuilt(table, std::move(columns), from, [](int64_t, int64_t, Rows) {});
}

}  // namespace som
