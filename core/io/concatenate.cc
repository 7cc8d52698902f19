#include <algorithm>
#include <numeric>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "core/base/parallel.h"
#include "core/data/text.h"
#include "core/data/text_column_builder.h"
#include "core/io/formats.h"

namespace som {
namespace {

// For each of the first table's columns, its place in one of the tables.
using Order = std::vector<int64_t>;

absl::StatusOr<Order> OrderOf(std::span<const Table> tables, size_t index) {
  const std::vector<Column>& first = tables[0].columns();
  const std::vector<Column>& other = tables[index].columns();
  Order order(first.size());
  std::iota(order.begin(), order.end(), 0);
  if (std::ranges::equal(first, other, {}, &Column::name, &Column::name)) return order;
  absl::flat_hash_map<std::string, int64_t> places;
  for (size_t j = 0; j < other.size(); ++j) places[other[j].name] = j;
  for (size_t j = 0; j < first.size() && first.size() == other.size(); ++j) {
    const auto place = places.extract(first[j].name);
    if (place.empty()) break;
    order[j] = place.mapped();
    if (j + 1 == first.size()) return order;
  }
  return Invalid("the files must have the same columns, but file 1 has %s and file %d has %s",
                 ListNames(first), index + 1, ListNames(other));
}

// A column that one file leaves empty is ignored there, and takes its type from the other files.
absl::StatusOr<std::vector<Column>> CommonColumns(std::span<const Table> tables,
                                                  std::span<const Order> orders) {
  std::vector<Column> columns = tables[0].columns();
  for (size_t i = 1; i < tables.size(); ++i) {
    for (size_t j = 0; j < columns.size(); ++j) {
      const Column& other = tables[i].columns()[orders[i][j]];
      Column& column = columns[j];
      if (column.role == Role::kIgnored) column.role = other.role;
      column.text |= other.text;
      if (column.text && (column.role == Role::kFeature || other.role == Role::kFeature)) {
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
absl::StatusOr<Table> Join(std::span<const Table> tables, std::span<const Order> orders,
                           std::vector<Column> columns) {
  std::vector<TextColumn> texts;
  std::vector<int64_t> numeric;
  for (int64_t j = 0; j < std::ssize(columns); ++j) {
    if (!columns[j].text) {
      numeric.push_back(j);
      continue;
    }
    std::vector<TextColumn> parts;
    for (size_t i = 0; i < tables.size(); ++i) parts.push_back(tables[i].AsText(orders[i][j]));
    texts.push_back(TextColumnBuilder::Join(std::move(parts)));
  }
  int64_t rows = 0;
  for (const Table& table : tables) rows += table.rows();
  const auto joined =
      std::make_shared<MatrixOf<T>>(MatrixOf<T>::Uninitialized(rows, std::ssize(numeric)));
  int64_t first_row = 0;
  for (size_t i = 0; i < tables.size(); first_row += tables[i++].rows()) {
    std::vector<int64_t> slots;
    slots.reserve(numeric.size());
    for (const int64_t column : numeric) slots.push_back(tables[i].SlotOf(orders[i][column]));
    const auto copy = [&](auto numbers) {
      ParallelFor(numbers.rows(), CeilDiv(1 << 16, slots.size() + 1),
                  [&](int64_t begin, int64_t end) {
                    T* out = joined->row(first_row + begin).data();
                    for (int64_t row = begin; row < end; ++row) {
                      for (const int64_t slot : slots) *out++ = static_cast<T>(numbers(row, slot));
                    }
                  });
    };
    std::visit(copy, tables[i].numbers());
  }
  return Table::Create(std::move(columns), joined->view(), joined, std::move(texts));
}

}  // namespace

absl::StatusOr<Table> Concatenate(std::span<const Table> tables) {
  if (tables.empty()) return Invalid("there are no files to read");
  if (tables.size() == 1) return tables[0];
  std::vector<Order> orders;
  for (size_t i = 0; i < tables.size(); ++i) {
    SOM_ASSIGN_OR_RETURN(orders.emplace_back(), OrderOf(tables, i));
  }
  SOM_ASSIGN_OR_RETURN(std::vector<Column> columns, CommonColumns(tables, orders));
  const bool all_float = std::ranges::all_of(tables, [](const Table& table) {
    return std::holds_alternative<MatrixView>(table.numbers());
  });
  return all_float ? Join<float>(tables, orders, std::move(columns))
                   : Join<double>(tables, orders, std::move(columns));
}

}  // namespace som
