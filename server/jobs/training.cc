#include "server/jobs/training.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "core/data/roles.h"
#include "core/io/archive.h"
#include "server/convert/options.h"
#include "server/convert/summaries.h"
#include "server/store/names.h"

namespace som::server {
namespace {

constexpr size_t kDigestInName = 12;
constexpr size_t kLongestError = 2000;

// Also pins `init_map` to the revision that it now means, and records that one's options.
absl::StatusOr<Start> ChooseStart(Store& store, const Submission& submission, JobRecord& record) {
  v1::JobSpec& spec = *record.job.mutable_spec();
  if (submission.codebook) return *submission.codebook;
  if (!spec.has_init_map()) return Start{};
  SOM_ASSIGN_OR_RETURN(const Revision revision, store.maps.Find(spec.init_map()));
  spec.set_init_map(ReferenceTo(revision));
  SOM_ASSIGN_OR_RETURN(const auto projector, store.maps.Open(spec.init_map()));
  SOM_ASSIGN_OR_RETURN(const v1::Map summary, store.maps.Get(spec.init_map()));
  record.start_grid = summary.options();
  return projector->map();
}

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

// The rows with the roles that training from `start` gives them. A starting map learns which column
// now has its classes.
absl::StatusOr<Table> FitToStart(const Table& table, const RoleChoices& choices, Start& start) {
  auto* map = std::get_if<Map>(&start);
  if (map == nullptr) return table;
  SOM_ASSIGN_OR_RETURN(Table fitted,
                       WithRolesOfMap(map->features, map->labels.column, table, choices));
  const std::vector<int64_t> labels = fitted.ColumnsWith(Role::kLabel);
  map->labels.column = labels.empty() ? "" : fitted.columns()[labels[0]].name;
  return fitted;
}

// Says which columns were left out unasked, as they seem to number the rows.
absl::Status NoteRowNumbers(const Table& table, const RoleChoices& choices, TrainResult& result) {
  SOM_ASSIGN_OR_RETURN(const auto chosen, ChosenRoles(table.columns(), choices));
  std::vector<Column> left_out;
  for (int64_t i = 0; i < std::ssize(chosen); ++i) {
    const Column& column = table.columns()[i];
    if (chosen[i] || (column.role != Role::kId && column.role != Role::kIgnored)) continue;
    if (LooksLikeRowNumber(table, i)) left_out.push_back(column);
  }
  if (!left_out.empty()) {
    result.notes.push_back("seems to number the rows, so not a feature without --feature: " +
                           ListNames(left_out));
  }
  return absl::OkStatus();
}

// The files that a job brings with it.
struct Uploads {
  std::optional<StagedDataset> dataset;
  std::unique_ptr<NewBlob> codebook;
};

absl::StatusOr<Uploads> StageUploads(Store& store, const Submission& submission,
                                     JobRecord& record) {
  Uploads uploads;
  if (submission.dataset.empty()) {
    SOM_ASSIGN_OR_RETURN(uploads.dataset, store.datasets.Stage(submission.table));
    v1::Dataset& summary = uploads.dataset->summary;
    summary.set_name(NameAfterFile(submission.file_name) + "-" +
                     summary.digest().substr(0, kDigestInName));
    record.job.set_dataset(summary.name());
    record.uploaded = true;
  }
  if (const std::optional<Codebook>& codebook = submission.codebook) {
    SOM_ASSIGN_OR_RETURN(uploads.codebook, store.folder->blobs().Write([&](ByteSink sink) {
      return SaveTable(codebook->vectors, sink);
    }));
    record.start_blob = uploads.codebook->name();
    record.start_grid = ToApi(TrainOptions{.size = codebook->size,
                                           .lattice = codebook->lattice,
                                           .neighborhood = codebook->neighborhood});
  }
  return uploads;
}

// Within a transaction, so that what the job refers to cannot be deleted meanwhile.
absl::Status Insert(Store& store, const Uploads& uploads, const std::string& request_id,
                    JobRecord& record) {
  const std::string& name = record.job.dataset();
  if (uploads.dataset && absl::IsNotFound(store.datasets.Get(name).status())) {
    SOM_RETURN_IF_ERROR(store.datasets.Insert(*uploads.dataset, ""));
  }
  SOM_ASSIGN_OR_RETURN(const StoredDataset dataset, store.datasets.Get(name));
  if (uploads.dataset && dataset.summary.digest() != uploads.dataset->summary.digest()) {
    return store.datasets.CheckNew(name, "");
  }
  record.dataset_blob = dataset.blob;
  if (record.job.spec().has_init_map()) {
    SOM_ASSIGN_OR_RETURN(const Revision start, store.maps.Find(record.job.spec().init_map()));
    record.start_blob = start.blob;
  }
  return store.jobs.Insert(record, request_id);
}

}  // namespace

absl::StatusOr<int64_t> RecordJob(Store& store, const Submission& submission) {
  JobRecord record;
  v1::JobSpec& spec = *record.job.mutable_spec() = submission.spec;
  if (spec.map().empty()) {
    spec.set_map(submission.dataset.empty() ? NameAfterFile(submission.file_name)
                                            : submission.dataset);
  }
  SOM_RETURN_IF_ERROR(CheckName("map", spec.map()));
  SOM_ASSIGN_OR_RETURN(const TrainOptions options, FromApi(spec.options()));
  SOM_ASSIGN_OR_RETURN(Start start, ChooseStart(store, submission, record));
  SOM_ASSIGN_OR_RETURN(const Table table,
                       FitToStart(submission.table, FromApi(submission.roles), start));
  SOM_RETURN_IF_ERROR(CheckTraining(table, options, start));

  record.job.set_state(v1::JOB_STATE_QUEUED);
  record.job.set_dataset(submission.dataset);
  *record.job.mutable_roles() = submission.roles;
  *record.job.mutable_create_time() = Now();
  SOM_ASSIGN_OR_RETURN(const Uploads uploads, StageUploads(store, submission, record));
  std::optional<int64_t> earlier;
  SOM_RETURN_IF_ERROR(store.folder->catalog().Transact([&]() -> absl::Status {
    SOM_ASSIGN_OR_RETURN(earlier, store.jobs.MadeBy(submission.request_id));
    return earlier ? absl::OkStatus() : Insert(store, uploads, submission.request_id, record);
  }));
  if (earlier) return *earlier;
  if (uploads.codebook) uploads.codebook->Keep();
  if (uploads.dataset && uploads.dataset->blob->name() == record.dataset_blob) {
    uploads.dataset->blob->Keep();
  }
  return record.job.id();
}

absl::StatusOr<StagedRevision> RunJob(Store& store, const JobRecord& record,
                                      const ProgressCallback& progress,
                                      const std::stop_token& stop) {
  const v1::Job& job = record.job;
  const RoleChoices choices = FromApi(job.roles());
  SOM_ASSIGN_OR_RETURN(Table table, store.datasets.Open(job.dataset()));
  SOM_ASSIGN_OR_RETURN(table, table.WithRoles(choices));
  SOM_ASSIGN_OR_RETURN(const TrainOptions options, FromApi(job.spec().options()));
  SOM_ASSIGN_OR_RETURN(Start start, LoadStart(store, record));
  SOM_ASSIGN_OR_RETURN(table, FitToStart(table, choices, start));
  SOM_ASSIGN_OR_RETURN(TrainResult result, Train(table, options, start, progress, stop));
  if (!job.spec().has_init_map()) SOM_RETURN_IF_ERROR(NoteRowNumbers(table, choices, result));

  v1::Map summary = SummarizeTraining(result, table, job);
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

absl::Status RecordSuccess(Store& store, JobRecord record, StagedRevision& revision) {
  const std::string start_blob = std::exchange(record.start_blob, "");
  record.job.set_state(v1::JOB_STATE_SUCCEEDED);
  *record.job.mutable_end_time() = Now();
  SOM_RETURN_IF_ERROR(store.folder->catalog().Transact([&]() -> absl::Status {
    SOM_RETURN_IF_ERROR(store.maps.Insert(revision, ""));
    *record.job.mutable_result() = revision.summary;
    return store.jobs.Update(record);
  }));
  revision.blob->Keep();
  store.folder->Release(start_blob);
  return absl::OkStatus();
}

absl::Status RecordStop(Store& store, JobRecord record, const absl::Status& cause) {
  *record.job.mutable_end_time() = Now();
  if (absl::IsCancelled(cause)) {
    record.job.set_state(v1::JOB_STATE_CANCELLED);
    return store.jobs.Update(record);
  }
  record.job.set_state(v1::JOB_STATE_FAILED);
  record.job.mutable_error()->set_code(cause.raw_code());
  record.job.mutable_error()->set_message(Shorten(absl::StrCat(cause.message()), kLongestError));
  SOM_RETURN_IF_ERROR(store.folder->catalog().Transact([&]() -> absl::Status {
    SOM_RETURN_IF_ERROR(store.jobs.Update(record));
    return record.uploaded ? store.jobs.DropUpload(record) : absl::OkStatus();
  }));
  if (record.uploaded) store.datasets.Release(record.dataset_blob);
  return absl::OkStatus();
}

absl::Status RecordResumption(Store& store, JobRecord record) {
  v1::Job& job = record.job;
  job.set_state(v1::JOB_STATE_QUEUED);
  job.clear_progress();
  job.clear_start_time();
  job.clear_end_time();
  job.clear_error();
  return store.folder->catalog().Transact([&]() -> absl::Status {
    const absl::StatusOr<StoredDataset> dataset = store.datasets.Get(job.dataset());
    if (dataset.ok() && dataset->blob == record.dataset_blob) return store.jobs.Update(record);
    if (!dataset.ok() && !absl::IsNotFound(dataset.status())) return dataset.status();
    return absl::FailedPreconditionError(
        absl::StrFormat("job %d cannot go on, as its dataset \"%s\" has been removed; train anew",
                        job.id(), job.dataset()));
  });
}

}  // namespace som::server
