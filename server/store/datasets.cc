#include "server/store/datasets.h"

#include "core/base/parallel.h"
#include "core/io/archive.h"
#include "server/convert/summaries.h"
#include "server/guard.h"
#include "server/store/names.h"
#include "server/store/page.h"

#define XXH_INLINE_ALL
#include "xxhash.h"

namespace som::server {
namespace {

// Saves the table, and sets `digest` to a 64-bit hash of what `sink` got, in hexadecimal.
absl::Status SaveAndDigest(const Table& table, ByteSink sink, std::string& digest) {
  XXH3_state_t state{};
  XXH3_64bits_reset(&state);
  SOM_RETURN_IF_ERROR(SaveTable(table, [&](std::string_view bytes) {
    absl::Status written;
    ParallelFor(2, 1, [&](int64_t task, int64_t /*end*/) {
      if (task == 0) written = sink(bytes);
      if (task == 1) XXH3_64bits_update(&state, bytes.data(), bytes.size());
    });
    return written;
  }));
  digest = absl::StrFormat("%016x", XXH3_64bits_digest(&state));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::Dataset> Datasets::Add(const std::string& name, const Table& table,
                                          const std::string& request_id) {
  SOM_ASSIGN_OR_RETURN(StagedDataset staged, Stage(table));
  staged.summary.set_name(name);
  std::optional<v1::Dataset> earlier;
  SOM_RETURN_IF_ERROR(folder_.catalog().Transact([&]() -> absl::Status {
    SOM_ASSIGN_OR_RETURN(earlier, MadeBy(request_id));
    if (earlier) return absl::OkStatus();
    SOM_RETURN_IF_ERROR(CheckNew(name, request_id));
    return Insert(staged, request_id);
  }));
  if (earlier) return *earlier;
  Adopt(*staged.blob);
  return staged.summary;
}

void Datasets::Adopt(NewBlob& blob) {
  blob.Keep();
  // Most datasets are used at once, and this spares that first job the checksum.
  Guard([&] { return Load(blob.name()).status(); }).IgnoreError();
}

absl::Status Datasets::CheckNew(const std::string& name, const std::string& request_id) {
  SOM_RETURN_IF_ERROR(CheckName("dataset", name));
  SOM_ASSIGN_OR_RETURN(
      const int64_t taken,
      folder_.catalog().Number(
          "SELECT count(*) FROM datasets WHERE name = ?1 AND (?2 = '' OR request_id != ?2)",
          {name, request_id}));
  if (taken == 0) return absl::OkStatus();
  return absl::AlreadyExistsError(absl::StrFormat(
      "there is already a dataset \"%s\"; choose another name, or remove it with `som dataset rm`",
      name));
}

absl::StatusOr<StagedDataset> Datasets::Stage(const Table& table) {
  StagedDataset staged;
  SOM_ASSIGN_OR_RETURN(staged.blob, folder_.blobs().Write([&](ByteSink sink) {
    return SaveAndDigest(table, sink, *staged.summary.mutable_digest());
  }));
  staged.summary.set_rows(table.rows());
  *staged.summary.mutable_columns() = Summarize(table.columns());
  staged.summary.set_size_bytes(staged.blob->size());
  *staged.summary.mutable_create_time() = Now();
  return staged;
}

absl::Status Datasets::Insert(const StagedDataset& staged, const std::string& request_id) {
  return folder_.catalog().Run(
      "INSERT INTO datasets (name, blob, request_id, summary) VALUES (?, ?, ?, ?)",
      {staged.summary.name(), staged.blob->name(), request_id, &staged.summary});
}

absl::StatusOr<std::optional<v1::Dataset>> Datasets::MadeBy(const std::string& request_id) {
  if (request_id.empty()) return std::nullopt;
  SOM_ASSIGN_OR_RETURN(
      const auto rows,
      folder_.catalog().Query("SELECT summary FROM datasets WHERE request_id = ?", {request_id}));
  if (rows.empty()) return std::nullopt;
  return Parse<v1::Dataset>(rows[0][0]);
}

absl::StatusOr<StoredDataset> Datasets::Get(const std::string& name) {
  SOM_ASSIGN_OR_RETURN(
      const auto rows,
      folder_.catalog().Query("SELECT summary, blob FROM datasets WHERE name = ?", {name}));
  if (rows.empty()) {
    return absl::NotFoundError(
        absl::StrFormat("there is no dataset \"%s\"; `som dataset ls` lists them", name));
  }
  SOM_ASSIGN_OR_RETURN(v1::Dataset summary, Parse<v1::Dataset>(rows[0][0]));
  return StoredDataset{std::move(summary), rows[0][1].bytes};
}

absl::StatusOr<v1::ListDatasetsResponse> Datasets::List(const v1::ListDatasetsRequest& request) {
  SOM_ASSIGN_OR_RETURN(const int64_t limit, RowsToFetch(request));
  SOM_ASSIGN_OR_RETURN(const auto rows,
                       folder_.catalog().Query(
                           "SELECT name, summary FROM datasets WHERE name > ? ORDER BY 1 LIMIT ?",
                           {request.page_token(), limit}));
  v1::ListDatasetsResponse page;
  SOM_ASSIGN_OR_RETURN(*page.mutable_next_page_token(),
                       FillPage(rows, limit, page.mutable_datasets()));
  return page;
}

absl::StatusOr<int64_t> Datasets::Count() {
  return folder_.catalog().Number("SELECT count(*) FROM datasets");
}

absl::StatusOr<Cache<Table>::Handle> Datasets::Load(const std::string& blob) {
  return verified_.Get(blob, [&]() -> absl::StatusOr<Cache<Table>::Handle> {
    SOM_ASSIGN_OR_RETURN(const Bytes bytes, folder_.blobs().Open(blob));
    SOM_ASSIGN_OR_RETURN(Table table, LoadTable(bytes));
    return std::make_shared<const Table>(std::move(table));
  });
}

absl::StatusOr<Table> Datasets::Open(const std::string& name) {
  SOM_ASSIGN_OR_RETURN(const StoredDataset dataset, Get(name));
  const auto table = Load(dataset.blob);
  if (table.ok()) return **table;
  SOM_RETURN_IF_ERROR(Get(name).status());  // Deleted just now, rather than damaged.
  return Unreadable(absl::StrFormat("dataset \"%s\"", name), table.status());
}

absl::Status Datasets::Delete(const std::string& name) {
  Database& catalog = folder_.catalog();
  StoredDataset dataset;
  SOM_RETURN_IF_ERROR(folder_.TransactOnReserve([&]() -> absl::Status {
    SOM_ASSIGN_OR_RETURN(dataset, Get(name));
    SOM_ASSIGN_OR_RETURN(
        const auto jobs,
        catalog.Query("SELECT id FROM jobs WHERE dataset_blob = ? AND state = 'queued' LIMIT 1",
                      {dataset.blob}));
    if (!jobs.empty()) {
      return absl::FailedPreconditionError(absl::StrFormat(
          "job %1$d needs dataset \"%2$s\"; wait for it, or stop it with `som job cancel %1$d`",
          jobs[0][0].number, name));
    }
    return catalog.Run("DELETE FROM datasets WHERE name = ?", {name});
  }));
  Release(dataset.blob);
  return absl::OkStatus();
}

void Datasets::Release(const std::string& blob) {
  verified_.Drop(blob);
  folder_.Release(blob);
  folder_.ReleaseCheckpointsWithout(blob);
}

}  // namespace som::server
