#include "core/data/table.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "core/base/limits.h"
#include "core/base/parallel.h"
#include "core/data/one_hot.h"
#include "core/data/text.h"
#include "core/data/text_column_builder.h"

namespace som {

struct Table::Values {
  Numbers numbers;
  std::shared_ptr<const void> owner;
  std::vector<TextColumn> texts;
  std::vector<int64_t> slots;
  int64_t rows = 0;
  bool has_names = false;
};

namespace {

absl::Status CheckNames(std::span<const Column> columns, bool has_names) {
  absl::flat_hash_map<std::string_view, int64_t> seen;
  seen.reserve(has_names ? columns.size() : 0);
  for (int64_t i = 0; i < std::ssize(columns); ++i) {
    const std::string& name = columns[i].name;
    if (!columns[i].text && name.empty() == has_names) {
      return Invalid("column %d has %s name, unlike those before it; name all columns or none",
                     i + 1, has_names ? "no" : "a");
    }
    if (name.empty()) continue;
    if (!IsUtf8(name)) return Invalid("the name of column %d is not UTF-8", i + 1);
    if (const auto [first, added] = seen.try_emplace(name, i); !added) {
      return Invalid("columns %d and %d are both named %s; rename one", first->second + 1, i + 1,
                     Quote(name));
    }
  }
  return absl::OkStatus();
}

absl::Status CheckRoles(std::span<const Column> columns) {
  for (int64_t i = 0; i < std::ssize(columns); ++i) {
    const auto& [name, role, text] = columns[i];
    if (text && (role == Role::kFeature || role == Role::kWeight)) {
      return Invalid("%s holds text, so it cannot be a %s", DescribeColumn(name, i), NameOf(role));
    }
  }
  for (const Role role : {Role::kId, Role::kWeight}) {
    if (std::ranges::count(columns, role, &Column::role) > 1) {
      return Invalid("a table can have only one %s column", NameOf(role));
    }
  }
  return absl::OkStatus();
}

bool IsWellFormed(const TextColumn& text, int64_t rows) {
  const auto is_level = [&](int32_t code) { return code >= 0 && code < std::ssize(text.levels); };
  std::atomic<bool> is_utf8 = true;
  ParallelFor(text.levels.size(), 1 << 14, [&](int64_t begin, int64_t end) {
    const auto levels = text.levels.begin();
    if (!std::all_of(levels + begin, levels + end, IsUtf8)) is_utf8 = false;
  });
  return is_utf8 && std::ssize(text.codes) == rows && std::ranges::all_of(text.codes, is_level);
}

template <typename T>
absl::StatusOr<Table> TableOfFeatures(MatrixOf<T> rows, std::span<const std::string> names) {
  const auto owner = std::make_shared<const MatrixOf<T>>(std::move(rows));
  return Table::FromMatrix(owner->view(), owner, names);
}

template <typename T>
std::optional<int64_t> FirstInfinity(std::span<const T> values) {
  constexpr int64_t kBlock = 1 << 16;
  std::vector<int> infinities(CeilDiv(values.size(), kBlock));
  ParallelFor(values.size(), kBlock, [&](int64_t begin, int64_t end) {
    int count = 0;
    for (const T value : values.subspan(begin, end - begin)) {
      count += std::abs(value) > std::numeric_limits<T>::max();
    }
    infinities[begin / kBlock] = count;
  });
  if (std::ranges::count(infinities, 0) == std::ssize(infinities)) return std::nullopt;
  return std::ranges::find_if(values, [](T value) { return std::isinf(value); }) - values.begin();
}

}  // namespace

absl::StatusOr<Table> Table::Create(std::vector<Column> columns, Numbers numbers,
                                    std::shared_ptr<const void> owner,
                                    std::vector<TextColumn> texts) {
  if (std::ssize(columns) > kMaxColumns) {
    return Invalid("the table has %d columns, and the limit is %d", columns.size(), kMaxColumns);
  }
  const auto [rows, cols] =
      std::visit([](auto matrix) { return std::pair(matrix.rows(), matrix.cols()); }, numbers);
  Values values{.numbers = numbers, .owner = std::move(owner), .texts = std::move(texts)};
  values.rows = cols == 0 && !values.texts.empty() ? std::ssize(values.texts[0].codes) : rows;

  int64_t numeric_count = 0;
  int64_t text_count = 0;
  values.slots.reserve(columns.size());
  for (const Column& column : columns) {
    if (numeric_count == 0) values.has_names = !column.name.empty();
    values.slots.push_back(column.text ? text_count++ : numeric_count++);
  }
  if (numeric_count != cols || text_count != std::ssize(values.texts)) {
    return Invalid("%d numeric and %d text columns are listed, but there are values for %d and %d",
                   numeric_count, text_count, cols, values.texts.size());
  }
  SOM_RETURN_IF_ERROR(CheckNames(columns, values.has_names));
  SOM_RETURN_IF_ERROR(CheckRoles(columns));
  for (int64_t i = 0; i < std::ssize(columns); ++i) {
    if (columns[i].text && !IsWellFormed(values.texts[values.slots[i]], values.rows)) {
      return Invalid("%s must have one UTF-8 text for each of the %d rows",
                     DescribeColumn(columns[i].name, i), values.rows);
    }
  }

  Table table;
  table.columns_ = std::move(columns);
  table.values_ = std::make_shared<const Values>(std::move(values));
  return table;
}

absl::StatusOr<Table> Table::FromMatrix(MatrixOf<float> rows, std::span<const std::string> names) {
  return TableOfFeatures(std::move(rows), names);
}

absl::StatusOr<Table> Table::FromMatrix(MatrixOf<double> rows, std::span<const std::string> names) {
  return TableOfFeatures(std::move(rows), names);
}

absl::StatusOr<Table> Table::FromMatrix(Numbers rows, std::shared_ptr<const void> owner,
                                        std::span<const std::string> names) {
  const int64_t cols = std::visit([](auto matrix) { return matrix.cols(); }, rows);
  if (!names.empty() && std::ssize(names) != cols) {
    return Invalid("there are %d names for %d columns", names.size(), cols);
  }
  std::vector<Column> columns(cols);
  for (size_t i = 0; i < names.size(); ++i) columns[i].name = names[i];
  if (const std::optional<int64_t> at = FindInfinity(rows)) {
    const int64_t col = *at % cols;
    return Invalid("row %d, %s is infinite; use NaN for a missing value", *at / cols + 1,
                   DescribeColumn(columns[col].name, col));
  }
  return Create(std::move(columns), rows, std::move(owner));
}

const Table::Values& Table::values() const {
  static const Values empty;
  return values_ ? *values_ : empty;
}

int64_t Table::rows() const { return values().rows; }
const std::vector<Column>& Table::columns() const { return columns_; }
bool Table::has_names() const { return values().has_names; }
const Numbers& Table::numbers() const { return values().numbers; }
std::span<const TextColumn> Table::texts() const { return values().texts; }
std::shared_ptr<const void> Table::owner() const { return values().owner; }
int64_t Table::SlotOf(int64_t column) const { return values().slots[column]; }

std::vector<int64_t> Table::SlotsOf(std::vector<int64_t> columns) const {
  for (int64_t& column : columns) column = SlotOf(column);
  return columns;
}

double Table::NumberAt(int64_t row, int64_t column) const {
  return std::visit([&](auto matrix) -> double { return matrix(row, SlotOf(column)); }, numbers());
}

std::vector<int64_t> Table::ColumnsWith(Role role) const {
  std::vector<int64_t> found;
  for (int64_t i = 0; i < std::ssize(columns_); ++i) {
    if (columns_[i].role == role) found.push_back(i);
  }
  return found;
}

TextColumn Table::AsText(int64_t column) const {
  const int64_t slot = SlotOf(column);
  if (columns_[column].text) return texts()[slot];
  TextColumnBuilder builder;
  std::string text;
  for (int64_t row = 0; row < rows(); ++row) {
    text.clear();
    std::visit([&](auto matrix) { AppendNumber(matrix(row, slot), text); }, numbers());
    builder.Add(text);
  }
  return std::move(builder).Finish();
}

absl::StatusOr<Table> Table::WithRoles(const RoleChoices& choices) const {
  SOM_ASSIGN_OR_RETURN(const Table table, WithOneHot(*this, choices.one_hot));
  SOM_ASSIGN_OR_RETURN(const auto chosen, ChosenRoles(table.columns_, choices));
  const auto is_reassigned = [&](Role role) {
    return (role == Role::kFeature && !choices.only.empty()) ||
           (role == Role::kLabel && !choices.labels.empty()) ||
           (role == Role::kId && !choices.id.empty()) ||
           (role == Role::kWeight && !choices.weight.empty());
  };
  std::vector<Role> roles(chosen.size());
  for (size_t i = 0; i < roles.size(); ++i) {
    const Role role = table.columns_[i].role;
    roles[i] = chosen[i].value_or(is_reassigned(role) ? Role::kIgnored : role);
  }
  return table.WithEachRole(roles);
}

absl::StatusOr<Table> Table::WithEachRole(std::span<const Role> roles) const {
  Table table = *this;
  for (size_t i = 0; i < roles.size(); ++i) table.columns_[i].role = roles[i];
  SOM_RETURN_IF_ERROR(CheckRoles(table.columns_));
  return table;
}

std::optional<int64_t> FindInfinity(const Numbers& numbers) {
  return std::visit([](auto matrix) { return FirstInfinity(matrix.values()); }, numbers);
}

}  // namespace som
