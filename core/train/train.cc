#include "core/train/train.h"

#include "core/train/batch.h"
#include "core/train/schedule.h"
#include "core/train/start.h"

namespace som {
namespace {

absl::StatusOr<Plan> CheckedPlan(const Table& table, const TrainOptions& options,
                                 const Start& start) {
  if (table.rows() == 0) return Invalid("there are no rows to train on");
  SOM_RETURN_IF_ERROR(Validate(options.schedule));
  SOM_RETURN_IF_ERROR(CheckDevice(options.device));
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

// One note for all the features that `applies` picks, which names the first few.
void NoteColumns(const FeatureSpace& space, std::string_view finding,
                 absl::FunctionRef<bool(int64_t)> applies, std::vector<std::string>& notes) {
  constexpr int64_t kMostNamed = 5;
  std::string list;
  int64_t count = 0;
  for (int64_t j = 0; j < space.dimension(); ++j) {
    if (!applies(j) || ++count > kMostNamed) continue;
    list += (count == 1 ? "" : ", ") + DescribeColumn(space.names.empty() ? "" : space.names[j], j);
  }
  if (count > kMostNamed) absl::StrAppendFormat(&list, " and %d more", count - kMostNamed);
  if (count > 0) notes.push_back(absl::StrFormat("%s: %s", finding, list));
}

std::vector<std::string> Notes(const TrainResult& result, const ColumnSummary& summary) {
  std::vector<std::string> notes;
  const FeatureSpace& space = result.map.features;
  NoteColumns(
      space, "constant, so without effect on the map",
      [&](int64_t j) { return summary.count[j] > 0 && summary.least[j] == summary.most[j]; },
      notes);
  NoteColumns(
      space, "missing in every row, so not trained",
      [&](int64_t j) { return summary.count[j] == 0; }, notes);
  if (result.quality.empty_rows > 0) {
    notes.push_back(absl::StrFormat("rows without any value, so without a unit: %d",
                                    result.quality.empty_rows));
  }
  return notes;
}

}  // namespace

absl::Status CheckTraining(const Table& table, const TrainOptions& options, const Start& start) {
  return CheckedPlan(table, options, start).status();
}

absl::StatusOr<TrainResult> Train(const Table& table, const TrainOptions& options,
                                  const Start& start, const ProgressCallback& progress,
                                  const std::stop_token& stop) {
  SOM_ASSIGN_OR_RETURN(const Plan plan, CheckedPlan(table, options, start));
  TrainResult result{.resolved = options};
  TrainOptions& resolved = result.resolved;
  if (std::holds_alternative<std::monostate>(start)) {
    resolved.init = options.init.value_or(Init::kLinear);
  }
  if (!std::holds_alternative<Map>(start)) {
    resolved.normalize = options.normalize.value_or(NormalizeMethod::kVar);
  }

  SOM_ASSIGN_OR_RETURN(Beginning beginning, Begin(table, resolved, start, plan, stop));
  const Map& map = result.map = std::move(beginning.map);
  const std::vector<Phase> phases =
      ResolvePhases(options.schedule, map.grid, table.rows(), resolved.init != Init::kRandom);
  resolved.size = map.grid.spec().size;
  resolved.lattice = map.grid.spec().lattice;
  resolved.shape = map.grid.spec().shape;
  resolved.neighborhood = map.neighborhood.kind;
  resolved.mask = map.measure.mask;
  resolved.schedule = phases;

  SOM_RETURN_IF_ERROR(
      TrainBatch(beginning.samples, beginning.summary, phases, progress, stop, result));
  SOM_RETURN_IF_ERROR(Validate(map));
  result.notes = Notes(result, beginning.summary);
  return result;
}

}  // namespace som
