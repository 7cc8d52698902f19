#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "core/data/text.h"
#include "core/io/sompak.h"
#include "core/io/write_lines.h"

namespace som {
namespace {

std::string NamesLine(const char* tag, const Table& table, std::span<const int64_t> columns) {
  const auto has_name = [&](int64_t column) { return !table.columns()[column].name.empty(); };
  if (columns.empty() || !std::ranges::all_of(columns, has_name)) return "";
  std::string line = tag;
  for (const int64_t column : columns) line += ' ' + WithoutBlanks(table.columns()[column].name);
  return line + '\n';
}

std::string FirstLine(int64_t dimension, const Map* map) {
  if (map == nullptr) return absl::StrCat(dimension, "\n");
  // SOM_PAK knows only these two neighbourhoods.
  const bool bubble = map->neighborhood.kind == NeighborhoodKind::kBubble;
  return absl::StrFormat("%d %s %d %d %s\n", dimension, NameOf(map->grid.spec().lattice),
                         map->grid.cols(), map->grid.rows(), bubble ? "bubble" : "gaussian");
}

TextColumn AsLabels(TextColumn text) {
  for (std::string& level : text.levels) {
    level = WithoutBlanks(level);
    if (level.starts_with("weight=") || level.starts_with("fixed=")) level.insert(0, "_");
  }
  return text;
}

void AppendLabels(std::span<const TextColumn> labels, int64_t row, std::string& out) {
  size_t end = out.size();
  for (const TextColumn& column : labels) {
    // A gap needs a word to keep the later labels in their columns.
    const std::string& label = column.levels[column.codes[row]];
    absl::StrAppend(&out, " ", label.empty() ? "NA" : label);
    if (!label.empty()) end = out.size();
  }
  out.resize(end);
}

}  // namespace

absl::Status WriteSompak(const Table& table, const Map* map, ByteSink sink) {
  const std::vector<int64_t> features = table.ColumnsWith(Role::kFeature);
  const std::vector<int64_t> weights = table.ColumnsWith(Role::kWeight);
  std::vector<int64_t> label_columns = table.ColumnsWith(Role::kLabel);
  for (const int64_t id : table.ColumnsWith(Role::kId)) label_columns.push_back(id);
  std::vector<TextColumn> labels;
  labels.reserve(label_columns.size());
  for (const int64_t column : label_columns) labels.push_back(AsLabels(table.AsText(column)));

  SOM_RETURN_IF_ERROR(sink(FirstLine(std::ssize(features), map) + NamesLine("#n", table, features) +
                           NamesLine("#l", table, label_columns)));
  const auto append_number = [&](int64_t row, int64_t column, std::string& out) {
    const double value = table.NumberAt(row, column);
    if (std::isnan(value)) out += 'x';
    AppendNumber(value, out);
  };
  const auto append = [&](int64_t row, std::string& out) {
    for (const int64_t column : features) {
      if (column != features[0]) out += ' ';
      append_number(row, column, out);
    }
    AppendLabels(labels, row, out);
    for (const int64_t column : weights) append_number(row, column, out += " weight=");
  };
  return WriteLines(table.rows(), std::ssize(features), append, sink);
}

}  // namespace som
