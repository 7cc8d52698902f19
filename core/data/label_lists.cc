#include "core/data/label_lists.h"

#include <algorithm>

#include "core/base/limits.h"
#include "core/data/label_lists_builder.h"
#include "core/data/text.h"

namespace som {

std::vector<std::string> LabelLists::Of(int64_t item) const {
  std::vector<std::string> labels;
  for (const int32_t code : CodesOf(item)) {
    if (!names[code].empty()) labels.push_back(names[code]);
  }
  return labels;
}

bool IsValid(const LabelLists& lists) {
  const auto is_name = [&](int32_t code) { return code >= 0 && code < std::ssize(lists.names); };
  const auto& ends = lists.ends;
  return std::ranges::all_of(lists.names, IsUtf8) && std::ranges::all_of(lists.codes, is_name) &&
         std::ranges::is_sorted(ends) &&
         (ends.empty() ? lists.codes.empty()
                       : ends.front() >= 0 && ends.back() == std::ssize(lists.codes));
}

LabelLists LabelsIn(const Table& table, std::span<const int64_t> columns) {
  LabelListsBuilder builder;
  std::vector<TextColumn> texts;
  std::vector<LabelListsBuilder::Source> sources;
  texts.reserve(columns.size());
  sources.reserve(columns.size());
  for (const int64_t column : columns) {
    sources.emplace_back(texts.emplace_back(table.AsText(column)).levels, builder);
  }
  for (int64_t row = 0; row < table.rows(); ++row) {
    for (size_t i = 0; i < texts.size(); ++i) sources[i].Add(texts[i].codes[row]);
    builder.EndItem();
  }
  return std::move(builder).Finish();
}

absl::StatusOr<std::vector<TextColumn>> ToColumns(const LabelLists& lists) {
  constexpr int64_t kMostEmptyCells = int64_t{1} << 28;
  int64_t width = 0;
  for (int64_t i = 0; i < lists.items(); ++i) width = std::max(width, std::ssize(lists.CodesOf(i)));
  if (width > kMaxColumns || width * lists.items() - std::ssize(lists.codes) > kMostEmptyCells) {
    return Invalid("a list of %d labels needs too many columns; label with --mode vote or add1",
                   width);
  }
  const std::string gap;
  std::vector<TextColumn> columns(width);
  for (int64_t place = 0; place < width; ++place) {
    TextColumnBuilder builder;
    for (int64_t i = 0; i < lists.items(); ++i) {
      const std::span<const int32_t> codes = lists.CodesOf(i);
      builder.Add(place < std::ssize(codes) ? lists.names[codes[place]] : gap);
    }
    columns[place] = std::move(builder).Finish();
  }
  return columns;
}

LabelLists Joined(const LabelLists& first, const LabelLists& second) {
  LabelListsBuilder builder;
  LabelListsBuilder::Source left(first.names, builder);
  LabelListsBuilder::Source right(second.names, builder);
  for (int64_t i = 0; i < first.items(); ++i) {
    for (const int32_t code : first.CodesOf(i)) left.Add(code);
    for (const int32_t code : second.CodesOf(i)) right.Add(code);
    builder.EndItem();
  }
  return std::move(builder).Finish();
}

absl::StatusOr<std::vector<bool>> ChosenItems(const LabelEdit& edit, int64_t count,
                                              std::string_view noun) {
  const bool needs_labels =
      edit.action == LabelAction::kAdd || edit.action == LabelAction::kReplace;
  if (needs_labels == edit.labels.empty()) {
    return Invalid("%s takes %s", NameOf(edit.action), needs_labels ? "a label" : "no label");
  }
  for (const std::string& label : edit.labels) {
    if (label.empty()) return Invalid("a label cannot be empty; use clear to remove labels");
    if (!IsUtf8(label)) return Invalid("the label %s is not UTF-8", Quote(label));
  }
  std::vector<bool> chosen(count, edit.items.empty());
  for (const auto [first, last] : edit.items) {
    if (first > last) return Invalid("the %ss %d-%d run backwards; swap them", noun, first, last);
    if (first < 0 || last >= count) {
      return Invalid("there is no %s %d; they are counted from 0 to %d", noun,
                     first < 0 ? first : last, count - 1);
    }
    std::fill(chosen.begin() + first, chosen.begin() + last + 1, true);
  }
  return chosen;
}

LabelLists Edited(const LabelLists& lists, const LabelEdit& edit, const std::vector<bool>& chosen) {
  const bool keeps = edit.action == LabelAction::kAdd || edit.action == LabelAction::kPrune;
  LabelListsBuilder builder;
  LabelListsBuilder::Source old(lists.names, builder);
  LabelListsBuilder::Source given(edit.labels, builder);
  for (int64_t i = 0; i < lists.items(); ++i) {
    const int64_t count = chosen[i] ? std::ssize(edit.labels) : 0;
    int32_t next = 0;
    for (const int32_t code : lists.CodesOf(i)) {
      if (chosen[i] && !keeps) break;
      const bool is_gap = lists.names[code].empty();
      if (is_gap && next < count) {
        given.Add(next++);
      } else if (!is_gap || !chosen[i] || edit.action != LabelAction::kPrune) {
        old.Add(code);
      }
    }
    while (next < count) given.Add(next++);
    builder.EndItem();
  }
  return std::move(builder).Finish();
}

}  // namespace som
