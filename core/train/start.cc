#include "core/train/start.h"

#include <algorithm>
#include <cmath>

#include "core/base/limits.h"
#include "core/math/principal_axes.h"
#include "core/train/init.h"
#include "core/train/rows.h"
#include "core/train/sizing.h"

namespace som {
namespace {

absl::StatusOr<Plan> PlanFromMap(const TrainOptions& options, const Map& map) {
  const GridSpec& grid = map.grid.spec();
  if (options.size.value_or(grid.size) != grid.size ||
      options.lattice.value_or(grid.lattice) != grid.lattice ||
      options.shape.value_or(grid.shape) != grid.shape) {
    return Invalid(
        "--init-from keeps the map's grid, a %s %s %s; leave out --size, --lattice and --shape",
        ToString(grid.size), NameOf(grid.lattice), NameOf(grid.shape));
  }
  if (options.normalize || !options.normalize_rules.empty()) {
    return Invalid("--init-from keeps the map's normalisation; leave out --normalize");
  }
  return Plan{grid, true, map.neighborhood, map.measure};
}

absl::StatusOr<Plan> PlanFromCodebook(const TrainOptions& options, const Codebook& codebook) {
  const int64_t units = codebook.vectors.rows();
  const std::optional<GridSize> size = options.size ? options.size : codebook.size;
  if (!size) return Invalid("the codebook's file has no grid; give --size for its %d units", units);
  if (static_cast<double>(size->rows) * size->cols * size->layers != units) {
    return Invalid("the codebook has %d units, which do not fill a %s grid; correct --size", units,
                   ToString(*size));
  }
  Plan plan{.grid = {.size = *size}, .sized = true};
  plan.grid.lattice = codebook.lattice.value_or(plan.grid.lattice);
  plan.neighborhood.kind = codebook.neighborhood.value_or(plan.neighborhood.kind);
  return plan;
}

// The file's prototypes in the map's order of features, normalised.
absl::StatusOr<Matrix> GivenCodebook(const Codebook& codebook, FeatureSpace space) {
  if (codebook.normalized) std::ranges::fill(space.normalizations, Normalization{});
  const absl::StatusOr<Samples> units = ToSamples(space, codebook.vectors);
  if (!units.ok()) return Invalid("the codebook does not fit: %s", units.status().message());
  return Matrix::CopyOf(units->rows);
}

// Without `variances` it is a chain of exactly so many units.
GridSize SizeFor(int64_t units, std::span<const double> variances, const GridSpec& spec) {
  if (variances.empty()) return {.rows = 1, .cols = static_cast<int32_t>(units)};
  const GridSize size = SidesFor(units, variances, spec.lattice, spec.shape);
  // The chain for one column has one row, which a hexa toroid cannot have.
  if (spec.lattice == Lattice::kHexa && spec.shape == Shape::kToroid && size.rows == 1) {
    return {.rows = 2, .cols = (size.cols + 1) / 2};
  }
  return size;
}

Matrix FreshCodebook(const Beginning& beginning, const Eigenpairs& axes, Init init, uint64_t seed) {
  const ColumnSummary& summary = beginning.summary;
  const MatrixView rows = beginning.samples.rows;
  const int64_t units = beginning.map.grid.units();
  switch (init) {
    case Init::kRandom:
      return RandomCodebook(units, summary, seed);
    case Init::kSample:
      return SampledCodebook(units, rows, RowsThatCount(beginning.samples), summary, seed);
    case Init::kMean:
      return CodebookAround(summary.mean, units, summary, seed);
    case Init::kMedian:
      return CodebookAround(ColumnMedians(rows), units, summary, seed);
    case Init::kLinear:
      break;
  }
  return LinearCodebook(beginning.map.grid, summary, axes);
}

absl::Status CheckUsable(const Samples& samples, const ColumnSummary& summary, Metric metric) {
  if (std::ranges::max(summary.count) == 0) {
    return Invalid("there is nothing to train on: every feature of every row is missing%s",
                   metric == Metric::kCosine ? " or 0, which gives --metric cosine no angle" : "");
  }
  if (!samples.weights.empty() && RowsThatCount(samples).empty()) {
    return Invalid("there is nothing to train on: every row has the --weight 0");
  }
  if (!std::isfinite(summary.total_weight + std::ranges::max(summary.weighted_magnitude))) {
    return Invalid("the --weight column is too large to add up; scale it down");
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<int64_t> WantedUnits(const TrainOptions& options, const Table& table) {
  if (options.units) return *options.units;
  if (!options.units_per_class) {
    return DefaultUnits(table.rows(), options.scale.value_or(MapScale::kNormal));
  }
  const std::vector<std::string> levels = table.AsText(table.ColumnsWith(Role::kLabel)[0]).levels;
  const int64_t classes = std::ssize(levels) - std::ranges::count(levels, "");
  const int64_t units = classes * *options.units_per_class;
  if (1 <= units && units <= kMaxUnits) return units;
  return Invalid("--units-per-class %d for %d classes gives %d units; a map has from 1 to %d",
                 *options.units_per_class, classes, units, kMaxUnits);
}

absl::StatusOr<Plan> MakePlan(const TrainOptions& options, const Start& start, int64_t features) {
  if ((options.scale || options.units || options.units_per_class) &&
      !std::holds_alternative<std::monostate>(start)) {
    return Invalid("the codebook that is given settles the number of units; do not ask for one");
  }
  Plan plan{.grid = {.size = options.size.value_or(GridSize{})}, .sized = options.size.has_value()};
  if (const auto* map = std::get_if<Map>(&start)) {
    SOM_ASSIGN_OR_RETURN(plan, PlanFromMap(options, *map));
  } else {
    if (const auto* codebook = std::get_if<Codebook>(&start)) {
      SOM_ASSIGN_OR_RETURN(plan, PlanFromCodebook(options, *codebook));
    }
    if (plan.grid.size.layers > 1) plan.grid.lattice = Lattice::kRect;
  }
  plan.grid.lattice = options.lattice.value_or(plan.grid.lattice);
  plan.grid.shape = options.shape.value_or(plan.grid.shape);
  plan.neighborhood.kind = options.neighborhood.value_or(plan.neighborhood.kind);
  plan.grid.metric = options.grid_distance.value_or(plan.grid.metric);
  plan.neighborhood.ring_level = options.ring_level.value_or(plan.neighborhood.ring_level);
  plan.measure.metric = options.metric.value_or(plan.measure.metric);
  if (!options.mask.empty()) plan.measure.mask = options.mask;

  if (options.ring_level && plan.neighborhood.kind != NeighborhoodKind::kDoubleCylinder) {
    return Invalid("only --neighborhood double-cylinder has a --ring-level");
  }
  if (const GridSize& size = plan.grid.size;
      plan.grid.shape == Shape::kCyl && size.cols == 1 && size.rows > 1) {
    return Invalid("--shape cyl joins the last column to the first, so a ring is --size 1x%d",
                   size.rows);
  }
  SOM_RETURN_IF_ERROR(Validate(plan.neighborhood));
  SOM_RETURN_IF_ERROR(Validate(plan.measure, features));
  if (plan.sized) {
    SOM_ASSIGN_OR_RETURN(const Grid grid, Grid::Create(plan.grid));
    SOM_RETURN_IF_ERROR(CheckCodebookSize(grid.units(), features));
  }
  return plan;
}

absl::StatusOr<Beginning> Begin(const Table& table, const TrainOptions& options, const Start& start,
                                const Plan& plan, const std::stop_token& stop) {
  Beginning beginning{.map = {.measure = plan.measure, .neighborhood = plan.neighborhood}};
  auto& [map, samples, summary] = beginning;
  const auto* earlier = std::get_if<Map>(&start);
  if (earlier) {
    map.features = earlier->features;
  } else {
    SOM_ASSIGN_OR_RETURN(map.features,
                         FitFeatureSpace(table, *options.normalize, options.normalize_rules));
  }
  SOM_ASSIGN_OR_RETURN(samples, ToSamples(map.features, table));
  if (map.measure.metric == Metric::kCosine) samples = ToUnitLength(samples, map.measure.mask);
  summary = SummarizeColumns(samples.rows, samples.weights);
  SOM_RETURN_IF_ERROR(CheckUsable(samples, summary, map.measure.metric));

  const int64_t features = map.features.dimension();
  const bool sides_matter = options.algorithm != Algorithm::kNeuralGas;
  Eigenpairs axes;
  if ((!plan.sized && sides_matter) || options.init == Init::kLinear) {
    const int count = std::min<int64_t>(features, plan.grid.size.layers > 1 ? 3 : 2);
    SOM_ASSIGN_OR_RETURN(axes, PrincipalAxes(samples.rows, summary, count, stop));
  }
  GridSpec spec = plan.grid;
  if (!plan.sized) {
    SOM_ASSIGN_OR_RETURN(const int64_t units, WantedUnits(options, table));
    spec.size = SizeFor(units, sides_matter ? axes.values : std::vector<double>(), spec);
  }
  SOM_ASSIGN_OR_RETURN(map.grid, Grid::Create(spec));
  SOM_RETURN_IF_ERROR(CheckCodebookSize(map.grid.units(), features));

  if (earlier) {
    map.codebook = earlier->codebook;
    map.radius = earlier->radius;
  } else if (const auto* codebook = std::get_if<Codebook>(&start)) {
    SOM_ASSIGN_OR_RETURN(map.codebook, GivenCodebook(*codebook, map.features));
  } else {
    map.codebook = FreshCodebook(beginning, axes, *options.init, options.seed);
  }
  map.ordered = earlier ? earlier->ordered : sides_matter;
  SOM_RETURN_IF_ERROR(Validate(map));
  return beginning;
}

absl::StatusOr<Map> ImportMap(const Codebook& codebook, const TrainOptions& options) {
  Map map;
  SOM_ASSIGN_OR_RETURN(map.features, FitFeatureSpace(codebook.vectors, NormalizeMethod::kNone));
  SOM_ASSIGN_OR_RETURN(const Plan plan, MakePlan(options, codebook, map.features.dimension()));
  SOM_ASSIGN_OR_RETURN(map.grid, Grid::Create(plan.grid));
  SOM_ASSIGN_OR_RETURN(map.codebook, GivenCodebook(codebook, map.features));
  map.measure = plan.measure;
  map.neighborhood = plan.neighborhood;
  map.labels = WithoutVotes(LabelsIn(codebook.vectors, codebook.vectors.ColumnsWith(Role::kLabel)));
  SOM_RETURN_IF_ERROR(Validate(map));
  return map;
}

}  // namespace som
