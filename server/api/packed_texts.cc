#include "server/api/packed_texts.h"

#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "core/base/limits.h"
#include "core/data/roles.h"
#include "core/data/text.h"
#include "core/io/csv_columns.h"

namespace som::server {
namespace {

// One stray word turns a data frame's column of numbers into text, which would be left out.
absl::Status CheckNotMostlyNumbers(const Column& column, int64_t index, const TextColumn& text) {
  std::vector<int> vote;  // For each level: 1 for a number, and -1 for a word.
  for (const std::string& level : text.levels) {
    double number = 0;
    vote.push_back(level.empty() ? 0 : absl::SimpleAtod(level, &number) ? 1 : -1);
  }
  int64_t lead = 0;
  for (const int32_t code : text.codes) lead += vote[code];
  if (lead <= 0) return absl::OkStatus();
  for (size_t row = 0; row < text.codes.size(); ++row) {
    if (vote[text.codes[row]] >= 0) continue;
    return Invalid(
        "row %d, %s: %s is not a number, as most of the column is; correct it, or make the column "
        "a label or ignore it",
        row + 1, DescribeColumn(column.name, index), Quote(text.levels[text.codes[row]]));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status PackedTexts::Add(const v1::PackedRows& part) {
  for (const v1::PackedText& text : part.texts()) {
    if (text.number() < 1 || text.number() > kMaxColumns) {
      return Invalid("a text column's number must be from 1 to %d, not %d", kMaxColumns,
                     text.number());
    }
    const auto [place, is_new] = columns_.try_emplace(text.number() - 1);
    if (is_new) place->second.name = text.name();
    for (const std::string& cell : text.cells()) place->second.cells.Add(cell);
  }
  return absl::OkStatus();
}

absl::StatusOr<Table> PackedTexts::JoinTo(const Table& numbers, const RoleChoices& choices,
                                          const FeatureSpace* features) const {
  if (empty() && !numbers.has_names()) return numbers;
  std::vector<Column> columns = numbers.columns();
  std::vector<TextColumn> texts;
  for (const auto& [index, received] : columns_) {
    if (index > std::ssize(columns)) {
      return Invalid("a text column has number %d, but there are only %d columns", index + 1,
                     numbers.columns().size() + columns_.size());
    }
    columns.insert(columns.begin() + index, {received.name, Role::kIgnored, /*text=*/true});
    texts.push_back(TextColumnBuilder(received.cells).Finish());
  }
  SOM_ASSIGN_OR_RETURN(const Table joined, Table::Create(columns, numbers.numbers(),
                                                         numbers.owner(), std::move(texts)));

  SOM_ASSIGN_OR_RETURN(const auto chosen, ChosenRoles(columns, choices));
  std::vector<CsvColumn> plan(columns.size());
  for (int64_t i = 0; i < std::ssize(columns); ++i) {
    if (columns[i].text && !chosen[i] && features == nullptr) {
      SOM_RETURN_IF_ERROR(CheckNotMostlyNumbers(columns[i], i, joined.texts()[joined.SlotOf(i)]));
    }
    plan[i].column = columns[i];
    plan[i].column.role = chosen[i].value_or(columns[i].role);
    plan[i].chosen = chosen[i].has_value();
    plan[i].needed = plan[i].chosen || features != nullptr;
  }
  std::vector<Role> roles;
  for (const Column& column : AssignRoles(plan, joined.numbers(), joined.texts(), features)) {
    roles.push_back(column.role);
  }
  return joined.WithEachRole(roles);
}

}  // namespace som::server
