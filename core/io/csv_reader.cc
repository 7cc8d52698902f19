#include <algorithm>
#include <utility>

#include "core/base/parallel.h"
#include "core/data/text_column_builder.h"
#include "core/io/csv.h"
#include "core/io/csv_columns.h"

namespace som {
namespace {

// A file whose layout is known.
struct CsvFile {
  std::string_view text;
  CsvDialect dialect;
  CsvHeader header;
  std::vector<std::string_view> rows;
};

absl::Status RaggedRow(const CsvFile& file, std::string_view row) {
  const std::vector<Field> fields = SplitFields(row, file.dialect.syntax);
  const auto broken = std::ranges::find_if(fields, &Field::broken);
  if (broken != fields.end()) return BrokenQuote(file.text, *broken);
  return Ragged(file.text, row, fields.size(), file.header.first_line, file.header.names.size());
}

// A spreadsheet's row of sums would pass for a far outlier.
absl::Status RefuseTotals(const CsvFile& file) {
  const auto is_total = [&](std::string_view row) {
    const std::string_view first = FieldReader(row, file.dialect.syntax).Next().text;
    return SameName(first, "total") || SameName(first, "totals") || SameName(first, "grand total");
  };
  if (file.rows.size() < 3 || !is_total(file.rows.back()) ||
      std::ranges::count_if(file.rows, is_total) > 1) {
    return absl::OkStatus();
  }
  return Invalid("line %d looks like a row of totals; delete it, or rename it if it is data",
                 LineOf(file.text, file.rows.back()));
}

absl::Status FindRows(CsvFile& file) {
  const Syntax syntax = file.dialect.syntax;
  std::vector<std::string_view>& rows = file.rows;
  const auto ends_before_table = [&](std::string_view record) {
    return record.data() + record.size() < file.header.first_line.data();
  };
  rows.erase(rows.begin(), std::ranges::find_if_not(rows, ends_before_table) + file.header.present);
  while (!rows.empty() && IsBare(rows.back(), syntax)) rows.pop_back();
  // A row has a byte for each delimiter, which also bounds the table's size by the file's.
  const auto is_short = [&](std::string_view row) {
    return row.size() + 1 < file.header.names.size();
  };
  std::erase_if(rows, [&](std::string_view row) { return is_short(row) && IsBare(row, syntax); });
  if (rows.empty()) {
    return Invalid("there are no rows below the header on line %d; pass --no-header if it is a row",
                   LineOf(file.text, file.header.first_line));
  }
  const auto short_row = std::ranges::find_if(rows, is_short);
  return short_row == rows.end() ? RefuseTotals(file) : RaggedRow(file, *short_row);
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

template <typename T>
absl::Status ParseRow(const CsvFile& file, std::span<const CsvColumn> plan, std::string_view row,
                      T* numbers, TextColumnBuilder* texts) {
  FieldReader fields(row, file.dialect.syntax);
  Field field;
  for (const CsvColumn& planned : plan) {
    if (fields.done()) return RaggedRow(file, row);
    if (planned.column.text) {
      field = fields.Next();
      if (field.broken) return BrokenQuote(file.text, field);
      AddText(file, field, planned.column.role, *texts++);
      continue;
    }
    const Reading cell = file.dialect.cells.Next(fields, field);
    if (!cell.fits_numeric_column()) {
      if (field.broken) return BrokenQuote(file.text, field);
      return NotANumber(
          file.text, field, cell.kind, DescribeColumn(planned.column.name, &planned - plan.data()),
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
absl::StatusOr<Table> ParseRows(const CsvFile& file, std::span<const CsvColumn> plan,
                                const FeatureSpace* features) {
  const int64_t text_count = std::ranges::count_if(plan, [](auto& c) { return c.column.text; });
  const auto numbers = std::make_shared<MatrixOf<T>>(
      MatrixOf<T>::Uninitialized(std::ssize(file.rows), std::ssize(plan) - text_count));
  const int64_t block = RecordsPerBlock(file.rows);
  std::vector parts(text_count, std::vector<TextColumn>(CeilDiv(file.rows.size(), block)));
  const auto parse = [&](int64_t begin, int64_t end) -> absl::Status {
    std::vector<TextColumnBuilder> builders(text_count);
    for (TextColumnBuilder& builder : builders) builder.Reserve(end - begin);
    for (int64_t i = begin; i < end; ++i) {
      SOM_RETURN_IF_ERROR(
          ParseRow(file, plan, file.rows[i], numbers->row(i).data(), builders.data()));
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
  std::vector<Column> columns =
      AssignRoles({plan.begin(), plan.end()}, numbers->view(), texts, features);
  return Table::Create(std::move(columns), numbers->view(), numbers, std::move(texts));
}

absl::StatusOr<Table> Parse(const CsvFile& file, std::span<const Census> census,
                            const RoleChoices& choices, const FeatureSpace* features) {
  SOM_ASSIGN_OR_RETURN(const auto plan, PlanColumns(file.header, census, choices, features));
  for (size_t j = 0; j < plan.size(); ++j) {
    if (!plan[j].column.text && census[j].needs_double)
      return ParseRows<double>(file, plan, features);
  }
  return ParseRows<float>(file, plan, features);
}

// A sample of the rows nearly always gives the columns' types. Where it does not, parsing fails,
// and starts again from a count of every cell.
absl::StatusOr<Table> TypeAndParse(const CsvFile& file, const RoleChoices& choices,
                                   const FeatureSpace* features) {
  constexpr int64_t kSampleRows = 1000;
  constexpr int64_t kSampleCells = 200'000;
  const size_t width = file.header.names.size();
  const int64_t sample_rows = std::clamp<int64_t>(kSampleCells / width, 2, kSampleRows);
  if (const int64_t stride = CeilDiv(file.rows.size(), sample_rows); stride > 1) {
    const std::vector<Census> sample = TakeCensus(file.rows, stride, width, file.dialect);
    if (std::ranges::none_of(sample, &Census::is_mixed)) {
      absl::StatusOr<Table> table = Parse(file, sample, choices, features);
      if (table.ok()) return table;
    }
  }
  return Parse(file, TakeCensus(file.rows, 1, width, file.dialect), choices, features);
}

}  // namespace

absl::StatusOr<Table> ReadCsv(std::string_view text, const ReadOptions& options,
                              const FeatureSpace* features) {
  SOM_ASSIGN_OR_RETURN(CsvDialect dialect, FindDialect(text, options));
  CsvFile file{text, std::move(dialect)};
  SOM_ASSIGN_OR_RETURN(file.rows, SplitRecords(text, file.dialect.syntax));
  SOM_ASSIGN_OR_RETURN(file.header, FindHeader(text, file.dialect, options.header, features));
  SOM_RETURN_IF_ERROR(FindRows(file));
  SOM_ASSIGN_OR_RETURN(Table table, TypeAndParse(file, options.roles, features));
  if (features == nullptr && table.texts().size() == table.columns().size()) {
    return Invalid("none of the columns (%s) holds numbers; check --delimiter and --format",
                   ListNames(table.columns()));
  }
  return table;
}

}  // namespace som
