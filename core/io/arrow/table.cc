// Decoded columns, given their roles and laid out row by row.

#include <algorithm>
#include <cmath>
#include <limits>

#include "absl/strings/str_cat.h"
#include "core/base/parallel.h"
#include "core/data/text.h"
#include "core/data/text_column_builder.h"
#include "core/io/arrow/fields.h"
#include "core/io/cells.h"
#include "core/io/csv_columns.h"

namespace som {
namespace {

constexpr double kGap = std::numeric_limits<double>::quiet_NaN();

// Where a column of the table is among the fields.
struct Origin {
  DecodedField* field;
  int64_t place = 0;  // Within a list.
};

// Calls body(matrix) if the field holds numbers.
template <typename Body>
bool WithNumbers(DecodedField& field, Body body) {
  auto* narrow = std::get_if<MatrixOf<float>>(&field.values);
  auto* wide = std::get_if<MatrixOf<double>>(&field.values);
  if (narrow) body(*narrow);
  if (wide) body(*wide);
  return narrow || wide;
}

// Makes gaps of the user's markers, and counts what is left in each place.
std::vector<Census> Survey(DecodedField& field, std::span<const std::string> missing) {
  const CellReader cells('.', missing);
  std::vector<Census> census;
  const bool numeric = WithNumbers(field, [&](auto& matrix) {
    census.resize(matrix.cols());
    for (int64_t row = 0; row < matrix.rows(); ++row) {
      for (int64_t place = 0; place < matrix.cols(); ++place) {
        auto& value = matrix(row, place);
        if (!missing.empty() && cells.IsUsersMarker(value)) value = kGap;
        census[place].numbers += std::isfinite(value);
        census[place].bad_numbers += std::isinf(value);
        census[place].needs_double |= !FitsFloat(value);
      }
    }
  });
  if (numeric) return census;
  if (auto* text = std::get_if<TextColumn>(&field.values); text && !missing.empty()) {
    TextColumnBuilder builder;
    for (const int32_t code : text->codes) {
      const std::string& level = text->levels[code];
      builder.Add(cells.IsUsersMarker(level) ? std::string_view() : level);
    }
    *text = std::move(builder).Finish();
  }
  return {Census{.words = 1, .needs_double = true}};
}

// For a text column that has to be numeric.
absl::Status ParseText(DecodedField& field) {
  const TextColumn& text = std::get<TextColumn>(field.values);
  std::vector<Reading> readings;
  const CellReader cells;
  for (const std::string& level : text.levels) readings.push_back(cells.Read(level));
  auto numbers = MatrixOf<double>::Uninitialized(std::ssize(text.codes), 1);
  for (int64_t row = 0; row < numbers.rows(); ++row) {
    const Reading& cell = readings[text.codes[row]];
    if (!cell.fits_numeric_column()) {
      return Invalid("row %d, column %s: %s is not a number", row + 1, Quote(field.name),
                     Quote(text.levels[text.codes[row]]));
    }
    numbers(row, 0) = cell.value;
  }
  field.values = std::move(numbers);
  return absl::OkStatus();
}

TextColumn TextOf(const Origin& origin, int64_t rows) {
  if (auto* text = std::get_if<TextColumn>(&origin.field->values)) return std::move(*text);
  TextColumnBuilder builder;
  const bool numeric = WithNumbers(*origin.field, [&](const auto& matrix) {
    std::string cell;
    for (int64_t row = 0; row < rows; ++row) {
      cell.clear();
      AppendNumber(matrix(row, origin.place), cell);
      builder.Add(cell);
    }
  });
  return numeric ? std::move(builder).Finish() : TextColumn{{""}, std::vector<int32_t>(rows)};
}

template <typename T>
absl::StatusOr<Table> Assemble(std::vector<CsvColumn> plan, std::span<const Origin> origins,
                               int64_t rows, const FeatureSpace* features) {
  std::vector<int64_t> numeric;
  std::vector<TextColumn> texts;
  for (int64_t j = 0; j < std::ssize(plan); ++j) {
    if (plan[j].column.text) {
      texts.push_back(TextOf(origins[j], rows));
    } else {
      numeric.push_back(j);
    }
  }
  const int64_t width = std::ssize(numeric);
  const auto numbers = std::make_shared<MatrixOf<T>>(MatrixOf<T>::Uninitialized(rows, width));
  ParallelFor(rows, /*block=*/128, [&](int64_t begin, int64_t end) {
    for (int64_t slot = 0; slot < width; ++slot) {
      const Origin& origin = origins[numeric[slot]];
      WithNumbers(*origin.field, [&](const auto& matrix) {
        for (int64_t row = begin; row < end; ++row) {
          (*numbers)(row, slot) = static_cast<T>(matrix(row, origin.place));
        }
      });
    }
  });
  if (const std::optional<int64_t> at = FindInfinity(numbers->view())) {
    return Invalid("row %d, column %s: the value is infinite; make it null, or use --ignore",
                   *at / width + 1, Quote(plan[numeric[*at % width]].column.name));
  }
  std::vector<Column> columns = AssignRoles(std::move(plan), numbers->view(), texts, features);
  return Table::Create(std::move(columns), numbers->view(), numbers, std::move(texts));
}

// pandas keeps an index without a name in a last column. In its CSV files that is the first.
bool MoveIndexToFront(std::vector<DecodedField>& fields) {
  const auto index = std::ranges::find(fields, "__index_level_0__", &DecodedField::name);
  if (index == fields.end()) return false;
  index->name.clear();
  std::rotate(fields.begin(), index, index + 1);
  return true;
}

}  // namespace

absl::StatusOr<Table> TableOfFields(std::vector<DecodedField> fields, int64_t rows,
                                    const ReadOptions& options, const FeatureSpace* features) {
  CsvHeader header{.present = true, .has_row_names = MoveIndexToFront(fields)};
  std::vector<std::vector<Census>> surveys(fields.size());
  ParallelFor(std::ssize(fields), 1,
              [&](int64_t i, int64_t /*end*/) { surveys[i] = Survey(fields[i], options.missing); });
  std::vector<Origin> origins;
  std::vector<Census> census;
  for (size_t i = 0; i < fields.size(); ++i) {
    const std::string& name = fields[i].name;
    if (!IsUtf8(name)) return Invalid("the name of column %d is not UTF-8", i + 1);
    const int64_t places = std::ssize(surveys[i]);
    for (int64_t place = 0; place < places; ++place) {
      header.names.push_back(places > 1 ? absl::StrCat(name, "_", place + 1) : name);
      origins.push_back({&fields[i], place});
      census.push_back(surveys[i][place]);
    }
  }
  SOM_ASSIGN_OR_RETURN(auto plan, PlanColumns(header, census, options.roles, features));

  bool needs_double = false;
  for (size_t j = 0; j < plan.size(); ++j) {
    DecodedField& field = *origins[j].field;
    Column& column = plan[j].column;
    if (const auto* unreadable = std::get_if<UnreadableField>(&field.values)) {
      if (column.role != Role::kIgnored || !(plan[j].chosen || features)) {
        return Invalid("column %s holds %s, not numbers or text; leave it out with --ignore",
                       Quote(column.name), Quote(unreadable->content));
      }
      plan[j].chosen = true;
    } else if (!column.text && std::holds_alternative<TextColumn>(field.values)) {
      SOM_RETURN_IF_ERROR(ParseText(field));
    }
    needs_double |= !column.text && census[j].needs_double;
  }
  return needs_double ? Assemble<double>(std::move(plan), origins, rows, features)
                      : Assemble<float>(std::move(plan), origins, rows, features);
}

}  // namespace som
