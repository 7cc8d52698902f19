#include "core/data/row_labels.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "core/base/parallel.h"

namespace som {
namespace {

template <typename T>
std::shared_ptr<const MatrixOf<T>> CopySlots(MatrixSpan<const T> numbers,
                                             std::span<const int64_t> slots) {
  auto kept =
      std::make_shared<MatrixOf<T>>(MatrixOf<T>::Uninitialized(numbers.rows(), std::ssize(slots)));
  ParallelFor(numbers.rows(), CeilDiv(1 << 16, numbers.cols()), [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) {
      for (int64_t j = 0; j < kept->cols(); ++j) (*kept)(row, j) = numbers(row, slots[j]);
    }
  });
  return kept;
}

}  // namespace

absl::StatusOr<Table> WithLabels(const Table& table, std::span<const int64_t> columns,
                                 const LabelLists& lists, const std::string& name) {
  SOM_ASSIGN_OR_RETURN(std::vector<TextColumn> labels, ToColumns(lists));
  std::vector<Column> result;
  std::vector<TextColumn> texts;
  std::vector<int64_t> slots;
  absl::flat_hash_set<std::string> taken;
  auto label = labels.begin();
  for (int64_t i = 0; i < std::ssize(table.columns()); ++i) {
    Column column = table.columns()[i];
    if (std::ranges::binary_search(columns, i)) {
      if (label == labels.end()) continue;
      column.text = true;
      texts.push_back(std::move(*label++));
    } else if (column.text) {
      texts.push_back(table.AsText(i));
    } else {
      slots.push_back(table.SlotOf(i));
    }
    taken.insert(column.name);
    result.push_back(std::move(column));
  }
  for (int64_t number = 1; label != labels.end(); ++number) {
    std::string candidate = number == 1 ? name : absl::StrCat(name, number);
    if (taken.contains(candidate)) continue;
    result.push_back({std::move(candidate), Role::kLabel, true});
    texts.push_back(std::move(*label++));
  }
  const auto create = [&](auto numbers) {
    if (numbers.cols() == std::ssize(slots)) {
      return Table::Create(std::move(result), numbers, table.owner(), std::move(texts));
    }
    const auto kept = CopySlots(numbers, slots);
    return Table::Create(std::move(result), kept->view(), kept, std::move(texts));
  };
  return std::visit(create, table.numbers());
}

absl::StatusOr<Table> EditRowLabels(const Table& table, const LabelEdit& edit,
                                    const std::string& column) {
  SOM_ASSIGN_OR_RETURN(const std::vector<bool> chosen, ChosenItems(edit, table.rows(), "row"));
  std::vector<int64_t> columns;
  if (column.empty()) {
    columns = table.ColumnsWith(Role::kLabel);
  } else if (const absl::StatusOr<int64_t> found = FindColumn(table.columns(), column);
             found.ok()) {
    const Column& known = table.columns()[*found];
    if (known.role != Role::kLabel) {
      return Invalid("%s has the role %s; name a label column, or a new one",
                     DescribeColumn(known.name, *found), NameOf(known.role));
    }
    columns = {*found};
  } else if (edit.labels.empty()) {
    return found.status();
  }
  return WithLabels(table, columns, Edited(LabelsIn(table, columns), edit, chosen),
                    column.empty() ? "label" : column);
}

}  // namespace som
