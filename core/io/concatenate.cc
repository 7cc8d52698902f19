#include <algorithm>
#include <utility>

#include "core/data/text.h"
#include "core/data/text_column_builder.h"
#include "core/io/formats.h"

namespace som {
namespace {

// A column that one file leaves empty is ignored there, and takes its type from the other files.
absl::StatusOr<std::vector<Column>> CommonColumns(std::span<const Table> tables) {
  std::vector<Column> columns = tables[0].columns();
  for (size_t i = 1; i < tables.size(); ++i) {
    const std::vector<Column>& others = tables[i].columns();
    if (!std::ranges::equal(columns, others, {}, &Column::name, &Column::name)) {
      return Invalid("the files must have the same columns, but file 1 has %s and file %d has %s",
                     ListNames(columns), i + 1, ListNames(others));
    }
    for (size_t j = 0; j < columns.size(); ++j) {
      Column& column = columns[j];
      if (column.role == Role::kIgnored) column.role = others[j].role;
      column.text |= others[j].text;
      if (column.text && (column.role == Role::kFeature || others[j].role == Role::kFeature)) {
        return Invalid("%s holds numbers in one file and text in another; use --ignore or --label",
                       DescribeColumn(column.name, j));
      }
    }
  }
  // The files' own guesses at an id may differ, and the first one stands.
  bool has_id = false;
  for (Column& column : columns) {
    if (column.role == Role::kId && std::exchange(has_id, true)) column.role = Role::kIgnored;
  }
  return columns;
}

template <typename T>
absl::StatusOr<Table> Join(std::span<const Table> tables, std::vector<Column> columns) {
  std::vector<TextColumn> texts;
  std::vector<int64_t> numeric;
  for (int64_t j = 0; j < std::ssize(columns); ++j) {
    if (!columns[j].text) {
      numeric.push_back(j);
      continue;
    }
    std::vector<TextColumn> parts;
    for (const Table& table : tables) parts.push_back(table.AsText(j));
    texts.push_back(TextColumnBuilder::Join(std::move(parts)));
  }
  int64_t rows = 0;
  for (const Table& table : tables) rows += table.rows();
  const auto joined =
      std::make_shared<MatrixOf<T>>(MatrixOf<T>::Uninitialized(rows, std::ssize(numeric)));
  T* out = joined->data();
  for (const Table& table : tables) {
    const std::vector<int64_t> slots = table.SlotsOf(numeric);
    const auto copy = [&](auto numbers) {
      for (int64_t row = 0; row < numbers.rows(); ++row) {
        for (const int64_t slot : slots) *out++ = static_cast<T>(numbers(row, slot));
      }
    };
    std::visit(copy, table.numbers());
  }
  return Table::Create(std::move(columns), joined->view(), joined, std::move(texts));
}

}  // namespace

absl::StatusOr<Table> Concatenate(std::span<const Table> tables) {
  if (tables.empty()) return Invalid("there are no files to read");
  if (tables.size() == 1) return tables[0];
  SOM_ASSIGN_OR_RETURN(std::vector<Column> columns, CommonColumns(tables));
  const bool all_float = std::ranges::all_of(tables, [](const Table& table) {
    return std::holds_alternative<MatrixView>(table.numbers());
  });
  return all_float ? Join<float>(tables, std::move(columns))
                   : Join<double>(tables, std::move(columns));
}

}  // namespace som
