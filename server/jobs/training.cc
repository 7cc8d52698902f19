#include "server/jobs/training.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/data/column_notes.h"
#include "core/data/roles.h"
#include "core/io/archive.h"
#include "server/convert/options.h"
#include "server/convert/summaries.h"
#include "server/jobs/trials.h"

namespace som::server {
namespace {

absl::StatusOr<Start> LoadStart(Store& store, const JobRecord& record) {
  if (record.start_blob.empty()) return Start{};
  SOM_ASSIGN_OR_RETURN(const Bytes bytes, store.folder->blobs().Open(record.start_blob));
  if (record.job.spec().has_init_map()) return LoadMap(bytes);
  SOM_ASSIGN_OR_RETURN(Table vectors, LoadTable(bytes));
  SOM_ASSIGN_OR_RETURN(const TrainOptions grid, FromApi(record.start_grid));
  return Codebook{.vectors = std::move(vectors),
                  .size = grid.size,
                  .lattice = grid.lattice,
                  .neighborhood = grid.neighborhood,
                  .normalized = record.job.spec().init_codebook().normalized()};
}

// A damaged checkpoint costs only time, since the result is the same without it.
absl::StatusOr<TrainResult> TrainFromCheckpoint(const Table& table, const TrainOptions& options,
                                                const Start& start, JobRun& run) {
  const auto train = [&] {
    return Train(table, options, start, run.TrackProgress(table.rows()), run.stop(), &run);
  };
  absl::StatusOr<TrainResult> result = train();
  if (absl::IsDataLoss(result.status()) && run.DiscardCheckpoint(result.status())) return train();
  return result;
}

}  // namespace

absl::StatusOr<Table> FitToStart(const Table& table, const RoleChoices& choices, Start& start) {
  auto* map = std::get_if<Map>(&start);
  if (map == nullptr) return table;
  SOM_ASSIGN_OR_RETURN(Table fitted,
                       WithRolesOfMap(map->features, map->labels.column, table, choices));
  const std::vector<int64_t> labels = fitted.ColumnsWith(Role::kLabel);
  map->labels.column = labels.empty() ? "" : fitted.columns()[labels[0]].name;
  return fitted;
}

absl::StatusOr<StagedRevision> RunJob(Store& store, JobRun& run) {
  const JobRecord& record = run.record();
  const v1::Job& job = record.job;
  const RoleChoices choices = FromApi(job.roles());
  SOM_ASSIGN_OR_RETURN(Table table, store.datasets.Open(job.dataset()));
  SOM_ASSIGN_OR_RETURN(table, table.WithRoles(choices));
  SOM_ASSIGN_OR_RETURN(TrainOptions options, FromApi(job.spec().options()));
  SOM_ASSIGN_OR_RETURN(Start start, LoadStart(store, record));
  SOM_ASSIGN_OR_RETURN(table, FitToStart(table, choices, start));
  std::optional<v1::Tuning> tuning;
  if (job.spec().has_tune()) {
    SOM_ASSIGN_OR_RETURN(tuning, RunTrials(table, run, options));
  }
  SOM_ASSIGN_OR_RETURN(TrainResult result, TrainFromCheckpoint(table, options, start, run));
  if (!job.spec().has_init_map()) {
    std::ranges::move(ColumnNotes(table, choices), std::back_inserter(result.notes));
  }

  v1::Map summary = SummarizeTraining(result, table, job);
  if (tuning) *summary.mutable_tuning() = *std::move(tuning);
  if (record.uploaded && job.spec().discard_rows()) summary.clear_dataset();
  if (job.spec().has_init_map()) {
    v1::TrainOptions& applied = *summary.mutable_options();
    applied.set_normalize(record.start_grid.normalize());
    *applied.mutable_normalize_rules() = record.start_grid.normalize_rules();
  }
  SOM_ASSIGN_OR_RETURN(StagedRevision revision, store.maps.Stage(result.map, std::move(summary)));
  for (const EpochRecord& epoch : result.history) *revision.history.add_epochs() = ToApi(epoch);
  revision.hits.mutable_hits()->Add(result.quality.hits.begin(), result.quality.hits.end());
  return revision;
}

}  // namespace som::server
