#include "core/io/csv_columns.h"

#include <algorithm>
#include <cmath>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "core/base/parallel.h"
#include "core/data/one_hot.h"
#include "core/data/roles.h"
#include "core/data/text.h"

namespace som {
namespace {

void Count(std::string_view row, const CsvDialect& dialect, std::span<Census> census) {
  FieldReader fields(row, dialect.syntax);
  Field field;
  for (size_t j = 0; j < census.size() && !fields.done(); ++j) {
    FieldReader again = fields;
    const auto [kind, value] = dialect.cells.Next(fields, field);
    if (kind == CellKind::kNumber) {
      census[j].has_fractions |= value != std::floor(value);
      census[j].has_padding |= !census[j].has_fractions && IsZeroPadded(again.Next().text);
    }
    census[j].numbers += kind == CellKind::kNumber;
    census[j].bad_numbers += kind == CellKind::kInfinite || kind == CellKind::kForeign;
    census[j].words += kind == CellKind::kWord;
    census[j].needs_double |= !FitsFloat(value);
  }
}

std::vector<Column> NamedColumns(const CsvHeader& header, size_t width) {
  std::vector<Column> columns(width);
  for (size_t j = 0; j < width; ++j) {
    std::string& name = columns[j].name = header.names[j];
    if (!header.present || !name.empty()) continue;
    name = j == 0 && header.has_row_names ? "id" : absl::StrCat("column ", j + 1);
    if (j == 0 && std::ranges::count(header.names, name) > 0) name = "row name";
  }
  return columns;
}

bool IsByName(const FeatureSpace* features, std::span<const CsvColumn> plan) {
  return features != nullptr && !features->names.empty() && !plan.empty() &&
         !plan[0].column.name.empty();
}

// The columns of categories, whose spelling tells `01` from `1`.
std::vector<bool> CategoryColumns(std::span<const Column> columns, const RoleChoices& choices,
                                  const FeatureSpace* features) {
  std::vector<bool> found(columns.size());
  for (const std::string& choice : choices.one_hot) {
    for (const int64_t j : FindColumns(columns, choice).value_or(std::vector<int64_t>())) {
      found[j] = true;
    }
  }
  if (features == nullptr) return found;
  for (const Category& category : CategoriesIn(*features, columns)) found[category.column] = true;
  return found;
}

// Zero-padded whole numbers are codes, unless they are a map's features or all the numbers there
// are.
void SetCodesAside(std::span<CsvColumn> plan, std::span<const Census> census,
                   const RoleChoices& choices, const FeatureSpace* features) {
  if (features != nullptr && !IsByName(features, plan)) return;
  std::vector<CsvColumn*> codes;
  bool has_others = features != nullptr || !choices.one_hot.empty();
  for (size_t j = 0; j < plan.size(); ++j) {
    const Column& column = plan[j].column;
    if (column.text) continue;
    if (census[j].has_padding && !census[j].has_fractions && !plan[j].needed &&
        !column.name.empty()) {
      codes.push_back(&plan[j]);
    } else if (column.role == Role::kFeature && !census[j].empty()) {
      has_others = true;
    }
  }
  absl::flat_hash_set<std::string> spared;
  if (features != nullptr && !codes.empty()) {
    for (const std::string& name : features->names) spared.insert(LooseName(name));
  }
  for (CsvColumn* code : codes) {
    if (code->column.role == Role::kFeature && !has_others) continue;
    if (spared.contains(LooseName(code->column.name))) continue;
    code->is_code = code->column.text = true;
    code->column.role = Role::kIgnored;
  }
}

bool IsWhollyMissing(const Numbers& numbers, int64_t slot) {
  const auto is_missing = [&](auto matrix) {
    for (int64_t row = 0; row < matrix.rows(); ++row) {
      if (!std::isnan(matrix(row, slot))) return false;
    }
    return true;
  };
  return std::visit(is_missing, numbers);
}

bool LooksLikeId(const Column& column, bool is_first, const TextColumn& text) {
  const std::string name = absl::AsciiStrToLower(column.name);
  return (is_first || name.ends_with("id") || name.ends_with("name")) && text.codes.size() > 1 &&
         text.levels.size() == text.codes.size() && std::ranges::count(text.levels, "") == 0;
}

bool LooksLikeClasses(const TextColumn& text) {
  constexpr size_t kMaxClasses = 32;
  const size_t classes = text.levels.size() - std::ranges::count(text.levels, "");
  return classes >= 2 && classes <= kMaxClasses && classes < text.codes.size();
}

void AssignTextRoles(std::span<CsvColumn> plan, std::span<const TextColumn> texts) {
  const auto has = [&](Role role) {
    return std::ranges::any_of(plan, [&](const CsvColumn& c) { return c.column.role == role; });
  };
  bool wants_id = !has(Role::kId);
  const bool wants_labels = !has(Role::kLabel);
  std::vector<Column*> left_over;
  auto text = texts.begin();
  for (CsvColumn& planned : plan) {
    Column& column = planned.column;
    if (!column.text) continue;
    const TextColumn& values = *text++;
    if (planned.chosen) continue;
    if (wants_id && LooksLikeId(column, &planned == plan.data(), values)) {
      column.role = Role::kId;
      wants_id = false;
    } else if (planned.is_code) {
      continue;
    } else if (wants_labels && LooksLikeClasses(values)) {
      column.role = Role::kLabel;
    } else {
      left_over.push_back(&column);
    }
  }
  if (left_over.size() == 1 && !has(Role::kLabel)) left_over[0]->role = Role::kLabel;
}

}  // namespace

std::vector<Census> TakeCensus(Records rows, int64_t stride, size_t width,
                               const CsvDialect& dialect) {
  std::vector<std::vector<Census>> parts(ThreadCount());
  ParallelFor(CeilDiv(rows.size(), stride), RecordsPerBlock(rows), [&](int64_t begin, int64_t end) {
    std::vector<Census>& part = parts[ThreadIndex()];
    part.resize(width);
    for (int64_t i = begin; i < end; ++i) Count(rows[i * stride], dialect, part);
  });
  std::vector<Census> total(width);
  for (const std::vector<Census>& part : parts) {
    for (size_t j = 0; j < part.size(); ++j) {
      total[j].numbers += part[j].numbers;
      total[j].bad_numbers += part[j].bad_numbers;
      total[j].words += part[j].words;
      total[j].needs_double |= part[j].needs_double;
      total[j].has_fractions |= part[j].has_fractions;
      total[j].has_padding |= part[j].has_padding;
    }
  }
  return total;
}

absl::StatusOr<std::vector<CsvColumn>> PlanColumns(const CsvHeader& header,
                                                   std::span<const Census> census,
                                                   const RoleChoices& choices,
                                                   const FeatureSpace* features) {
  size_t width = census.size();
  const int64_t fewest = features == nullptr || header.present ? 1 : features->dimension();
  while (static_cast<int64_t>(width) > fewest && header.names[width - 1].empty() &&
         census[width - 1].empty()) {
    --width;
  }
  std::vector<Column> columns = NamedColumns(header, width);
  SOM_ASSIGN_OR_RETURN(auto roles, ChosenRoles(columns, choices));
  if (header.has_row_names && !roles[0]) roles[0] = choices.id.empty() ? Role::kId : Role::kIgnored;

  const std::vector<bool> has_categories = CategoryColumns(columns, choices, features);
  std::vector<CsvColumn> plan(width);
  for (size_t j = 0; j < width; ++j) plan[j] = {std::move(columns[j]), roles[j].has_value()};
  absl::flat_hash_set<std::string> needed;
  if (IsByName(features, plan)) {
    for (const std::string& name : features->names) needed.insert(WithoutBlanks(name));
  }
  for (size_t j = 0; j < width; ++j) {
    Column& column = plan[j].column;
    const int64_t numbers = census[j].numbers;
    const int64_t bad_numbers = census[j].bad_numbers;
    const int64_t words = census[j].words;
    plan[j].needed = roles[j] == Role::kWeight || roles[j] == Role::kFeature ||
                     (!needed.empty() && needed.contains(WithoutBlanks(column.name)));
    if (plan[j].needed) {
      column.text = false;
    } else if (roles[j] == Role::kLabel || roles[j] == Role::kId || has_categories[j]) {
      column.text = true;
      plan[j].is_code = has_categories[j] && words == 0;
    } else if (plan[j].chosen || !needed.empty() || !choices.only.empty()) {
      column.text = bad_numbers + words > 0;
    } else {
      column.text = words > numbers + bad_numbers;
    }
    column.role =
        roles[j].value_or(column.text || !choices.only.empty() ? Role::kIgnored : Role::kFeature);
  }
  SetCodesAside(plan, census, choices, features);
  return plan;
}

std::vector<Column> AssignRoles(std::vector<CsvColumn> plan, const Numbers& numbers,
                                std::span<const TextColumn> texts, const FeatureSpace* features) {
  AssignTextRoles(plan, texts);
  // A few rows to be placed by position may well lack all the values of a feature.
  const auto is_feature = [](const CsvColumn& c) { return c.column.role == Role::kFeature; };
  const bool keeps_empty = features != nullptr && !IsByName(features, plan) &&
                           std::ranges::count_if(plan, is_feature) <= features->dimension();
  std::vector<Column> columns;
  columns.reserve(plan.size());
  int64_t slot = 0;
  for (CsvColumn& planned : plan) {
    if (is_feature(planned) && !planned.needed && !keeps_empty && IsWhollyMissing(numbers, slot)) {
      planned.column.role = Role::kIgnored;
    }
    slot += !planned.column.text;
    columns.push_back(std::move(planned.column));
  }
  return columns;
}

}  // namespace som
