#include "server/jobs/submission.h"

#include <algorithm>
#include <utility>

#include "core/data/roles.h"
#include "core/io/archive.h"
#include "core/train/cost.h"
#include "server/convert/options.h"
#include "server/convert/revision_roles.h"
#include "server/convert/summaries.h"
#include "server/jobs/training.h"
#include "server/jobs/trials.h"
#include "server/log.h"
#include "server/store/names.h"

namespace som::server {
namespace {

constexpr size_t kDigestInName = 12;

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
    const std::string mark =
        submission.spec.discard_rows() ? uploads.dataset->blob->name() : summary.digest();
    summary.set_name(NameAfterFile(submission.file_name) + "-" + mark.substr(0, kDigestInName));
    record.job.set_dataset(summary.name());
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

// If these rows are stored already but cannot be read, the fresh copy takes their place.
absl::Status MendDataset(Store& store, const StagedDataset& fresh) {
  const std::string& name = fresh.summary.name();
  const absl::StatusOr<StoredDataset> stored = store.datasets.Get(name);
  if (!stored.ok() || stored->summary.digest() != fresh.summary.digest()) return absl::OkStatus();
  // A dataset that is open outlives its file.
  if (store.folder->blobs().Open(stored->blob).ok() && store.datasets.Open(name).ok()) {
    return absl::OkStatus();
  }
  SOM_RETURN_IF_ERROR(store.folder->RestoreBlob(stored->blob, fresh.blob->name()));
  LogInfo("an unreadable dataset was restored from an upload", {{"dataset", name}});
  return absl::OkStatus();
}

// Within a transaction, so that what the job refers to cannot be deleted meanwhile.
absl::Status Insert(Store& store, const Uploads& uploads, const std::string& request_id,
                    JobRecord& record) {
  const std::string& name = record.job.dataset();
  record.uploaded = uploads.dataset && absl::IsNotFound(store.datasets.Get(name).status());
  if (record.uploaded) SOM_RETURN_IF_ERROR(store.datasets.Insert(*uploads.dataset, ""));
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

// Training that goes on from a map keeps its id and weight columns. They are settled now, since the
// map may be gone when the job runs.
absl::StatusOr<v1::RoleChoices> WithRolesOfStart(Store& store, const v1::JobSpec& spec,
                                                 const Table& table, v1::RoleChoices roles) {
  if (!spec.has_init_map()) return roles;
  SOM_ASSIGN_OR_RETURN(const v1::Map start, store.maps.Get(spec.init_map()));
  const RoleChoices chosen = FromApi(roles);
  std::vector<Column> columns = table.columns();
  for (const Role role : {Role::kId, Role::kWeight}) {
    if (!InheritRole(role, ColumnWith(role, start), chosen, columns)) continue;
    *(role == Role::kId ? roles.mutable_id() : roles.mutable_weight()) =
        std::ranges::find(columns, role, &Column::role)->name;
  }
  return roles;
}

}  // namespace

absl::StatusOr<JobRecord> PlanJob(Store& store, const Submission& submission, int threads) {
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
  SOM_ASSIGN_OR_RETURN(const TrainingCost cost,
                       spec.has_tune() ? EstimateTrials(table, options, spec, threads)
                                       : EstimateTraining(table, options, start, threads));
  record.job.mutable_cost()->set_memory_bytes(cost.memory_bytes);
  record.job.mutable_cost()->set_work(cost.work);
  record.job.mutable_cost()->set_parallel(cost.parallel);

  record.job.set_state(v1::JOB_STATE_QUEUED);
  record.job.set_dataset(submission.dataset);
  SOM_ASSIGN_OR_RETURN(*record.job.mutable_roles(),
                       WithRolesOfStart(store, spec, table, submission.roles));
  *record.job.mutable_create_time() = Now();
  return record;
}

absl::StatusOr<int64_t> RecordJob(Store& store, const Submission& submission, JobRecord record) {
  SOM_ASSIGN_OR_RETURN(const Uploads uploads, StageUploads(store, submission, record));
  if (uploads.dataset) SOM_RETURN_IF_ERROR(MendDataset(store, *uploads.dataset));
  std::optional<int64_t> earlier;
  SOM_RETURN_IF_ERROR(store.folder->catalog().Transact([&]() -> absl::Status {
    SOM_ASSIGN_OR_RETURN(earlier, store.jobs.MadeBy(submission.request_id));
    return earlier ? absl::OkStatus() : Insert(store, uploads, submission.request_id, record);
  }));
  if (earlier) return *earlier;
  if (uploads.codebook) uploads.codebook->Keep();
  if (record.uploaded) store.datasets.Adopt(*uploads.dataset->blob);
  return record.job.id();
}

}  // namespace som::server
