#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/base/enum_names.h"
#include "core/base/status.h"
#include "core/data/table.h"

namespace som {

// A list of labels for each of some items, which are rows or units. An empty text is a gap, which
// keeps the labels after it in their columns; no list ends in one.
struct LabelLists {
  std::vector<std::string> names;  // Distinct, UTF-8.
  std::vector<int32_t> codes;      // Into `names`: the lists one after the other.
  std::vector<int64_t> ends;       // For each item, where its list ends in `codes`.

  int64_t items() const { return std::ssize(ends); }
  std::span<const int32_t> CodesOf(int64_t item) const {
    return {codes.begin() + (item == 0 ? 0 : ends[item - 1]), codes.begin() + ends[item]};
  }
  // Without the gaps.
  std::vector<std::string> Of(int64_t item) const;

  bool operator==(const LabelLists&) const = default;
};

bool IsValid(const LabelLists& lists);

// Each row's cells in these columns.
LabelLists LabelsIn(const Table& table, std::span<const int64_t> columns);

// As many columns as the longest list needs. Refuses lists that would leave them nearly empty and
// very large.
absl::StatusOr<std::vector<TextColumn>> ToColumns(const LabelLists& lists);

// Each item's labels in `first`, and then those in `second`.
LabelLists Joined(const LabelLists& first, const LabelLists& second);

// add: puts the labels in the first gaps or at the end. prune: closes the gaps.
enum class LabelAction { kAdd, kReplace, kClear, kPrune };
constexpr EnumNames<4> NamesOf(LabelAction) { return {"add", "replace", "clear", "prune"}; }

// Counted from 0, with both ends included.
struct IndexRange {
  int64_t first = 0;
  int64_t last = 0;
};

struct LabelEdit {
  LabelAction action = LabelAction::kAdd;
  std::vector<IndexRange> items;    // Empty: all of them.
  std::vector<std::string> labels;  // For add and replace alone.
};

// Which of `count` items the edit applies to. `noun` is "row" or "unit".
absl::StatusOr<std::vector<bool>> ChosenItems(const LabelEdit& edit, int64_t count,
                                              std::string_view noun);

// `chosen` is from ChosenItems.
LabelLists Edited(const LabelLists& lists, const LabelEdit& edit, const std::vector<bool>& chosen);

}  // namespace som
