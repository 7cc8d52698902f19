#include <algorithm>
#include <utility>

#include "core/base/limits.h"
#include "core/io/csv_file.h"
#include "core/io/esom.h"

namespace som {
namespace {

constexpr Syntax kBlanks{.delimiter = ' ', .quotes = false};
constexpr int64_t kKeyType = 9;
constexpr int64_t kFeatureType = 1;

// Takes the comments and the header off `records`, and returns the header's lines without their %.
std::vector<std::string_view> TakeHeader(std::vector<std::string_view>& records) {
  std::erase_if(records, [](std::string_view record) { return Trim(record).starts_with('#'); });
  std::vector<std::string_view> header;
  for (const std::string_view record : records) {
    if (!Trim(record).starts_with('%')) break;
    header.push_back(Trim(Trim(record).substr(1)));
  }
  records.erase(records.begin(), records.begin() + std::ssize(header));
  return header;
}

// None unless the line is there and holds only whole numbers.
std::vector<int64_t> CountsOn(Records header, size_t line) {
  std::vector<int64_t> counts;
  if (line >= header.size()) return counts;
  for (const Field& field : SplitFields(header[line], kBlanks)) {
    const std::optional<int64_t> count = ParseCount(field.text);
    if (!count) return {};
    counts.push_back(*count);
  }
  return counts;
}

struct EsomFile {
  CsvFile body;
  std::vector<std::string_view> header;
  std::vector<int64_t> size;  // The rows, or a map's rows and columns.
  int64_t width = 0;
};

absl::StatusOr<EsomFile> Open(std::string_view text, const ReadOptions& options, size_t sides) {
  EsomFile file{{text, {kBlanks, CellReader(options.decimal_mark.value_or('.'), options.missing)}}};
  SOM_ASSIGN_OR_RETURN(file.body.rows, SplitRecords(text, kBlanks));
  file.header = TakeHeader(file.body.rows);
  file.size = CountsOn(file.header, 0);
  const std::vector<int64_t> width = CountsOn(file.header, 1);
  if (file.size.size() < sides || width.size() != 1) {
    return Invalid("the file must start with the lines `%% %s` and `%% VALUES`; check --format",
                   sides == 1 ? "ROWS" : "ROWS COLUMNS");
  }
  file.width = width[0];
  file.body.header_line = LineOf(text, file.header[1]);
  if (file.width < 1 || file.width > kMaxColumns) {
    return Invalid("line %d must give the number of values in a row, from 1 to %d",
                   file.body.header_line, kMaxColumns);
  }
  if (file.body.rows.empty()) return Invalid("there are no rows below the header");
  return file;
}

absl::StatusOr<Table> ReadBody(CsvFile& body, std::vector<Column> columns) {
  body.header.names.resize(columns.size());
  SOM_RETURN_IF_ERROR(RefuseShortRows(body));
  std::vector<CsvColumn> plan;
  plan.reserve(columns.size());
  for (const Column& column : columns) plan.push_back({.column = column, .needed = true});
  SOM_ASSIGN_OR_RETURN(CsvValues values, ParseRows(body, plan, /*as_double=*/true));
  return Table::Create(std::move(columns), values.numbers, values.owner, std::move(values.texts));
}

// Tabs set apart names that hold spaces.
absl::Status ReadNames(const EsomFile& file, std::span<Column> columns) {
  const std::string_view line = file.header[3];
  std::vector<Field> names = SplitFields(line, {.delimiter = '\t', .quotes = false});
  if (names.size() != columns.size()) names = SplitFields(line, kBlanks);
  if (names.size() != columns.size()) {
    return Invalid("line %d has %d names for %d columns; put tabs between them",
                   LineOf(file.body.text, line), names.size(), columns.size());
  }
  for (size_t j = 0; j < names.size(); ++j) columns[j].name = names[j].text;
  return absl::OkStatus();
}

}  // namespace

std::optional<Format> EsomFormatOf(std::string_view text) {
  std::vector<std::string_view> records = FirstRecords(text, kBlanks, kHeadRecords);
  const std::vector<std::string_view> header = TakeHeader(records);
  const size_t sides = CountsOn(header, 0).size();
  if (sides == 0 || (header.size() > 1 && CountsOn(header, 1).size() != 1)) return std::nullopt;
  return sides == 1 ? Format::kLrn : Format::kWts;
}

absl::StatusOr<Table> ReadLrn(std::string_view text, const ReadOptions& options) {
  SOM_ASSIGN_OR_RETURN(EsomFile file, Open(text, options, 1));
  if (file.size[0] != std::ssize(file.body.rows)) {
    return Invalid("line %d gives %d rows, but there are %d; correct it if the file is whole",
                   LineOf(text, file.header[0]), file.size[0], file.body.rows.size());
  }
  // The types outweigh the count of columns, which some files give without the key.
  std::vector<int64_t> types(file.width, kFeatureType);
  if (file.header.size() > 2) {
    types = CountsOn(file.header, 2);
    file.body.header_line = LineOf(text, file.header[2]);
  }
  if (types.empty()) {
    return Invalid(
        "line %d must give each column's type: 9 for the key, 1 for data, 0 to ignore it",
        file.body.header_line);
  }
  std::vector<Column> columns;
  bool has_key = false;
  for (const int64_t type : types) {
    const bool is_key = type == kKeyType && !std::exchange(has_key, true);
    const Role role = is_key ? Role::kId : type == kFeatureType ? Role::kFeature : Role::kIgnored;
    columns.push_back({.role = role, .text = role != Role::kFeature});
  }
  if (file.header.size() > 3 && !file.header[3].empty()) {
    SOM_RETURN_IF_ERROR(ReadNames(file, columns));
  }
  return ReadBody(file.body, std::move(columns));
}

absl::StatusOr<Codebook> ReadWts(std::string_view text, const ReadOptions& options) {
  SOM_ASSIGN_OR_RETURN(EsomFile file, Open(text, options, 2));
  if (std::max(file.size[0], file.size[1]) > kMaxUnits) {
    return Invalid("line %d gives a map of more than %d units", LineOf(text, file.header[0]),
                   kMaxUnits);
  }
  // The file has no lattice, and both programs use the rectangular one unless told otherwise.
  Codebook codebook{
      .size = GridSize{static_cast<int32_t>(file.size[0]), static_cast<int32_t>(file.size[1])},
      .lattice = Lattice::kRect};
  SOM_ASSIGN_OR_RETURN(codebook.vectors, ReadBody(file.body, std::vector<Column>(file.width)));
  return codebook;
}

}  // namespace som
