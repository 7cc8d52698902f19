// How users name columns, and how messages do.

#include <fnmatch.h>

#include <algorithm>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "core/data/one_hot.h"
#include "core/data/stains.h"
#include "core/data/table.h"
#include "core/data/text.h"

namespace som {
namespace {

bool IsPattern(const std::string& choice) {
  return choice.find_first_of("*?[") != std::string::npos;
}

// In any letter case only if nothing matches as it is. A pattern takes in one-hot features only if
// it has their `=`, so that it means the same before and after they are added.
std::vector<int64_t> Matching(std::span<const Column> columns, const std::string& pattern) {
  const auto is_passed_over = [&](const std::string& name) {
    const size_t sign = name.find('=');
    return sign != std::string::npos && pattern.find('=') == std::string::npos &&
           std::ranges::find(columns, name.substr(0, sign), &Column::name) != columns.end();
  };
  std::vector<int64_t> found;
  for (const auto spell : {Composed, Folded}) {
    const std::string wanted = spell(pattern);
    for (int64_t i = 0; i < std::ssize(columns); ++i) {
      const std::string& name = columns[i].name;
      const auto fits = [&](std::string_view part) {
        return fnmatch(wanted.c_str(), spell(part).c_str(), 0) == 0;
      };
      const std::string_view stain = StainOf(name);
      if (!fits(name) && (stain.empty() || (!fits(ChannelOf(name)) && !fits(stain)))) continue;
      if (!name.empty() && !is_passed_over(name)) found.push_back(i);
    }
    if (!found.empty()) break;
  }
  return found;
}

// A stain may be on several channels, such as the area and the height of one pulse.
std::vector<int64_t> WithChannelOrStain(std::span<const Column> columns, const std::string& name) {
  const std::string wanted = Folded(name);
  std::vector<int64_t> found;
  for (const auto part_of : {ChannelOf, StainOf}) {
    for (int64_t i = 0; i < std::ssize(columns); ++i) {
      const std::string& whole = columns[i].name;
      if (!StainOf(whole).empty() && Folded(part_of(whole)) == wanted) found.push_back(i);
    }
    if (!found.empty()) break;
  }
  return found;
}

// Among a map's features, a column of categories is there only as its categories.
std::vector<int64_t> CategoriesOf(std::span<const Column> columns, const std::string& name) {
  const std::string prefix = Folded(name) + '=';
  std::vector<int64_t> found;
  for (int64_t i = 0; i < std::ssize(columns) && !name.empty(); ++i) {
    if (Folded(columns[i].name).starts_with(prefix)) found.push_back(i);
  }
  return found;
}

// A column that has its categories already passes being a feature, or being ignored, on to them.
void PassOnToCategories(std::span<const Column> columns, std::span<std::optional<Role>> roles) {
  const std::vector<std::pair<int64_t, int64_t>> categories = CategoriesAndSources(columns);
  for (const auto& [category, source] : categories) {
    const bool passes = roles[source] == Role::kFeature || roles[source] == Role::kIgnored;
    if (passes && !roles[category]) roles[category] = roles[source];
  }
  for (const auto& [category, source] : categories) {
    if (roles[source] == Role::kFeature && columns[source].role != Role::kFeature) {
      roles[source] = Role::kIgnored;
    }
  }
}

absl::StatusOr<std::vector<int64_t>> FindByNameOrPattern(std::span<const Column> columns,
                                                         const std::string& choice) {
  const absl::StatusOr<int64_t> column = FindColumn(columns, choice);
  if (column.ok()) return std::vector{*column};
  for (const auto find : {WithChannelOrStain, CategoriesOf}) {
    if (std::vector<int64_t> found = find(columns, choice); !found.empty()) return found;
  }
  if (!IsPattern(choice)) return column.status();
  std::vector<int64_t> found = Matching(columns, choice);
  if (!found.empty()) return found;
  return Invalid("no column matches %s; the columns are %s", Quote(choice), ListNames(columns));
}

// Of two patterns, the first one given keeps a column.
class RoleChooser {
 public:
  explicit RoleChooser(std::span<const Column> columns)
      : columns_(columns), roles_(columns.size()), named_(columns.size()) {}

  absl::Status Choose(std::span<const std::string> choices, Role role, const char* flag) {
    for (const std::string& choice : choices) {
      SOM_ASSIGN_OR_RETURN(const std::vector<int64_t> found, Find(choice, flag));
      for (const int64_t column : found) {
        if (IsPattern(choice) && choice != columns_[column].name) {
          roles_[column] = roles_[column].value_or(role);
          continue;
        }
        if (const Role earlier = roles_[column].value_or(role); named_[column] && earlier != role) {
          return Invalid("%s cannot be both %s and %s; choose one role",
                         DescribeColumn(columns_[column].name, column), NameOf(earlier),
                         NameOf(role));
        }
        roles_[column] = role;
        named_[column] = true;
      }
    }
    return absl::OkStatus();
  }

  // The categories are features in place of their column, which may still be a label.
  absl::Status ChooseOneHot(const std::string& choice) {
    SOM_ASSIGN_OR_RETURN(const std::vector<int64_t> found, Find(choice, "--one-hot"));
    for (const int64_t column : found) {
      if (roles_[column].value_or(Role::kFeature) == Role::kFeature)
        roles_[column] = Role::kIgnored;
      const std::string prefix = columns_[column].name + '=';
      for (size_t i = 0; i < columns_.size(); ++i) {
        if (!roles_[i] && columns_[i].name.starts_with(prefix)) roles_[i] = Role::kFeature;
      }
    }
    return absl::OkStatus();
  }

  std::vector<std::optional<Role>> Finish() && {
    PassOnToCategories(columns_, roles_);
    return std::move(roles_);
  }

 private:
  absl::StatusOr<std::vector<int64_t>> Find(const std::string& choice, const char* flag) const {
    absl::StatusOr<std::vector<int64_t>> found = FindColumns(columns_, choice);
    return found.ok() ? found : Invalid("%s: %s", flag, found.status().message());
  }

  std::span<const Column> columns_;
  std::vector<std::optional<Role>> roles_;
  std::vector<bool> named_;
};

}  // namespace

absl::StatusOr<int64_t> FindColumn(std::span<const Column> columns, const std::string& name) {
  if (name.empty()) return Invalid("a column's name cannot be empty");
  if (const auto exact = std::ranges::find(columns, name, &Column::name); exact != columns.end()) {
    return exact - columns.begin();
  }
  const auto is_alike = [folded = Folded(name)](const Column& other) {
    return Folded(other.name) == folded;
  };
  if (std::ranges::count_if(columns, is_alike) == 1) {
    return std::ranges::find_if(columns, is_alike) - columns.begin();
  }
  const std::vector<int64_t> channels = WithChannelOrStain(columns, name);
  if (channels.size() == 1) return channels[0];
  if (channels.size() > 1) {
    return Invalid("%s may be %s or %s; name the channel", Quote(name),
                   Quote(columns[channels[0]].name), Quote(columns[channels[1]].name));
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

absl::StatusOr<std::vector<int64_t>> FindColumns(std::span<const Column> columns,
                                                 const std::string& choice) {
  // A name may itself hold a comma.
  absl::StatusOr<std::vector<int64_t>> whole = FindByNameOrPattern(columns, choice);
  if (whole.ok()) return whole;
  std::vector<int64_t> found;
  for (const auto part : absl::StrSplit(choice, ',')) {
    SOM_ASSIGN_OR_RETURN(const auto more, FindByNameOrPattern(columns, absl::StrCat(part)));
    found.insert(found.end(), more.begin(), more.end());
  }
  return found;
}

absl::StatusOr<std::vector<std::optional<Role>>> ChosenRoles(std::span<const Column> columns,
                                                             const RoleChoices& choices) {
  const auto if_given = [](const std::string& name) { return std::span(&name, !name.empty()); };
  RoleChooser chooser(columns);
  SOM_RETURN_IF_ERROR(chooser.Choose(choices.labels, Role::kLabel, "--label"));
  SOM_RETURN_IF_ERROR(chooser.Choose(if_given(choices.id), Role::kId, "--id"));
  SOM_RETURN_IF_ERROR(chooser.Choose(if_given(choices.weight), Role::kWeight, "--weight"));
  SOM_RETURN_IF_ERROR(chooser.Choose(choices.ignore, Role::kIgnored, "--ignore"));
  SOM_RETURN_IF_ERROR(chooser.Choose(choices.features, Role::kFeature, "--feature"));
  SOM_RETURN_IF_ERROR(chooser.Choose(choices.only, Role::kFeature, "--only"));
  for (const std::string& choice : choices.one_hot)
    SOM_RETURN_IF_ERROR(chooser.ChooseOneHot(choice));
  return std::move(chooser).Finish();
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
