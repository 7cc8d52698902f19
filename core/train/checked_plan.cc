#include "core/train/checked_plan.h"

#include "core/train/choices.h"
#include "core/train/schedule.h"

namespace som {
namespace {

absl::StatusOr<Plan> PlanFor(const Table& table, const TrainOptions& options, const Start& start) {
  if (const auto* map = std::get_if<Map>(&start)) {
    SOM_RETURN_IF_ERROR(MatchColumns(map->features, table).status());
    return MakePlan(options, start, map->features.dimension());
  }
  SOM_ASSIGN_OR_RETURN(const FeatureSpace space, FitFeatureSpace(table, NormalizeMethod::kNone));
  if (const auto* codebook = std::get_if<Codebook>(&start)) {
    const absl::Status fits = MatchColumns(space, codebook->vectors).status();
    if (!fits.ok()) return Invalid("the codebook does not fit: %s", fits.message());
  }
  return MakePlan(options, start, space.dimension());
}

}  // namespace

absl::StatusOr<Plan> CheckedPlan(const Table& table, const TrainOptions& options,
                                 const Start& start) {
  if (table.rows() == 0) return Invalid("there are no rows to train on");
  SOM_RETURN_IF_ERROR(CheckChoices(options, start, table));
  SOM_RETURN_IF_ERROR(CheckSchedule(options));
  SOM_RETURN_IF_ERROR(CheckRules(table, options.normalize_rules));
  SOM_RETURN_IF_ERROR(CheckDevice(options.device));
  SOM_ASSIGN_OR_RETURN(const Plan plan, PlanFor(table, options, start));
  if (options.algorithm == Algorithm::kBatch && plan.neighborhood.Repels()) {
    return Invalid(
        "batch training takes weighted means, and this --neighborhood %s has negative weights; "
        "use --algorithm sequential",
        NameOf(plan.neighborhood.kind));
  }
  return plan;
}

}  // namespace som
