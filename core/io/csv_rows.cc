#include <algorithm>
#include <utility>

#include "core/base/parallel.h"
#include "core/data/text_column_builder.h"
#include "core/io/csv.h"
#include "core/io/csv_file.h"

namespace som {
namespace {

absl::Status BrokenQuoteIn(const CsvFile& file, const Field& field) {
  return BrokenQuote(file.Line(field.text), field);
}

absl::Status RaggedRow(const CsvFile& file, std::string_view row) {
  const std::vector<Field> fields = SplitFields(row, file.dialect.syntax);
  const auto broken = std::ranges::find_if(fields, &Field::broken);
  if (broken != fields.end()) return BrokenQuoteIn(file, *broken);
  return Ragged(file.Line(row), fields.size(), file.header_line, file.header.names.size());
}

void AddText(const CsvFile& file, const Field& field, Role role, TextColumnBuilder& builder) {
  // Quotes tell the text "NA" from a gap, unless the file has them everywhere.
  const bool may_be_gap = role != Role::kId && (!field.quoted || file.header.quotes_everything);
  if ((may_be_gap && IsMissingText(field.text)) || file.dialect.cells.IsUsersMarker(field.text)) {
    builder.Add("");
  } else if (field.text.starts_with('\'') || field.text.find('"') != std::string_view::npos) {
    builder.Add(CsvText(field));
  } else {
    builder.Add(field.text);
  }
}

// For each column, how many in a row from there on are read as numbers.
std::vector<uint32_t> NumericRuns(std::span<const CsvColumn> plan) {
  std::vector<uint32_t> runs(plan.size() + 1);
  for (size_t j = plan.size(); j-- > 0;) {
    if (!plan[j].column.text && !plan[j].skipped) runs[j] = runs[j + 1] + 1;
  }
  return runs;
}

template <typename T>
absl::Status ParseRow(const CsvFile& file, std::span<const CsvColumn> plan,
                      std::span<const uint32_t> runs, std::string_view row, T* numbers,
                      TextColumnBuilder* texts) {
  const char* const file_end = file.text.data() + file.text.size();
  FieldReader fields(row, file.dialect.syntax);
  Field field;
  for (size_t j = 0; j < plan.size(); ++j) {
    if (runs[j] > 0) {
      const size_t count =
          file.dialect.cells.NextNumbers(fields, file_end, std::span(numbers, runs[j]));
      numbers += count;
      j += count;
      if (j == plan.size()) break;
    }
    if (fields.done()) return RaggedRow(file, row);
    const CsvColumn& planned = plan[j];
    if (runs[j] == 0) {
      field = fields.Next();
      if (field.broken) return BrokenQuoteIn(file, field);
      if (!planned.skipped) AddText(file, field, planned.column.role, *texts++);
      continue;
    }
    const Reading cell = file.dialect.cells.Next(fields, field);
    if (!cell.fits_numeric_column()) {
      if (field.broken) return BrokenQuoteIn(file, field);
      return NotANumber(
          file.Line(field.text), field, cell.kind, DescribeColumn(planned.column.name, j),
          planned.needed ? "" : "; if the column is no feature, use --ignore or --label");
    }
    if (std::is_same_v<T, float> && !FitsFloat(cell.value)) {
      return absl::OutOfRangeError("the rows need float64");
    }
    *numbers++ = static_cast<T>(cell.value);
  }
  // Columns that the plan left out hold only gaps, and any further fields nothing at all.
  for (size_t j = plan.size(); !fields.done(); ++j) {
    field = fields.Next();
    if (j < file.header.names.size()
            ? file.dialect.cells.Read(field.text).kind != CellKind::kMissing
            : !field.text.empty()) {
      return RaggedRow(file, row);
    }
  }
  return absl::OkStatus();
}

template <typename T>
absl::StatusOr<CsvValues> ParseAs(const CsvFile& file, std::span<const CsvColumn> plan) {
  int64_t text_count = 0;
  int64_t numeric_count = 0;
  for (const CsvColumn& planned : plan) {
    (planned.column.text ? text_count : numeric_count) += !planned.skipped;
  }
  const auto numbers = std::make_shared<MatrixOf<T>>(
      MatrixOf<T>::Uninitialized(std::ssize(file.rows), numeric_count));
  const int64_t block = RecordsPerBlock(file.rows);
  std::vector parts(text_count, std::vector<TextColumn>(CeilDiv(file.rows.size(), block)));
  const std::vector<uint32_t> runs = NumericRuns(plan);
  const auto parse = [&](int64_t begin, int64_t end) -> absl::Status {
    std::vector<TextColumnBuilder> builders(text_count);
    for (TextColumnBuilder& builder : builders) builder.Reserve(end - begin);
    for (int64_t i = begin; i < end; ++i) {
      SOM_RETURN_IF_ERROR(
          ParseRow(file, plan, runs, file.rows[i], numbers->row(i).data(), builders.data()));
    }
    for (int64_t slot = 0; slot < text_count; ++slot) {
      parts[slot][begin / block] = std::move(builders[slot]).Finish();
    }
    return absl::OkStatus();
  };
  SOM_RETURN_IF_ERROR(ForEachBlock(file.rows, parse));

  std::vector<TextColumn> texts(text_count);
  ParallelFor(text_count, 1, [&](int64_t slot, int64_t /*end*/) {
    texts[slot] = TextColumnBuilder::Join(std::move(parts[slot]));
  });
  return CsvValues{numbers->view(), numbers, std::move(texts)};
}

}  // namespace

bool IsShort(const CsvFile& file, std::string_view row) {
  return row.size() + 1 < file.header.names.size();
}

absl::Status RefuseShortRows(const CsvFile& file) {
  const auto row = std::ranges::find_if(file.rows, [&](auto each) { return IsShort(file, each); });
  return row == file.rows.end() ? absl::OkStatus() : RaggedRow(file, *row);
}

absl::StatusOr<CsvValues> ParseRows(const CsvFile& file, std::span<const CsvColumn> plan,
                                    bool as_double) {
  return as_double ? ParseAs<double>(file, plan) : ParseAs<float>(file, plan);
}

}  // namespace som
