#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/base/limits.h"
#include "core/data/text.h"
#include "core/data/text_column_builder.h"
#include "core/io/cells.h"
#include "core/io/csv.h"
#include "core/io/sompak.h"

namespace som {
namespace {

constexpr Syntax kSyntax{.delimiter = ' ', .quotes = false};
constexpr std::string_view kWeight = "weight=";
constexpr std::string_view kFixed = "fixed=";

bool IsComment(std::string_view record) { return Trim(record).starts_with('#'); }

bool IsHeader(std::span<const Field> fields) {
  return ParseCount(fields[0].text) &&
         (fields.size() == 1 || EnumFromName<Lattice>(fields[1].text));
}

// The names on the first comment line that starts with `tag`.
std::vector<std::string> NamesAfter(std::string_view tag, Records records) {
  std::vector<std::string> names;
  for (const std::string_view record : records) {
    if (!record.starts_with(tag)) continue;
    FieldReader fields(record, kSyntax);
    if (fields.Next().text != tag) continue;
    while (!fields.done() && std::ssize(names) <= kMaxColumns)
      names.emplace_back(fields.Next().text);
    break;
  }
  return names;
}

absl::Status ReadGrid(std::string_view text, std::span<const Field> header, Codebook& codebook) {
  if (header.size() > 1) codebook.lattice = EnumFromName<Lattice>(header[1].text);
  if (header.size() > 4) codebook.neighborhood = EnumFromName<NeighborhoodKind>(header[4].text);
  if (header.size() < 4) return absl::OkStatus();
  const int64_t cols = ParseCount(header[2].text).value_or(-1);
  const int64_t rows = ParseCount(header[3].text).value_or(-1);
  if (std::min(rows, cols) < 0 || std::max(rows, cols) > kMaxUnits) {
    return Invalid("line %d: the map's size must be two whole numbers up to %d, not %s and %s",
                   LineOf(text, header[0].text), kMaxUnits, Quote(header[2].text),
                   Quote(header[3].text));
  }
  codebook.size = {static_cast<int32_t>(rows), static_cast<int32_t>(cols)};
  return absl::OkStatus();
}

struct SompakFile {
  std::string_view text;
  CellReader cells;
  std::vector<std::string_view> rows;
  std::vector<Column> columns;  // The features, and then the weight if there is one.
  int64_t dimension = 0;
};

absl::Status TooFewValues(const SompakFile& file, std::string_view row) {
  return Invalid("line %d has only %d of the %d values that each row needs; write x for a gap",
                 LineOf(file.text, row), SplitFields(row, kSyntax).size(), file.dimension);
}

// Reads the numbers, and leaves in `row` what follows them.
absl::Status ParseRow(const SompakFile& file, std::string_view& row, std::span<double> numbers) {
  FieldReader fields(row, kSyntax);
  Field field;
  const auto store = [&](int64_t j, Reading cell) {
    numbers[j] = cell.value;
    if (cell.fits_numeric_column()) return absl::OkStatus();
    return NotANumber(LineOf(file.text, field.text), field, cell.kind,
                      DescribeColumn(file.columns[j].name, j));
  };
  for (int64_t j = 0; j < file.dimension; ++j) {
    if (fields.done()) return TooFewValues(file, row);
    SOM_RETURN_IF_ERROR(store(j, file.cells.Next(fields, field)));
  }
  row = fields.rest();
  if (std::ssize(numbers) == file.dimension) return absl::OkStatus();
  numbers.back() = 1;
  while (!fields.done()) {
    field = fields.Next();
    if (!field.text.starts_with(kWeight)) continue;
    SOM_RETURN_IF_ERROR(store(file.dimension, file.cells.Read(field.text.substr(kWeight.size()))));
  }
  return absl::OkStatus();
}

// `tails` are the rows without their numbers.
absl::StatusOr<std::vector<TextColumn>> ReadLabels(std::string_view text, Records tails) {
  // Every row gets as many label cells as the row with the most, so the file's size must bound
  // them.
  const size_t most_labels = ((size_t{1} << 24) + text.size()) / tails.size();
  std::vector<TextColumnBuilder> builders;
  for (size_t row = 0; row < tails.size(); ++row) {
    size_t count = 0;
    for (FieldReader fields(tails[row], kSyntax); !fields.done();) {
      const std::string_view label = fields.Next().text;
      if (label.starts_with(kWeight) || label.starts_with(kFixed)) continue;
      if (count == builders.size()) {
        if (count >= std::min<size_t>(most_labels, kMaxColumns)) {
          return Invalid("line %d has too many labels for a file of this many rows",
                         LineOf(text, label));
        }
        builders.emplace_back();
        for (size_t above = 0; above < row; ++above) builders.back().Add("");
      }
      builders[count++].Add(IsMissingText(label) ? "" : label);
    }
    while (count < builders.size()) builders[count++].Add("");
  }
  std::vector<TextColumn> labels;
  labels.reserve(builders.size());
  for (TextColumnBuilder& builder : builders) labels.push_back(std::move(builder).Finish());
  return labels;
}

// Takes the header off the rows. The Toolbox lets data go without one.
absl::Status ReadHeader(SompakFile& file, const std::vector<std::string>& names,
                        Codebook& codebook) {
  if (file.rows.empty()) return Invalid("the file has no rows");
  const std::vector<Field> first = SplitFields(file.rows[0], kSyntax);
  if (IsHeader(first)) {
    file.dimension = ParseCount(first[0].text).value_or(0);
    SOM_RETURN_IF_ERROR(ReadGrid(file.text, first, codebook));
    file.rows.erase(file.rows.begin());
  } else {
    const auto is_word = [&](auto& f) { return file.cells.Read(f.text).kind == CellKind::kWord; };
    file.dimension =
        names.empty() ? std::ranges::find_if(first, is_word) - first.begin() : std::ssize(names);
  }
  if (file.dimension < 1 || file.dimension > kMaxColumns) {
    return Invalid("line %d must give the number of values in a row, from 1 to %d; check --format",
                   LineOf(file.text, first[0].text), kMaxColumns);
  }
  if (!names.empty() && std::ssize(names) != file.dimension) {
    return Invalid("the #n line has %d names for %d values; write _ for a space inside a name",
                   names.size(), file.dimension);
  }
  if (file.rows.empty()) return Invalid("there are no rows below the header");
  for (const std::string_view row : file.rows) {
    if (std::ssize(row) < file.dimension) return TooFewValues(file, row);
  }
  return absl::OkStatus();
}

bool HasWeight(std::string_view row) {
  for (size_t at = 0; (at = row.find(kWeight, at + 1)) != std::string_view::npos;) {
    if (row[at - 1] == ' ' || row[at - 1] == '\t') return true;
  }
  return false;
}

std::string UnusedName(std::string name, std::span<const std::string> taken) {
  while (std::ranges::count(taken, name) > 0) name += '_';
  return name;
}

}  // namespace

bool LooksLikeSompak(std::string_view text, bool has_sompak_name) {
  std::vector<std::string_view> records = FirstRecords(text, kSyntax, 200);
  const bool has_names = !NamesAfter("#n", records).empty();
  std::erase_if(records, IsComment);
  if (records.empty()) return has_sompak_name;
  const std::vector<Field> first = SplitFields(records[0], kSyntax);
  if (!IsHeader(first))
    return has_names && records[0].find_first_of(",;") == std::string_view::npos;
  if (has_names || first.size() > 1) return true;
  if (records.size() == 1 || first[0].text == "1") return has_sompak_name;
  return SplitFields(records[1], kSyntax).size() > 1;
}

absl::StatusOr<Codebook> ReadSompak(std::string_view text, const ReadOptions& options) {
  SompakFile file{text, CellReader(options.decimal_mark.value_or('.'), options.missing)};
  SOM_ASSIGN_OR_RETURN(file.rows, SplitRecords(text, kSyntax));
  const std::vector<std::string> names = NamesAfter("#n", file.rows);
  const std::vector<std::string> label_names = NamesAfter("#l", file.rows);
  std::erase_if(file.rows, IsComment);
  Codebook result;
  SOM_RETURN_IF_ERROR(ReadHeader(file, names, result));

  file.columns.resize(file.dimension);
  for (size_t j = 0; j < names.size(); ++j) file.columns[j].name = names[j];
  if (std::ranges::any_of(file.rows, HasWeight)) {
    file.columns.push_back({names.empty() ? "" : UnusedName("weight", names), Role::kWeight});
  }
  const auto numbers = std::make_shared<MatrixOf<double>>(
      MatrixOf<double>::Uninitialized(std::ssize(file.rows), std::ssize(file.columns)));
  const auto parse = [&](int64_t begin, int64_t end) -> absl::Status {
    for (int64_t i = begin; i < end; ++i) {
      SOM_RETURN_IF_ERROR(ParseRow(file, file.rows[i], numbers->row(i)));
    }
    return absl::OkStatus();
  };
  SOM_RETURN_IF_ERROR(ForEachBlock(file.rows, parse));

  SOM_ASSIGN_OR_RETURN(std::vector<TextColumn> labels, ReadLabels(text, file.rows));
  for (size_t i = 0; i < labels.size(); ++i) {
    const std::string name = i < label_names.size() ? label_names[i]
                             : i == 0               ? "label"
                                                    : absl::StrCat("label", i + 1);
    file.columns.push_back({UnusedName(name, names), Role::kLabel, true});
  }
  SOM_ASSIGN_OR_RETURN(result.vectors, Table::Create(std::move(file.columns), numbers->view(),
                                                     numbers, std::move(labels)));
  return result;
}

}  // namespace som
