#include "core/train/train.h"

#include "core/analysis/autolabel.h"
#include "core/analysis/baseline.h"
#include "core/search/searcher.h"
#include "core/train/batch.h"
#include "core/train/checked_plan.h"
#include "core/train/choices.h"
#include "core/train/lvq.h"
#include "core/train/schedule.h"
#include "core/train/sequential.h"
#include "core/train/start.h"

namespace som {
namespace {

absl::StatusOr<std::unique_ptr<Rule>> RuleFor(Algorithm algorithm, const Map& map,
                                              const Table& table) {
  if (algorithm == Algorithm::kLvq) return MakeLvqRule(map, table);
  return algorithm == Algorithm::kNeuralGas ? MakeNeuralGasRule() : MakeKohonenRule(map);
}

// Finds the matches of the training rows, unless training has.
absl::Status Judge(const Table& table, Samples samples, const std::stop_token& stop,
                   TrainResult& result) {
  const Map& map = result.map;
  SOM_RETURN_IF_ERROR(Validate(map));
  if (result.matches.rows() == 0) {
    if (map.measure.metric == Metric::kCosine) {
      // On the rows as a projection sees them, not on their copies of unit length.
      samples = {};
      SOM_ASSIGN_OR_RETURN(samples, ToSamples(map.features, table));
    }
    const Searcher searcher(map.codebook, map.measure);
    SOM_ASSIGN_OR_RETURN(result.matches,
                         searcher.FindNearest(samples.rows, MatchesForQuality(map.grid), stop));
  }
  result.quality = MeasureQuality(map, result.matches, Adjacency::kWithDiagonals);
  return absl::OkStatus();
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

bool Collapsed(const Matrix& codebook) {
  const auto values = codebook.values();
  return codebook.rows() > 1 &&
         std::equal(values.begin() + codebook.cols(), values.end(), values.begin());
}

void AddNotes(const ColumnSummary& summary, TrainResult& result) {
  std::vector<std::string>& notes = result.notes;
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
  if (Collapsed(result.map.codebook) && summary.least != summary.most) {
    notes.emplace_back(
        "all units are the same, and batch training never parts such units; "
        "start from distinct ones, with a radius that does not cover the whole map");
  }
  if (const size_t missed = result.resolved.snapshots.size() - result.map.snapshots.size()) {
    notes.push_back(absl::StrFormat("snapshots after the early end, so not taken: %d", missed));
  }
}

}  // namespace

void RecordMap(const Map& map, TrainOptions& options) {
  const GridSpec& grid = map.grid.spec();
  options.size = grid.size;
  options.scale.reset();
  options.units.reset();
  options.units_per_class.reset();
  options.lattice = grid.lattice;
  options.shape = grid.shape;
  options.metric = map.measure.metric;
  options.mask = map.measure.mask;
  if (!UsesGrid(options.algorithm.value_or(Algorithm::kBatch))) return;
  options.grid_distance = grid.metric;
  options.neighborhood = map.neighborhood.kind;
  if (map.neighborhood.kind == NeighborhoodKind::kDoubleCylinder) {
    options.ring_level = map.neighborhood.ring_level;
  }
}

absl::Status CheckTraining(const Table& table, const TrainOptions& options, const Start& start) {
  return CheckedPlan(table, WithDefaults(options, start), start).status();
}

absl::StatusOr<TrainResult> Train(const Table& table, const TrainOptions& options,
                                  const Start& start, const ProgressCallback& progress,
                                  const std::stop_token& stop, Checkpoints* checkpoints) {
  TrainResult result{.resolved = WithDefaults(options, start)};
  TrainOptions& resolved = result.resolved;
  SOM_ASSIGN_OR_RETURN(const Plan plan, CheckedPlan(table, resolved, start));
  SOM_ASSIGN_OR_RETURN(Beginning beginning, Begin(table, resolved, start, plan, stop));
  const Samples& samples = beginning.samples;
  Map& map = result.map = std::move(beginning.map);
  RecordMap(map, resolved);

  const bool starts_ordered = map.ordered && resolved.init.value_or(Init::kLinear) == Init::kLinear;
  const std::vector<Phase> phases = ResolvePhases(resolved, map.grid, table.rows(), starts_ordered);
  resolved.schedule = phases;
  const Algorithm algorithm = *resolved.algorithm;
  if (algorithm == Algorithm::kLvq) {
    map.labels = std::get<Map>(start).labels;
  } else if (!phases.empty()) {
    map.ordered = UsesGrid(algorithm);
    map.radius = phases.back().radius_end;
  }

  Journal journal(phases, progress, checkpoints, result);
  if (algorithm == Algorithm::kBatch) {
    SOM_RETURN_IF_ERROR(TrainBatch(samples, beginning.summary, journal, stop, result));
  } else {
    SOM_ASSIGN_OR_RETURN(const std::unique_ptr<Rule> rule, RuleFor(algorithm, map, table));
    SOM_RETURN_IF_ERROR(
        TrainSequentially(samples, beginning.summary, *rule, journal, stop, result));
  }
  const absl::Status judged = Judge(table, std::move(beginning.samples), stop, result);
  if (absl::IsCancelled(judged)) journal.SaveCheckpoint();
  SOM_RETURN_IF_ERROR(judged);

  SOM_RETURN_IF_ERROR(RecordBaseline(result.matches, result.quality.hits, map));
  AddNotes(beginning.summary, result);
  resolved.snapshots.resize(map.snapshots.size());
  if (algorithm != Algorithm::kLvq) map.labels = Calibrate(table, result.matches, map.grid.units());
  return result;
}

}  // namespace som
