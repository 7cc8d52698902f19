#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "core/base/parallel.h"
#include "core/io/csv.h"
#include "core/io/csv_batches.h"

namespace som {
namespace {

absl::Status RefuseTotals(const CsvFile& file) {
  const auto is_total = [&](std::string_view row) { return IsTotalsRow(row, file.dialect.syntax); };
  if (file.rows.size() < 3 || !is_total(file.rows.back()) ||
      std::ranges::count_if(file.rows, is_total) > 1) {
    return absl::OkStatus();
  }
  return TotalsRow(file.Line(file.rows.back()));
}

absl::Status FindRows(CsvFile& file) {
  const Syntax syntax = file.dialect.syntax;
  std::vector<std::string_view>& rows = file.rows;
  const auto ends_before_table = [&](std::string_view record) {
    return record.data() + record.size() < file.header.first_line.data();
  };
  const auto first = std::ranges::find_if_not(rows, ends_before_table);
  if (file.header.present && std::ranges::any_of(*first, absl::ascii_isalpha)) {
    file.header_record = *first;
  }
  rows.erase(rows.begin(), first + file.header.present);
  std::erase_if(rows, [&](std::string_view row) { return file.RepeatsHeader(row); });
  while (!rows.empty() && IsBare(rows.back(), syntax)) rows.pop_back();
  std::erase_if(rows,
                [&](std::string_view row) { return IsShort(file, row) && IsBare(row, syntax); });
  if (rows.empty()) {
    return Invalid("there are no rows below the header on line %d; pass --no-header if it is a row",
                   file.header_line);
  }
  SOM_RETURN_IF_ERROR(RefuseShortRows(file));
  return RefuseTotals(file);
}

absl::StatusOr<Table> Parse(const CsvFile& file, std::span<const Census> census,
                            const RoleChoices& choices, const FeatureSpace* features) {
  SOM_ASSIGN_OR_RETURN(auto plan, PlanColumns(file.header, census, choices, features));
  bool as_double = false;
  for (size_t j = 0; j < plan.size(); ++j)
    as_double |= !plan[j].column.text && census[j].needs_double;
  SOM_ASSIGN_OR_RETURN(CsvValues values, ParseRows(file, plan, as_double));
  std::vector<Column> columns =
      AssignRoles(std::move(plan), values.numbers, values.texts, features);
  return Table::Create(std::move(columns), values.numbers, values.owner, std::move(values.texts));
}

}  // namespace

bool IsTotalsRow(std::string_view row, Syntax syntax) {
  const std::string_view first = FieldReader(row, syntax).Next().text;
  return SameName(first, "total") || SameName(first, "totals") || SameName(first, "grand total");
}

absl::Status TotalsRow(int64_t line) {
  return Invalid("line %d looks like a row of totals; delete it, or rename it if it is data", line);
}

absl::StatusOr<CsvFile> OpenCsv(std::string_view text, const ReadOptions& options,
                                const FeatureSpace* features) {
  SOM_ASSIGN_OR_RETURN(CsvDialect dialect, FindDialect(text, options));
  CsvFile file{text, std::move(dialect)};
  SOM_ASSIGN_OR_RETURN(file.rows, SplitRecords(text, file.dialect.syntax));
  SOM_ASSIGN_OR_RETURN(file.header, FindHeader(text, file.dialect, options.header, features));
  file.header_line = file.Line(file.header.first_line);
  SOM_RETURN_IF_ERROR(FindRows(file));
  return file;
}

// A sample of the rows nearly always gives the columns' types. Where it does not, parsing fails,
// and starts again from a count of every cell.
absl::StatusOr<Table> ReadRows(const CsvFile& file, const RoleChoices& choices,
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

absl::StatusOr<Table> ReadCsv(std::string_view text, const ReadOptions& options,
                              const FeatureSpace* features) {
  SOM_ASSIGN_OR_RETURN(const CsvFile file, OpenCsv(text, options, features));
  SOM_ASSIGN_OR_RETURN(Table table, ReadRows(file, options.roles, features));
  if (features == nullptr && options.roles.one_hot.empty() &&
      table.texts().size() == table.columns().size()) {
    return Invalid(
        "none of the columns (%s) holds numbers; check --delimiter and --format, or use --one-hot",
        ListNames(table.columns()));
  }
  return table;
}

}  // namespace som
