// Codebooks in users' formats, which list the units in several orders.

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/base/limits.h"
#include "core/data/row_labels.h"
#include "core/data/text_column_builder.h"
#include "core/io/esom.h"
#include "core/io/read_file.h"
#include "core/io/sompak.h"

namespace som {
namespace {

// The columns in front of a CSV codebook's features. Only a map with layers has the last.
constexpr std::array<std::string_view, 4> kPlaceNames = {"unit", "row", "col", "layer"};

// What a CSV codebook calls a feature that has no name.
std::string StandInName(int64_t feature) { return absl::StrCat("#", feature + 1); }

// For each unit, its place in a list that goes row by row.
std::vector<int64_t> RowByRow(const GridSize& size) {
  std::vector<int64_t> order(int64_t{size.rows} * size.cols);
  for (int64_t unit = 0; unit < std::ssize(order); ++unit) {
    order[unit] = unit % size.rows * size.cols + unit / size.rows;
  }
  return order;
}

// Rows `order` of `table`, without its first `skipped` columns, which are numeric.
absl::StatusOr<Table> Rearranged(const Table& table, std::span<const int64_t> order,
                                 int64_t skipped) {
  std::vector<Column> columns(table.columns().begin() + skipped, table.columns().end());
  bool unnamed = true;
  for (size_t j = 0; j < columns.size(); ++j) unnamed &= columns[j].name == StandInName(j);
  for (size_t j = 0; j < columns.size() && unnamed; ++j) columns[j].name.clear();

  std::vector<TextColumn> texts;
  for (const TextColumn& text : table.texts()) {
    TextColumnBuilder builder;
    for (const int64_t row : order) builder.Add(text.levels[text.codes[row]]);
    texts.push_back(std::move(builder).Finish());
  }
  const auto rearrange = [&]<typename T>(MatrixSpan<const T> numbers) {
    const auto values = std::make_shared<MatrixOf<T>>(numbers.rows(), numbers.cols() - skipped);
    for (size_t row = 0; row < order.size(); ++row) {
      std::ranges::copy(numbers.row(order[row]).subspan(skipped), values->row(row).begin());
    }
    return Table::Create(std::move(columns), values->view(), values, std::move(texts));
  };
  return std::visit(rearrange, table.numbers());
}

int64_t CountPlaceColumns(std::span<const Column> columns) {
  const auto is_place = [](const Column& column, std::string_view name) {
    return column.name == name && !column.text;
  };
  const int64_t count = std::ranges::mismatch(columns, kPlaceNames, is_place).in1 - columns.begin();
  return count >= 3 ? count : 0;
}

// Puts the rows of a CSV codebook where their row, col and layer say.
absl::Status ArrangeByPlace(int64_t place_columns, Codebook& codebook) {
  const Table& table = codebook.vectors;
  const auto misfit = [] {
    return Invalid("the columns row and col must give each place of a grid once, counting from 0");
  };
  std::array<int64_t, 3> sides = {1, 1, 1};
  std::vector<int64_t> units(table.rows());
  int64_t count = 1;
  for (int64_t axis = 0; axis + 1 < place_columns; count *= sides[axis++]) {
    for (int64_t row = 0; row < table.rows(); ++row) {
      const double place = table.NumberAt(row, axis + 1);
      if (place != std::floor(place) || place < 0 || place * count >= table.rows()) return misfit();
      sides[axis] = std::max(sides[axis], static_cast<int64_t>(place) + 1);
      units[row] += static_cast<int64_t>(place) * count;
    }
  }
  if (count != table.rows()) return misfit();
  std::vector<int64_t> order(count, -1);
  for (int64_t row = 0; row < count; ++row) {
    if (std::exchange(order[units[row]], row) != -1) return misfit();
  }
  codebook.size = {static_cast<int32_t>(sides[0]), static_cast<int32_t>(sides[1]),
                   static_cast<int32_t>(sides[2])};
  SOM_ASSIGN_OR_RETURN(codebook.vectors, Rearranged(table, order, place_columns));
  return absl::OkStatus();
}

absl::StatusOr<Codebook> ReadInUnitOrder(const Bytes& bytes, const ReadOptions& options) {
  SOM_ASSIGN_OR_RETURN(FileContent content, ReadFile(bytes, options, nullptr));
  Codebook& codebook = content.rows;
  SOM_ASSIGN_OR_RETURN(codebook.vectors, codebook.vectors.WithRoles(options.roles));
  const int64_t units = codebook.vectors.rows();
  if (units > kMaxUnits)
    return Invalid("there are %d units, and the limit is %d", units, kMaxUnits);
  const std::vector<int64_t> features = codebook.vectors.ColumnsWith(Role::kFeature);
  for (int64_t row = 0; row < units; ++row) {
    for (const int64_t column : features) {
      if (!std::isnan(codebook.vectors.NumberAt(row, column))) continue;
      return Invalid("row %d, %s is missing; a codebook needs every value", row + 1,
                     DescribeColumn(codebook.vectors.columns()[column].name, column));
    }
  }
  if (const std::optional<GridSize> size = codebook.size) {
    if (int64_t{size->rows} * size->cols != units) {
      return Invalid("the header gives a map of %d rows and %d columns, but there are %d units",
                     size->rows, size->cols, units);
    }
    SOM_ASSIGN_OR_RETURN(codebook.vectors, Rearranged(codebook.vectors, RowByRow(*size), 0));
  } else if (const int64_t places = CountPlaceColumns(codebook.vectors.columns())) {
    SOM_RETURN_IF_ERROR(ArrangeByPlace(places, codebook));
  }
  return std::move(codebook);
}

// Each unit's number and place in front of its values, unless a feature has one of those names.
absl::StatusOr<Table> WithPlaces(const Map& map, const MatrixOf<double>& values) {
  const std::vector<std::string>& features = map.features.names;
  if (std::ranges::find_first_of(features, kPlaceNames) != features.end()) {
    return Table::FromMatrix(values, features);
  }
  const int64_t places = map.grid.layers() > 1 ? 4 : 3;
  std::vector<std::string> names(kPlaceNames.begin(), kPlaceNames.begin() + places);
  for (int64_t j = 0; j < values.cols(); ++j) {
    names.push_back(features.empty() ? StandInName(j) : features[j]);
  }
  MatrixOf<double> rows(values.rows(), std::ssize(names));
  for (int32_t unit = 0; unit < values.rows(); ++unit) {
    const Cell cell = map.grid.CellOf(unit);
    const std::array place = {unit, cell.row, cell.col, cell.layer};
    std::ranges::copy(values.row(unit), std::copy_n(place.begin(), places, rows.row(unit).begin()));
  }
  return Table::FromMatrix(std::move(rows), names);
}

}  // namespace

absl::StatusOr<Codebook> ReadCodebook(const Bytes& bytes, const ReadOptions& options) {
  absl::StatusOr<Codebook> codebook = ReadInUnitOrder(bytes, options);
  if (!codebook.ok()) return InFile(options, codebook.status());
  return codebook;
}

absl::Status WriteCodebook(const Map& map, Format format, bool normalized, ByteSink sink) {
  const auto& steps = map.features.normalizations;
  const bool as_stored = normalized || std::ranges::all_of(steps, &Normalization::empty);
  if (format == Format::kNpy && as_stored) {
    SOM_ASSIGN_OR_RETURN(const Table table, Table::FromMatrix(map.codebook.view(), nullptr));
    return WriteTable(table, format, sink);
  }
  MatrixOf<double> values = as_stored ? MatrixOf<double>::CopyOf(map.codebook.view())
                                      : ToOriginalUnits(map.features, map.codebook);
  SOM_ASSIGN_OR_RETURN(Table table, format == Format::kCsv || format == Format::kParquet
                                        ? WithPlaces(map, values)
                                        : Table::FromMatrix(std::move(values), map.features.names));
  if (format != Format::kSompak && format != Format::kWts) return WriteTable(table, format, sink);
  if (map.grid.layers() > 1)
    return Invalid(".cod and .wts files cannot hold layers; use .csv or .npy");
  if (format == Format::kSompak && !map.labels.empty()) {
    SOM_ASSIGN_OR_RETURN(table, WithLabels(table, {}, map.labels.shown));
  }
  // Going row by row and going down the columns are each other's reverse on the transposed grid.
  SOM_ASSIGN_OR_RETURN(table, Rearranged(table, RowByRow({map.grid.cols(), map.grid.rows()}), 0));
  return format == Format::kWts ? WriteWts(table, map.grid, sink) : WriteSompak(table, &map, sink);
}

}  // namespace som
