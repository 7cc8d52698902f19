#include "core/data/roles.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "absl/strings/ascii.h"
#include "core/data/class_column.h"
#include "core/data/one_hot.h"
#include "core/data/text.h"

namespace som {
namespace {

// The last word of "Sample Number", "row_id" or "PassengerId", in lower case.
std::string LastWord(const std::string& name) {
  const auto in_word = [](char c) {
    return absl::ascii_isalnum(c) || static_cast<unsigned char>(c) > 0x7F;
  };
  size_t begin = name.size();
  while (begin > 0 && in_word(name[begin - 1])) {
    --begin;
    if (begin > 0 && absl::ascii_isupper(name[begin]) && absl::ascii_islower(name[begin - 1]))
      break;
  }
  return absl::AsciiStrToLower(name.substr(begin));
}

bool CountsRows(const Table& table, int64_t column) {
  // Among very many columns, one may count a few rows by chance.
  const int64_t fewest_rows = table.columns().size() > 100 ? 10 : 5;
  if (table.rows() < fewest_rows) return false;
  const double first = table.NumberAt(0, column);
  if (first != 0 && first != 1) return false;
  for (int64_t row = 1; row < table.rows(); ++row) {
    if (table.NumberAt(row, column) != first + static_cast<double>(row)) return false;
  }
  return true;
}

bool HoldsWholeNumbers(const Table& table, int64_t column) {
  bool any = false;
  for (int64_t row = 0; row < table.rows(); ++row) {
    const double value = table.NumberAt(row, column);
    if (std::isnan(value)) continue;
    if (value != std::floor(value)) return false;
    any = true;
  }
  return any;
}

bool RisesInWholeNumbers(const Table& table, int64_t column) {
  constexpr int64_t kFewestRows = 5;
  double last = -std::numeric_limits<double>::infinity();
  int64_t known = 0;
  for (int64_t row = 0; row < table.rows(); ++row) {
    const double value = table.NumberAt(row, column);
    if (std::isnan(value)) continue;
    if (value <= last || value != std::floor(value)) return false;
    last = value;
    ++known;
  }
  return known >= kFewestRows;
}

// From the year 2000 to 2050, in seconds, milliseconds, microseconds or nanoseconds.
bool HoldsUnixTimes(const Table& table, int64_t column) {
  return std::ranges::any_of(std::array{1.0, 1e3, 1e6, 1e9}, [&](double per_second) {
    bool any = false;
    for (int64_t row = 0; row < table.rows(); ++row) {
      const double seconds = table.NumberAt(row, column) / per_second;
      if (seconds < 946'684'800 || seconds > 2'524'608'000) return false;
      any = any || !std::isnan(seconds);
    }
    return any;
  });
}

bool IsNamedLikeTime(const std::string& name) {
  constexpr std::array<std::string_view, 8> kWords = {"time",     "timestamp", "ts",   "date",
                                                      "datetime", "epoch",     "unix", "at"};
  const auto is_word = [&](const std::string& word) {
    return std::ranges::count(kWords, word) > 0;
  };
  // The first word too, since a unit may follow it.
  return is_word(LastWord(name)) || is_word(LastWord(name.substr(0, name.find_first_of(" _.(["))));
}

// For each column, whether it is one of `features`.
absl::StatusOr<std::vector<bool>> MatchedColumns(const FeatureSpace& features, const Table& table) {
  SOM_ASSIGN_OR_RETURN(const std::vector<int64_t> columns, MatchColumns(features, table));
  std::vector<bool> matched(table.columns().size());
  for (const int64_t column : columns) matched[column] = true;
  return matched;
}

}  // namespace

std::vector<Role> RolesOf(const Table& table) {
  std::vector<Role> roles(table.columns().size());
  std::ranges::transform(table.columns(), roles.begin(), &Column::role);
  return roles;
}

bool IsTimeChannel(const std::string& name) {
  // MACSQuant's HDR channels count the time and the volume that have gone by.
  return SameName(name, "time") || name.starts_with("HDR-");
}

bool LooksLikeRowNumber(const Table& table, int64_t column) {
  // Not `index` or `no`, which also end the names of measurements.
  constexpr std::array<std::string_view, 4> kWords = {"id", "identifier", "number", "nr"};
  const Column& described = table.columns()[column];
  if (described.text || described.name.empty()) return false;
  return CountsRows(table, column) || (std::ranges::count(kWords, LastWord(described.name)) > 0 &&
                                       HoldsWholeNumbers(table, column));
}

bool LooksLikeTime(const Table& table, int64_t column) {
  const Column& described = table.columns()[column];
  if (described.text || described.name.empty()) return false;
  const bool rises = RisesInWholeNumbers(table, column);
  const bool is_unix = HoldsUnixTimes(table, column);
  return (rises && is_unix) || ((rises || is_unix) && IsNamedLikeTime(described.name));
}

bool IsZeroPadded(std::string_view cell) {
  return cell.size() > 1 && cell[0] == '0' && std::ranges::all_of(cell, absl::ascii_isdigit);
}

absl::StatusOr<Table> WithoutRowNumbers(const Table& table, const RoleChoices& choices,
                                        const FeatureSpace* features) {
  std::vector<int64_t> suspects = table.ColumnsWith(Role::kFeature);
  const size_t all = suspects.size();
  std::erase_if(suspects, [&](int64_t column) {
    return !LooksLikeRowNumber(table, column) && !LooksLikeTime(table, column);
  });
  if (suspects.empty()) return table;
  SOM_ASSIGN_OR_RETURN(const auto chosen, ChosenRoles(table.columns(), choices));
  std::vector<bool> needed(chosen.size());
  if (features != nullptr) needed = MatchedColumns(*features, table).value_or(needed);
  std::erase_if(suspects, [&](int64_t column) { return chosen[column] || needed[column]; });
  if (suspects.size() == all && choices.one_hot.empty()) return table;

  std::vector<Role> roles = RolesOf(table);
  bool wants_id = table.ColumnsWith(Role::kId).empty();
  for (const int64_t column : suspects) {
    const bool is_id = wants_id && CountsRows(table, column);
    roles[column] = is_id ? Role::kId : Role::kIgnored;
    wants_id = wants_id && !is_id;
  }
  return table.WithEachRole(roles);
}

absl::StatusOr<Table> WithChoices(const Table& table, const RoleChoices& choices,
                                  const FeatureSpace* features, bool labels_are_guessed) {
  Table result = table;
  if (features != nullptr && !choices.one_hot.empty()) {
    SOM_ASSIGN_OR_RETURN(result, WithCategoriesOf(*features, result));
  }
  SOM_ASSIGN_OR_RETURN(result, result.WithRoles(choices));
  SOM_ASSIGN_OR_RETURN(result, WithComposedLabels(result));
  if (features != nullptr || !choices.labels.empty() || !labels_are_guessed) return result;
  return WithLikeliestClassesFirst(result);
}

absl::Status CheckChoicesFit(const FeatureSpace& features, const Table& table,
                             const RoleChoices& choices) {
  // The map has its own categories, whichever the rows have.
  RoleChoices others = choices;
  others.one_hot.clear();
  SOM_ASSIGN_OR_RETURN(auto chosen, ChosenRoles(table.columns(), others));
  for (const std::string& choice : choices.one_hot) {
    SOM_ASSIGN_OR_RETURN(const std::vector<int64_t> columns, FindColumns(table.columns(), choice));
    for (const int64_t column : columns) chosen[column].reset();
  }
  if (std::ranges::none_of(chosen, &std::optional<Role>::has_value)) return absl::OkStatus();
  std::vector<bool> matched = MatchedColumns(features, table).value_or(std::vector<bool>());
  if (matched.empty() && table.has_names() && !features.names.empty()) {
    // --label and --id make a file's column text, which matches no feature.
    for (size_t i = 0; i < chosen.size(); ++i) {
      matched.push_back(chosen[i] &&
                        std::ranges::count(features.names, table.columns()[i].name) > 0);
    }
  }
  for (int64_t i = 0; i < std::ssize(matched); ++i) {
    const std::optional<Role> role = chosen[i];
    if (!role || (role == Role::kFeature) == matched[i]) continue;
    return Invalid("%s is %s feature of the map; leave out --%s, or train a new map",
                   DescribeColumn(table.columns()[i].name, i), matched[i] ? "a" : "not a",
                   role == Role::kIgnored ? "ignore" : NameOf(*role));
  }
  return absl::OkStatus();
}

bool InheritRole(Role role, const std::string& name, const RoleChoices& choices,
                 std::span<Column> columns) {
  if (name.empty() || !(role == Role::kId ? choices.id : choices.weight).empty()) return false;
  const auto heir = std::ranges::find_if(columns, [wanted = LooseName(name)](const Column& column) {
    return LooseName(column.name) == wanted;
  });
  if (heir == columns.end()) return false;
  const auto chosen = ChosenRoles(columns, choices);
  if (!chosen.ok() || (*chosen)[heir - columns.begin()]) return false;
  for (Column& column : columns) {
    if (column.role == role) column.role = Role::kIgnored;
  }
  heir->role = role;
  return true;
}

absl::StatusOr<Table> WithInheritedRole(Role role, const std::string& name,
                                        const RoleChoices& choices, const Table& table) {
  std::vector<Column> columns = table.columns();
  if (!InheritRole(role, name, choices, columns)) return table;
  std::vector<Role> roles(columns.size());
  std::ranges::transform(columns, roles.begin(), &Column::role);
  return table.WithEachRole(roles);
}

absl::StatusOr<Table> WithClassColumn(const Table& table, int64_t column) {
  const std::string& name = table.columns()[column].name;
  std::vector<Role> roles = RolesOf(table);
  for (const int64_t other : table.ColumnsWith(Role::kLabel)) {
    if (other < column || !table.columns()[other].name.starts_with(name)) {
      roles[other] = Role::kIgnored;
    }
  }
  roles[column] = Role::kLabel;
  return table.WithEachRole(roles);
}

absl::StatusOr<Table> WithRolesOfMap(const FeatureSpace& features, const std::string& class_column,
                                     const Table& raw, const RoleChoices& choices) {
  SOM_ASSIGN_OR_RETURN(const Table table, WithCategoriesOf(features, raw));
  SOM_RETURN_IF_ERROR(CheckChoicesFit(features, table, choices));
  SOM_ASSIGN_OR_RETURN(const std::vector<bool> matched, MatchedColumns(features, table));
  SOM_ASSIGN_OR_RETURN(const auto chosen, ChosenRoles(table.columns(), choices));
  std::vector<Role> roles = RolesOf(table);
  for (size_t i = 0; i < roles.size(); ++i) {
    if (roles[i] == Role::kFeature) roles[i] = Role::kIgnored;
    if (matched[i]) roles[i] = Role::kFeature;
  }
  const size_t classes =
      std::ranges::find(table.columns(), class_column, &Column::name) - table.columns().begin();
  if (choices.labels.empty() && !class_column.empty() && classes < roles.size() &&
      !chosen[classes] && !matched[classes]) {
    std::ranges::replace(roles, Role::kLabel, Role::kIgnored);
    roles[classes] = Role::kLabel;
  }
  return table.WithEachRole(roles);
}

}  // namespace som
