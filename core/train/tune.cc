#include "core/train/tune.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "core/analysis/projector.h"
#include "core/base/limits.h"
#include "core/train/choices.h"
#include "core/train/holdout.h"
#include "core/train/schedule.h"
#include "core/train/start.h"
#include "core/train/train.h"

namespace som {
namespace {

bool HasSize(const TrainOptions& options) {
  return options.size || options.scale || options.units || options.units_per_class;
}

bool IgnoresSeed(const TrainOptions& options) {
  const TrainOptions full = WithDefaults(options, {});
  return full.init == Init::kLinear &&
         (full.algorithm == Algorithm::kBatch || full.order == Order::kFile);
}

std::vector<double> RadiiToTry(const TrainOptions& options, const TuneOptions& tune) {
  if (!tune.radii.empty()) return tune.radii;
  return options.preset == Preset::kZeroRadius ? std::vector{0.0} : std::vector{0.5, 1.0, 2.0};
}

int32_t SeedsToTry(const TrainOptions& options, const TuneOptions& tune) {
  return tune.seeds.value_or(options.init && IgnoresSeed(options) ? 1 : 2);
}

int64_t RowsToHoldOut(const Table& table, const TuneOptions& tune) {
  return std::llround(tune.holdout * table.rows());
}

absl::Status CheckRanges(const Table& table, const TrainOptions& options, const TuneOptions& tune) {
  if (!(0 < tune.holdout && tune.holdout < 1)) {
    return Invalid("--holdout is a share between 0 and 1, not %g", tune.holdout);
  }
  if (const int64_t held = RowsToHoldOut(table, tune); held == 0 || held == table.rows()) {
    return Invalid("--holdout %g of %d rows leaves none to %s", tune.holdout, table.rows(),
                   held == 0 ? "judge on" : "train on");
  }
  if (!(0 <= tune.max_topographic_error && tune.max_topographic_error <= 1)) {
    return Invalid("--max-topographic-error is from 0 to 1, not %g", tune.max_topographic_error);
  }
  for (const double radius : tune.radii) {
    if (!(0 <= radius && radius <= kMaxUnits)) {
      return Invalid("--radii are from 0 to %d, not %g", kMaxUnits, radius);
    }
    if (radius != 0 && options.preset == Preset::kZeroRadius) {
      return Invalid("--preset zero-radius ends at radius 0; leave out it or --radii");
    }
  }
  const int32_t seeds = SeedsToTry(options, tune);
  if (seeds < 1) return Invalid("--seeds must be at least 1, not %d", seeds);
  const double trials = static_cast<double>(seeds) * RadiiToTry(options, tune).size() *
                        (tune.sizes.empty() ? SizesToTry(options, {}).size() : tune.sizes.size());
  if (trials <= kMaxTrials) return absl::OkStatus();
  return Invalid("%.0f trials are past the limit of %d; try fewer --sizes, --radii or --seeds",
                 trials, kMaxTrials);
}

// The grid that training on the whole table would have.
absl::StatusOr<Grid> GridFor(const Table& table, const TrainOptions& options,
                             const std::stop_token& stop) {
  const TrainOptions full = WithDefaults(options, {});
  SOM_ASSIGN_OR_RETURN(const FeatureSpace space, FitFeatureSpace(table, NormalizeMethod::kNone));
  SOM_ASSIGN_OR_RETURN(const Plan plan, MakePlan(full, {}, space.dimension()));
  if (plan.sized) return Grid::Create(plan.grid);
  SOM_ASSIGN_OR_RETURN(const Beginning beginning, Begin(table, full, {}, plan, stop));
  return beginning.map.grid;
}

// The options with the trial's settings. Their schedule ends at its radius, and is never below it.
TrainOptions OptionsFor(const Trial& trial, TrainOptions options, int64_t rows, const Grid& grid) {
  options.size = trial.size;
  options.scale.reset();
  options.units.reset();
  options.units_per_class.reset();
  options.seed = trial.seed;
  options.init = trial.init;
  std::vector<Phase> phases =
      ResolvePhases(WithDefaults(options, {}), grid, rows, trial.init == Init::kLinear);
  for (Phase& phase : phases) {
    phase.radius_start = std::max(phase.radius_start, trial.radius);
    phase.radius_end = std::max(phase.radius_end, trial.radius);
  }
  if (!phases.empty()) phases.back().radius_end = trial.radius;
  options.schedule = std::move(phases);
  return options;
}

struct PlannedTrial {
  Trial trial;  // Without its errors.
  TrainOptions options;
};

absl::StatusOr<std::vector<PlannedTrial>> PlanTrials(const Table& table,
                                                     const TrainOptions& options,
                                                     const TuneOptions& tune,
                                                     const std::stop_token& stop) {
  const Init first_init = WithDefaults(options, {}).init.value_or(Init::kLinear);
  const Init further_init = IgnoresSeed(options) ? Init::kRandom : first_init;
  std::vector<PlannedTrial> plan;
  for (const TrainOptions& sized : SizesToTry(options, tune.sizes)) {
    SOM_ASSIGN_OR_RETURN(const Grid grid, GridFor(table, sized, stop));
    for (const double radius : RadiiToTry(options, tune)) {
      for (int32_t i = 0; i < SeedsToTry(options, tune); ++i) {
        const Trial trial{.size = grid.spec().size,
                          .radius = radius,
                          .seed = options.seed + i,
                          .init = i == 0 ? first_init : further_init};
        if (std::ranges::count(plan, trial, &PlannedTrial::trial) > 0) continue;
        plan.push_back({trial, OptionsFor(trial, options, table.rows(), grid)});
      }
    }
  }
  return plan;
}

absl::StatusOr<Trial> RunTrial(PlannedTrial planned, const Holdout& rows,
                               const std::stop_token& stop) {
  planned.options.snapshots.clear();
  SOM_ASSIGN_OR_RETURN(TrainResult result, Train(rows.kept, planned.options, {}, {}, stop));
  SOM_ASSIGN_OR_RETURN(const Quality quality, Projector(std::move(result.map))
                                                  .Judge(rows.held_out, Adjacency::kWithDiagonals,
                                                         planned.options.device, stop));
  planned.trial.quantization_error = quality.quantization_error;
  planned.trial.topographic_error = quality.topographic_error;
  planned.trial.training_quantization_error = result.quality.quantization_error;
  return planned.trial;
}

}  // namespace

std::vector<TrainOptions> SizesToTry(const TrainOptions& options, std::vector<TrialSize> sizes) {
  if (HasSize(options)) return {options};
  if (sizes.empty()) sizes = {MapScale::kSmall, MapScale::kNormal, MapScale::kBig};
  std::vector<TrainOptions> sized;
  for (const TrialSize& size : sizes) {
    TrainOptions& next = sized.emplace_back(options);
    if (const auto* grid = std::get_if<GridSize>(&size)) next.size = *grid;
    if (const auto* scale = std::get_if<MapScale>(&size)) next.scale = *scale;
    if (const auto* units = std::get_if<int64_t>(&size)) next.units = *units;
  }
  return sized;
}

int32_t ChooseTrial(const std::vector<Trial>& trials, double max_topographic_error) {
  const auto rank = [&](const Trial& trial) {
    return std::tuple(std::max(trial.topographic_error, max_topographic_error),
                      trial.quantization_error, trial.topographic_error);
  };
  return std::ranges::min_element(trials, {}, rank) - trials.begin();
}

bool IsOnFront(const Trial& trial, const std::vector<Trial>& trials) {
  return std::ranges::none_of(trials, [&](const Trial& other) {
    const double quantization = trial.quantization_error - other.quantization_error;
    const double topographic = trial.topographic_error - other.topographic_error;
    return quantization >= 0 && topographic >= 0 && quantization + topographic > 0;
  });
}

absl::Status CheckTuning(const Table& table, const TrainOptions& options, const TuneOptions& tune) {
  if (const Algorithm algorithm = options.algorithm.value_or(Algorithm::kBatch);
      !UsesGrid(algorithm)) {
    return Invalid("--algorithm %s has no radius on a grid to tune; use batch or sequential",
                   NameOf(algorithm));
  }
  if (HasSize(options) && !tune.sizes.empty()) {
    return Invalid("--sizes takes the place of --size, --units and --units-per-class");
  }
  if (options.init && IgnoresSeed(options) && SeedsToTry(options, tune) > 1) {
    return Invalid("every seed gives the same map from --init linear; leave out it or --seeds");
  }
  SOM_RETURN_IF_ERROR(CheckRanges(table, options, tune));
  for (const TrainOptions& sized : SizesToTry(options, tune.sizes)) {
    SOM_RETURN_IF_ERROR(CheckTraining(table, sized, {}));
  }
  return absl::OkStatus();
}

absl::StatusOr<Tuning> Tune(const Table& table, const TrainOptions& options,
                            const TuneOptions& tune, std::vector<Trial> ended,
                            const TrialCallback& report, const std::stop_token& stop) {
  SOM_RETURN_IF_ERROR(CheckTuning(table, options, tune));
  SOM_ASSIGN_OR_RETURN(const auto plan, PlanTrials(table, options, tune, stop));
  if (ended.size() > plan.size()) return Invalid("the trials that have ended are another search's");
  Tuning tuning{.trials = std::move(ended), .held_out_rows = RowsToHoldOut(table, tune)};
  SOM_ASSIGN_OR_RETURN(const Holdout rows, HoldOut(table, tuning.held_out_rows, options.seed));
  while (true) {
    if (report) SOM_RETURN_IF_ERROR(report(tuning.trials, std::ssize(plan)));
    if (tuning.trials.size() == plan.size()) break;
    SOM_ASSIGN_OR_RETURN(const Trial trial, RunTrial(plan[tuning.trials.size()], rows, stop));
    tuning.trials.push_back(trial);
  }
  tuning.chosen = ChooseTrial(tuning.trials, tune.max_topographic_error);
  tuning.options = plan[tuning.chosen].options;
  return tuning;
}

}  // namespace som
