#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "core/data/text.h"
#include "core/io/cells.h"
#include "core/io/esom.h"
#include "core/io/write_lines.h"

namespace som {
namespace {

void AppendFeatures(const Table& table, std::span<const int64_t> features, int64_t row,
                    char separator, std::string& out) {
  for (const int64_t column : features) {
    if (column != features[0]) out += separator;
    const double value = table.NumberAt(row, column);
    if (std::isnan(value)) out += "NaN";
    AppendNumber(value, out);
  }
}

// One a row, or none if the ids will not do as keys.
std::vector<std::string> KeysOf(const Table& table) {
  const std::vector<int64_t> ids = table.ColumnsWith(Role::kId);
  if (ids.empty()) return {};
  std::vector<std::string> keys = table.AsText(ids[0]).levels;
  const auto is_count = [](const std::string& key) { return ParseCount(key).has_value(); };
  if (std::ssize(keys) != table.rows() || !std::ranges::all_of(keys, is_count)) keys.clear();
  return keys;
}

std::string SizeLine(int64_t rows, int64_t cols) {
  return absl::StrCat("%", rows, " ", cols, "\n");
}

}  // namespace

absl::Status WriteLrn(const Table& table, ByteSink sink) {
  const std::vector<int64_t> features = table.ColumnsWith(Role::kFeature);
  std::string key_name = "Key";
  while (std::ranges::count(table.columns(), key_name, &Column::name) > 0) key_name += '_';
  std::string types = "% 9";
  std::string names = "% " + key_name;
  for (size_t j = 0; j < features.size(); ++j) {
    const std::string& name = table.columns()[features[j]].name;
    types += "\t1";
    absl::StrAppend(&names, "\t", name.empty() ? absl::StrCat("C", j + 1) : WithoutBlanks(name));
  }
  SOM_RETURN_IF_ERROR(sink(
      absl::StrFormat("%% %d\n%% %d\n%s\n%s\n", table.rows(), features.size() + 1, types, names)));
  const std::vector<std::string> keys = KeysOf(table);
  const auto append = [&](int64_t row, std::string& out) {
    absl::StrAppend(&out, keys.empty() ? absl::StrCat(row + 1) : keys[row], "\t");
    AppendFeatures(table, features, row, '\t', out);
  };
  return WriteLines(table.rows(), std::ssize(features), append, sink);
}

absl::Status WriteWts(const Table& units, const Grid& grid, ByteSink sink) {
  const std::vector<int64_t> features = units.ColumnsWith(Role::kFeature);
  SOM_RETURN_IF_ERROR(
      sink(absl::StrCat(SizeLine(grid.rows(), grid.cols()), "%", features.size(), "\n")));
  const auto append = [&](int64_t unit, std::string& out) {
    AppendFeatures(units, features, unit, ' ', out);
  };
  return WriteLines(units.rows(), std::ssize(features), append, sink);
}

std::string BmHeader(const Grid& grid, int64_t rows) {
  return absl::StrCat(SizeLine(grid.rows(), grid.cols()), "%", rows, "\n");
}

void AppendBmLine(int64_t row_index, Cell cell, std::string& out) {
  absl::StrAppend(&out, row_index, " ", cell.row, " ", cell.col);
}

absl::Status WriteUmx(MatrixSpan<const double> unit_heights, ByteSink sink) {
  SOM_RETURN_IF_ERROR(sink(SizeLine(unit_heights.rows(), unit_heights.cols())));
  const auto append = [&](int64_t row, std::string& out) {
    for (int64_t col = 0; col < unit_heights.cols(); ++col) {
      if (col > 0) out += ' ';
      AppendNumber(unit_heights(row, col), out);
    }
  };
  return WriteLines(unit_heights.rows(), unit_heights.cols(), append, sink);
}

}  // namespace som
