#include "server/convert/labels.h"

#include <algorithm>
#include <numeric>

#include "server/convert/enums.h"
#include "server/store/names.h"

namespace som::server {
namespace {

constexpr int64_t kLongestLabel = 1000;

}  // namespace

std::string ShortLabel(const std::string& name) { return Shorten(name, kLongestLabel); }

std::vector<std::string> ShortLabels(std::span<const std::string> names) {
  std::vector<std::string> labels(names.size());
  std::ranges::transform(names, labels.begin(), ShortLabel);
  return labels;
}

int64_t LabelBytes(std::span<const std::string> labels) {
  constexpr int64_t kTagAndLength = 3;
  constexpr int64_t kEllipsis = 3;
  int64_t longest = 0;
  for (const std::string& label : labels) longest = std::max(longest, std::ssize(label));
  return kTagAndLength + std::min(longest, kLongestLabel + kEllipsis);
}

absl::StatusOr<LabelEdit> FromApi(const v1::LabelEdit& message) {
  if (message.action() == v1::LABEL_ACTION_UNSPECIFIED) {
    return Invalid("the edit needs an action: add, replace, clear or prune");
  }
  LabelEdit edit{.labels = {message.labels().begin(), message.labels().end()}};
  SOM_RETURN_IF_ERROR(ReadEnum(message.action(), edit.action));
  for (const v1::IndexRange& range : message.items()) {
    edit.items.push_back({range.first(), range.has_last() ? range.last() : range.first()});
  }
  return edit;
}

v1::Score ToApi(const Score& score) {
  v1::Score message;
  message.set_rows(score.rows);
  message.set_correct(score.correct);
  message.set_borrowed(score.borrowed);
  message.set_unknown(score.unknown);
  for (const std::string& name : ShortLabels(score.classes)) message.add_classes(name);
  for (int64_t truth = 0; truth < score.confusion.rows(); ++truth) {
    const std::span<const int64_t> rows = score.confusion.row(truth);
    message.add_confusion()->mutable_predicted()->Add(rows.begin(), rows.end());
  }
  return message;
}

void SummarizeLabels(const UnitLabels& labels, v1::Map& summary) {
  constexpr size_t kListedClasses = 8;
  summary.clear_labels();
  if (labels.empty()) return;
  v1::LabelSummary& message = *summary.mutable_labels();
  int64_t agreeing = 0;
  for (int32_t unit = 0; unit < labels.classes.items(); ++unit) {
    if (labels.ClassOf(unit) == kNoClass) continue;
    message.set_units(message.units() + 1);
    agreeing += labels.VotesOf(unit)[0];
  }
  if (const int64_t votes = std::reduce(labels.votes.begin(), labels.votes.end())) {
    message.set_purity(static_cast<double>(agreeing) / votes);
  }
  std::vector<std::string> first(std::min(kListedClasses, labels.classes.names.size()));
  std::ranges::partial_sort_copy(labels.classes.names, first);
  message.set_column(ShortLabels({&labels.column, 1})[0]);
  message.set_class_count(labels.classes.names.size());
  for (const std::string& name : ShortLabels(first)) message.add_first_classes(name);
}

}  // namespace som::server
