// How users name columns, and how messages do.

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "core/data/table.h"
#include "core/data/text.h"

namespace som {

absl::StatusOr<int64_t> FindColumn(std::span<const Column> columns, const std::string& name) {
  if (name.empty()) return Invalid("a column's name cannot be empty");
  if (const auto exact = std::ranges::find(columns, name, &Column::name); exact != columns.end()) {
    return exact - columns.begin();
  }
  const auto is_alike = [&](const Column& other) {
    return absl::EqualsIgnoreCase(other.name, name);
  };
  if (std::ranges::count_if(columns, is_alike) == 1) {
    return std::ranges::find_if(columns, is_alike) - columns.begin();
  }
  int64_t number = 0;
  if (absl::SimpleAtoi(name, &number) && number >= 1 && number <= std::ssize(columns)) {
    return number - 1;
  }
  if (std::ranges::all_of(columns, &std::string::empty, &Column::name)) {
    return Invalid(
        "there is no column %s; the columns have no names, so give a number from 1 to %d",
        Quote(name), columns.size());
  }
  return Invalid("there is no column %s; the columns are %s", Quote(name), ListNames(columns));
}

absl::StatusOr<std::vector<std::optional<Role>>> ChosenRoles(std::span<const Column> columns,
                                                             const RoleChoices& choices) {
  std::vector<std::optional<Role>> roles(columns.size());
  const auto choose = [&](const std::string& name, Role role, const char* flag) -> absl::Status {
    const absl::StatusOr<int64_t> column = FindColumn(columns, name);
    if (!column.ok()) return Invalid("%s: %s", flag, column.status().message());
    if (const Role earlier = roles[*column].value_or(role); earlier != role) {
      return Invalid("%s cannot be both %s and %s; choose one role",
                     DescribeColumn(columns[*column].name, *column), NameOf(earlier), NameOf(role));
    }
    roles[*column] = role;
    return absl::OkStatus();
  };
  for (const std::string& name : choices.labels) {
    SOM_RETURN_IF_ERROR(choose(name, Role::kLabel, "--label"));
  }
  if (!choices.id.empty()) SOM_RETURN_IF_ERROR(choose(choices.id, Role::kId, "--id"));
  if (!choices.weight.empty())
    SOM_RETURN_IF_ERROR(choose(choices.weight, Role::kWeight, "--weight"));
  for (const std::string& name : choices.ignore) {
    SOM_RETURN_IF_ERROR(choose(name, Role::kIgnored, "--ignore"));
  }
  for (const std::string& name : choices.features) {
    SOM_RETURN_IF_ERROR(choose(name, Role::kFeature, "--feature"));
  }
  return roles;
}

std::string ListNames(std::span<const Column> columns) {
  constexpr size_t kMaxListed = 20;
  const size_t listed = std::min(columns.size(), kMaxListed);
  std::string list;
  for (size_t i = 0; i < listed; ++i) {
    const std::string& name = columns[i].name;
    absl::StrAppend(&list, i > 0 ? ", " : "", name.empty() ? absl::StrCat(i + 1) : Quote(name));
  }
  if (listed < columns.size()) absl::StrAppend(&list, " and ", columns.size() - listed, " more");
  return list;
}

std::string DescribeColumn(const std::string& name, int64_t index) {
  return name.empty() ? absl::StrCat("column ", index + 1) : "column " + Quote(name);
}

}  // namespace som
