#include "core/io/csv_batches.h"

#include <utility>

#include "core/data/one_hot.h"
#include "core/data/roles.h"
#include "core/io/read_file.h"

namespace som {

absl::StatusOr<CsvBatches> CsvBatches::Open(std::string_view top, const ReadOptions& options,
                                            const FeatureSpace& features) {
  CsvBatches batches;
  batches.options_ = options;
  const absl::Status status = batches.Settle(top, features);
  if (!status.ok()) return InFile(options, status);
  return batches;
}

absl::Status CsvBatches::Settle(std::string_view top, const FeatureSpace& features) {
  const RoleChoices& choices = options_.roles;
  SOM_ASSIGN_OR_RETURN(layout_, OpenCsv(top, options_, &features));
  SOM_ASSIGN_OR_RETURN(Table table, ReadRows(layout_, choices, &features));
  SOM_ASSIGN_OR_RETURN(table, WithoutRowNumbers(table, choices, &features));
  SOM_RETURN_IF_ERROR(CheckChoicesFit(features, table, choices));
  columns_ = table.columns();
  rows_begin_ = layout_.rows[0].data() - top.data();
  layout_.text = layout_.header.first_line = {};
  layout_.rows = std::vector<std::string_view>();
  return PlanFor(features, table);
}

absl::Status CsvBatches::PlanFor(const FeatureSpace& features, const Table& top) {
  SOM_ASSIGN_OR_RETURN(const Table widened, WithCategoriesOf(features, top));
  SOM_ASSIGN_OR_RETURN(std::vector<int64_t> needed, MatchColumns(features, widened));
  for (const Category& category : CategoriesIn(features, columns_)) {
    needed.push_back(category.column);
  }
  for (const Column& column : columns_) {
    plan_.push_back({.column = column, .needed = true, .skipped = column.role != Role::kWeight});
  }
  for (const int64_t column : needed) {
    if (column < std::ssize(plan_)) plan_[column].skipped = false;
  }
  return absl::OkStatus();
}

absl::StatusOr<Table> CsvBatches::Read(std::string_view text, Records rows,
                                       int64_t lines_before) const {
  CsvFile file = layout_;
  file.text = text;
  file.rows.assign(rows.begin(), rows.end());
  file.lines_before = lines_before;
  if (const absl::Status status = RefuseShortRows(file); !status.ok()) {
    return InFile(options_, status);
  }
  absl::StatusOr<CsvValues> values = ParseRows(file, plan_, /*as_double=*/true);
  if (!values.ok()) return InFile(options_, values.status());
  std::vector<Column> columns;
  for (const CsvColumn& planned : plan_) {
    if (!planned.skipped) columns.push_back(planned.column);
  }
  return Table::Create(std::move(columns), values->numbers, values->owner,
                       std::move(values->texts));
}

}  // namespace som
