#include "core/map/unit_labels.h"

#include <algorithm>
#include <utility>

#include "core/data/label_lists_builder.h"
#include "core/data/text.h"

namespace som {
namespace {

// `shown`, with each unit's classes from `first` where it says so and from `second` elsewhere.
UnitLabels WithClasses(LabelLists shown, const UnitLabels& first, const UnitLabels& second,
                       absl::FunctionRef<bool(int32_t)> takes_first) {
  UnitLabels result{.shown = std::move(shown),
                    .column = (first.classifies() ? first : second).column};
  LabelListsBuilder builder;
  LabelListsBuilder::Source first_names(first.classes.names, builder);
  LabelListsBuilder::Source second_names(second.classes.names, builder);
  for (int32_t unit = 0; unit < result.shown.items(); ++unit) {
    const bool is_first = first.ClassOf(unit) != kNoClass && takes_first(unit);
    const UnitLabels& from = is_first ? first : second;
    if (from.classifies()) {
      for (const int32_t code : from.classes.CodesOf(unit)) {
        (is_first ? first_names : second_names).Add(code);
      }
      std::ranges::copy(from.VotesOf(unit), std::back_inserter(result.votes));
    }
    builder.EndItem();
  }
  result.classes = std::move(builder).Finish();
  return result.empty() ? UnitLabels{} : result;
}

}  // namespace

absl::Status Validate(const UnitLabels& labels, int32_t units) {
  if (labels == UnitLabels{}) return absl::OkStatus();
  const auto fits = [&](const LabelLists& lists) {
    return lists.items() == units && IsValid(lists);
  };
  if (fits(labels.shown) && fits(labels.classes) && IsUtf8(labels.column) &&
      labels.votes.size() == labels.classes.codes.size() &&
      std::ranges::none_of(labels.classes.names, &std::string::empty) &&
      std::ranges::none_of(labels.votes, [](int64_t rows) { return rows < 0; })) {
    return absl::OkStatus();
  }
  return Invalid("the labels do not fit the map's %d units", units);
}

UnitLabels WithoutVotes(LabelLists shown) {
  if (shown.codes.empty()) return {};
  LabelListsBuilder builder;
  LabelListsBuilder::Source names(shown.names, builder);
  for (int64_t unit = 0; unit < shown.items(); ++unit) {
    if (!shown.CodesOf(unit).empty()) names.Add(shown.CodesOf(unit)[0]);
    builder.EndItem();
  }
  UnitLabels labels{.shown = std::move(shown), .classes = std::move(builder).Finish()};
  labels.votes.resize(labels.classes.codes.size());
  return labels;
}

UnitLabels Joined(const UnitLabels& first, const UnitLabels& second) {
  if (first.empty()) return second;
  if (second.empty()) return first;
  return WithClasses(Joined(first.shown, second.shown), first, second,
                     [](int32_t /*unit*/) { return true; });
}

absl::StatusOr<UnitLabels> EditUnitLabels(const UnitLabels& labels, int32_t units,
                                          const LabelEdit& edit) {
  SOM_ASSIGN_OR_RETURN(const std::vector<bool> chosen, ChosenItems(edit, units, "unit"));
  const LabelLists none{.ends = std::vector<int64_t>(units)};
  LabelLists shown = Edited(labels.empty() ? none : labels.shown, edit, chosen);
  // Only the units that are given a label can gain a class.
  const UnitLabels given = WithoutVotes(Edited(none, edit, chosen));
  const bool keeps = edit.action == LabelAction::kAdd || edit.action == LabelAction::kPrune;
  return WithClasses(std::move(shown), labels, given,
                     [&](int32_t unit) { return keeps || !chosen[unit]; });
}

}  // namespace som
