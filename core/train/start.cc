#include "core/train/start.h"

#include <algorithm>
#include <cmath>

#include "core/base/limits.h"
#include "core/math/principal_axes.h"
#include "core/train/init.h"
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
  if (options.normalize) {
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

absl::Status CheckUsable(const ColumnSummary& summary) {
  if (std::ranges::max(summary.count) == 0) {
    return Invalid("there is nothing to train on: every feature of every row is missing");
  }
  if (summary.total_weight == 0) {
    return Invalid("there is nothing to train on: every row has the --weight 0");
  }
  if (!std::isfinite(summary.total_weight + std::ranges::max(summary.weighted_magnitude))) {
    return Invalid("the --weight column is too large to add up; scale it down");
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Plan> MakePlan(const TrainOptions& options, const Start& start, int64_t features) {
  if (options.init && !std::holds_alternative<std::monostate>(start)) {
    return Invalid("--init and --init-from both say how to start; give one of them");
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
  if (!options.mask.empty()) plan.measure.mask = options.mask;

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
    SOM_ASSIGN_OR_RETURN(map.features, FitFeatureSpace(table, *options.normalize));
  }
  SOM_ASSIGN_OR_RETURN(samples, ToSamples(map.features, table));
  summary = SummarizeColumns(samples.rows, samples.weights);
  SOM_RETURN_IF_ERROR(CheckUsable(summary));

  const int64_t features = map.features.dimension();
  Eigenpairs axes;
  if (!plan.sized || options.init == Init::kLinear) {
    const int count = std::min<int64_t>(features, plan.grid.size.layers > 1 ? 3 : 2);
    SOM_ASSIGN_OR_RETURN(axes, PrincipalAxes(samples.rows, summary, count, stop));
  }
  GridSpec spec = plan.grid;
  if (!plan.sized) {
    spec.size = SidesFor(DefaultUnits(table.rows(), MapScale::kNormal), axes.values, spec.lattice,
                         spec.shape);
    // The chain for one column has one row, which a hexa toroid cannot have.
    if (spec.lattice == Lattice::kHexa && spec.shape == Shape::kToroid && spec.size.rows == 1) {
      spec.size = {.rows = 2, .cols = (spec.size.cols + 1) / 2};
    }
  }
  SOM_ASSIGN_OR_RETURN(map.grid, Grid::Create(spec));
  SOM_RETURN_IF_ERROR(CheckCodebookSize(map.grid.units(), features));

  if (earlier) {
    map.codebook = earlier->codebook;
  } else if (const auto* codebook = std::get_if<Codebook>(&start)) {
    SOM_ASSIGN_OR_RETURN(map.codebook, GivenCodebook(*codebook, map.features));
  } else if (options.init == Init::kLinear) {
    map.codebook = LinearCodebook(map.grid, summary, axes);
  } else {
    map.codebook = RandomCodebook(map.grid.units(), summary, options.seed);
  }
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
  SOM_RETURN_IF_ERROR(Validate(map));
  return map;
}

}  // namespace som
