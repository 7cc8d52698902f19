#include "core/plot/cloud.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "core/analysis/shown_values.h"
#include "core/math/principal_axes.h"
#include "core/math/sample.h"
#include "core/plot/planes.h"

namespace som::plot {
namespace {

constexpr int kMostComponents = 8;

// A feature, or a principal component, from 0.
struct Direction {
  bool principal = false;
  int64_t index = 0;
};

absl::StatusOr<Direction> FindDirection(const Map& map, const std::string& name) {
  const absl::StatusOr<int64_t> feature = FindFeature(map, name);
  if (feature.ok()) return Direction{false, *feature};
  const std::string folded = absl::AsciiStrToLower(name);
  if (folded.size() != 3 || !folded.starts_with("pc") || !absl::ascii_isdigit(folded[2])) {
    return feature.status();
  }
  const int64_t most = std::min<int64_t>(kMostComponents, map.codebook.cols());
  if (folded[2] < '1' || folded[2] - '0' > most) {
    return Invalid("there is no %s; the principal components are pc1 to pc%d", name, most);
  }
  return Direction{true, folded[2] - '1'};
}

struct Drawn {
  std::vector<int64_t> rows;  // Of the table.
  Matrix values;              // Normalised, without gaps.
};

// A direction's length means nothing, and in an imported codebook may be anything.
Matrix DirectionsOfUnits(const Map& map) {
  Matrix directions = Matrix::CopyOf(ToUnitLength({.rows = map.codebook}, map.measure.mask).rows);
  for (int64_t unit = 0; unit < directions.rows(); ++unit) {
    if (std::isnan(directions(unit, 0))) std::ranges::fill(directions.row(unit), 0);
  }
  return directions;
}

absl::StatusOr<Drawn> DrawnRows(const Subject& subject, MatrixView prototypes) {
  const Table& table = *subject.context.rows;
  SOM_ASSIGN_OR_RETURN(const Samples samples, BesidePrototypes(subject.map, table));
  Drawn drawn;
  const int64_t count = std::min(kMostPoints, table.rows());
  for (int64_t i = 0; i < count; ++i) {
    const int64_t row = SpreadRow(i, count, table.rows());
    if (subject.matches(row, 0).unit != kNoUnit) drawn.rows.push_back(row);
  }
  drawn.values = Matrix(drawn.rows.size(), samples.rows.cols());
  for (int64_t i = 0; i < drawn.values.rows(); ++i) {
    const int64_t row = drawn.rows[i];
    std::ranges::transform(
        samples.rows.row(row), prototypes.row(subject.matches(row, 0).unit), &drawn.values(i, 0),
        [](float value, float winner) { return std::isnan(value) ? winner : value; });
  }
  return drawn;
}

struct Components {
  static absl::StatusOr<Components> Of(MatrixView rows, int count) {
    Components found;
    const ColumnSummary summary = SummarizeColumns(rows);
    SOM_ASSIGN_OR_RETURN(found.pairs, PrincipalAxes(rows, summary, count));
    found.mean = summary.mean;
    found.variances.resize(count);
    for (int64_t i = 0; i < rows.rows(); ++i) {
      for (int64_t j = 0; j < rows.cols(); ++j)
        found.total += std::pow(rows(i, j) - found.mean[j], 2);
      for (int k = 0; k < count; ++k)
        found.variances[k] += std::pow(found.Score(rows.row(i), k), 2);
    }
    return found;
  }

  double Score(std::span<const float> row, int64_t component) const {
    double score = 0;
    for (size_t j = 0; j < row.size(); ++j)
      score += (row[j] - mean[j]) * pairs.vectors(component, j);
    return score;
  }
  std::string Name(int64_t component) const {
    return absl::StrFormat("PC %d (%.0f%%)", component + 1,
                           total > 0 ? 100 * variances[component] / total : 0);
  }

  Eigenpairs pairs;
  std::vector<double> mean;
  std::vector<double> variances;  // Sums of squares, as is the total.
  double total = 0;
};

void ColorPoints(const Subject& subject, const std::vector<int64_t>& rows, Cloud& cloud) {
  const Context& context = subject.context;
  cloud.colors.assign(rows.size(),
                      subject.palette == Palette::kGrey ? kUnclassified : Color{0x56a4d9});
  if (!context.class_column) return;
  const TextColumn classes = context.rows->AsText(*context.class_column);
  const std::string& name = context.rows->columns()[*context.class_column].name;
  std::vector<int64_t> counts(classes.levels.size());
  for (const int32_t code : classes.codes) counts[code] += classes.levels[code].empty() ? 0 : 1;
  const Coloring coloring = subject.votes_are_hits && subject.labels.column == name
                                ? subject.classes
                                : Coloring(name, classes.levels, counts, subject.palette);
  if (coloring.empty()) return;
  cloud.key = coloring.key();
  for (size_t i = 0; i < rows.size(); ++i) {
    cloud.colors[i] = coloring.Of(classes.levels[classes.codes[rows[i]]]);
  }
}

}  // namespace

absl::StatusOr<Cloud> Cloud::Of(const Subject& subject, const std::vector<std::string>& columns,
                                bool with_rows) {
  const Map& map = subject.map;
  if (columns.size() > 3)
    return Invalid("a mesh has three columns at most, not %d", columns.size());
  std::vector<Direction> directions;
  for (const std::string& name : columns) {
    SOM_ASSIGN_OR_RETURN(directions.emplace_back(), FindDirection(map, name));
  }
  for (int64_t i = 0; columns.empty() && i < std::min<int64_t>(2, map.codebook.cols()); ++i) {
    directions.push_back({map.codebook.cols() > 2, i});
  }
  const Matrix scaled = HoldsDirections(map) ? DirectionsOfUnits(map) : Matrix();
  const Matrix& prototypes = HoldsDirections(map) ? scaled : map.codebook;
  Drawn drawn;
  if (with_rows) {
    SOM_ASSIGN_OR_RETURN(drawn, DrawnRows(subject, prototypes));
  }
  int count = 0;
  for (const Direction& each : directions)
    count = std::max<int>(count, each.principal ? each.index + 1 : 0);
  Components components;
  if (count > 0) {
    SOM_ASSIGN_OR_RETURN(components,
                         Components::Of(drawn.rows.size() > 2 ? drawn.values : prototypes, count));
  }

  Cloud cloud;
  const auto place = [&](std::span<const float> row, int32_t unit) {
    Coordinates at = {0, 1.0 * unit, 0};
    for (size_t i = 0; i < directions.size(); ++i) {
      const Direction& each = directions[i];
      at[i] = each.principal ? components.Score(row, each.index) : row[each.index];
    }
    for (size_t i = 0; i < cloud.axes.size(); ++i) cloud.axes[i].scale.Include(at[i]);
    return at;
  };
  for (const Direction& each : directions) {
    cloud.axes.push_back(each.principal ? Axis{components.Name(each.index)}
                                        : Axis{ValueName(map, each.index),
                                               {.normalization = ShownThrough(map, each.index)}});
  }
  if (directions.size() == 1) cloud.axes.push_back({"unit", {.whole = true}});
  for (int32_t unit = 0; unit < subject.units(); ++unit) {
    cloud.prototypes.push_back(place(prototypes.row(unit), unit));
  }
  for (int64_t i = 0; i < drawn.values.rows(); ++i) {
    cloud.points.push_back(place(drawn.values.row(i), subject.matches(drawn.rows[i], 0).unit));
  }
  for (Axis& axis : cloud.axes) axis.scale = axis.scale.Padded(0.04);
  if (with_rows) ColorPoints(subject, drawn.rows, cloud);
  return cloud;
}

}  // namespace som::plot
