#include "core/data/column_notes.h"

#include <algorithm>
#include <optional>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "core/data/roles.h"
#include "core/data/text.h"

namespace som {
namespace {

constexpr size_t kLevelsSeen = 10'000;

std::span<const std::string> FirstLevels(const Table& table, int64_t column) {
  const std::span<const std::string> levels = table.texts()[table.SlotOf(column)].levels;
  return levels.first(std::min(levels.size(), kLevelsSeen));
}

// True for the likes of `5 kg` and `12.5 kg`, all with the same unit.
bool HoldsQuantities(const Table& table, int64_t column) {
  if (!table.columns()[column].text) return false;
  std::string_view unit;
  int count = 0;
  for (const std::string_view level : FirstLevels(table, column)) {
    if (level.empty()) continue;
    const size_t end = level.find_first_not_of("+-0123456789., ");
    if (end == level.npos || std::ranges::none_of(level.substr(0, end), absl::ascii_isdigit) ||
        (count++ > 0 && unit != level.substr(end))) {
      return false;
    }
    unit = level.substr(end);
  }
  return count > 1;
}

bool IsUnusedTime(const Table& table, int64_t column) {
  const Column& described = table.columns()[column];
  return !described.text && described.role == Role::kIgnored &&
         (IsTimeChannel(described.name) || LooksLikeTime(table, column));
}

bool HoldsCodes(const Table& table, int64_t column) {
  const Column& described = table.columns()[column];
  if (!described.text || described.role == Role::kLabel) return false;
  const auto is_digits = [](const std::string& level) {
    return std::ranges::all_of(level, absl::ascii_isdigit);
  };
  const std::span<const std::string> levels = FirstLevels(table, column);
  return std::ranges::all_of(levels, is_digits) && std::ranges::any_of(levels, IsZeroPadded);
}

std::optional<std::string> NoteOnSpellings(const Table& table, int64_t column) {
  if (!table.columns()[column].text) return std::nullopt;
  absl::flat_hash_map<std::string, const std::string*> seen;
  for (const std::string& level : FirstLevels(table, column)) {
    const auto [first, added] = seen.try_emplace(Folded(level), &level);
    if (added) continue;
    return absl::StrCat(DescribeColumn(table.columns()[column].name, column), " has both ",
                        Quote(*first->second), " and ", Quote(level),
                        ", which count as two classes; spell them alike if they are one");
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::string> ColumnNotes(const Table& table, const RoleChoices& choices) {
  const std::vector<Column>& columns = table.columns();
  const std::vector<std::optional<Role>> chosen =
      ChosenRoles(columns, choices).value_or(std::vector<std::optional<Role>>(columns.size()));
  std::vector<std::string> notes;
  const auto note = [&](bool (*applies)(const Table&, int64_t), const char* finding) {
    std::vector<Column> found;
    for (int64_t i = 0; i < std::ssize(columns); ++i) {
      const bool is_used = columns[i].role == Role::kFeature || columns[i].role == Role::kWeight;
      if (!chosen[i] && !is_used && applies(table, i)) found.push_back(columns[i]);
    }
    if (!found.empty()) notes.push_back(absl::StrCat(finding, ": ", ListNames(found)));
  };
  if (choices.only.empty()) {
    note(LooksLikeRowNumber, "seems to number the rows, so not a feature without --feature");
    note(IsUnusedTime, "tells when a row was measured, so not a feature without --feature");
    note(HoldsCodes, "has leading zeros like a code, so not a feature without --feature");
    note(HoldsQuantities, "has a unit in each cell, so is text; take it out to get a feature");
  }
  constexpr size_t kMostNotes = 8;
  for (const int64_t column : table.ColumnsWith(Role::kLabel)) {
    if (notes.size() == kMostNotes) break;
    if (const auto spellings = NoteOnSpellings(table, column)) notes.push_back(*spellings);
  }
  return notes;
}

}  // namespace som
