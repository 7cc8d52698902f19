#include "server/store/folder.h"

#include <fcntl.h>

#include <utility>

namespace som::server {
namespace {

constexpr int64_t kFormat = 1;

// A `summary` is the API's message for that resource. An absent request id or blob is ''.
constexpr std::string_view kSchema = R"(
  CREATE TABLE datasets (
    name TEXT PRIMARY KEY, blob TEXT NOT NULL, request_id TEXT NOT NULL, summary BLOB NOT NULL);
  CREATE INDEX datasets_by_blob ON datasets (blob);
  CREATE INDEX datasets_by_request ON datasets (request_id);

  -- Outlives the map, so that no revision number is used twice.
  CREATE TABLE revision_counters (map TEXT PRIMARY KEY, last INTEGER NOT NULL);

  CREATE TABLE revisions (
    map TEXT NOT NULL, number INTEGER NOT NULL, blob TEXT NOT NULL, request_id TEXT NOT NULL,
    summary BLOB NOT NULL, history BLOB NOT NULL, hits BLOB NOT NULL, PRIMARY KEY (map, number));
  CREATE INDEX revisions_by_blob ON revisions (blob);
  CREATE INDEX revisions_by_request ON revisions (request_id);

  CREATE TABLE tags (
    map TEXT NOT NULL, tag TEXT NOT NULL, number INTEGER NOT NULL, PRIMARY KEY (map, tag),
    FOREIGN KEY (map, number) REFERENCES revisions ON DELETE CASCADE);

  CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT, state TEXT NOT NULL, request_id TEXT NOT NULL,
    dataset_blob TEXT NOT NULL, uploaded INTEGER NOT NULL, start_blob TEXT NOT NULL,
    start_grid BLOB NOT NULL, summary BLOB NOT NULL);
  CREATE INDEX jobs_by_state ON jobs (state);
  CREATE INDEX jobs_by_request ON jobs (request_id);
  CREATE INDEX jobs_by_dataset ON jobs (dataset_blob);
  CREATE INDEX jobs_by_start ON jobs (start_blob);
)";

absl::Status MakeFolder(const std::filesystem::path& path) {
  std::error_code error;
  if (std::filesystem::create_directories(path, error)) {
    std::filesystem::permissions(path, std::filesystem::perms::owner_all, error);
    SOM_RETURN_IF_ERROR(SyncFolder(path / ".."));
  }
  if (!error) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrFormat("cannot make the folder %s: %s", path.string(), error.message()));
}

absl::Status Prepare(Database& catalog, const Blobs& blobs, const std::string& path) {
  SOM_RETURN_IF_ERROR(catalog.RunScript("PRAGMA locking_mode = EXCLUSIVE"));
  SOM_ASSIGN_OR_RETURN(const int64_t format, catalog.Number("PRAGMA user_version"));
  if (format != 0 && format != kFormat) {
    return absl::FailedPreconditionError(absl::StrFormat(
        "the data folder %s has format %d, and this somd reads format %d; use a newer somd", path,
        format, kFormat));
  }
  if (format == 0 && !blobs.List().empty()) {
    return absl::DataLossError(absl::StrFormat(
        "the data folder %s has blobs but no catalogue; restore catalog.db or use another folder",
        path));
  }
  SOM_RETURN_IF_ERROR(catalog.RunScript(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON"));
  if (format == kFormat) return absl::OkStatus();
  return catalog.Transact([&] {
    return catalog.RunScript(absl::StrFormat("%s PRAGMA user_version = %d", kSchema, kFormat));
  });
}

}  // namespace

absl::StatusOr<std::unique_ptr<Folder>> Folder::Open(const std::filesystem::path& path) {
  SOM_RETURN_IF_ERROR(MakeFolder(path));
  SOM_ASSIGN_OR_RETURN(File lock, File::Open(path, O_RDONLY | O_DIRECTORY));
  const std::string full_path = std::filesystem::canonical(path);
  if (!lock.TryLock()) {
    return absl::FailedPreconditionError(absl::StrFormat(
        "another somd is using the data folder %s; stop it, or choose another --data-dir",
        full_path));
  }
  Blobs blobs(path / "blobs");
  SOM_ASSIGN_OR_RETURN(std::unique_ptr<Database> catalog, Database::Open(path / "catalog.db"));
  SOM_RETURN_IF_ERROR(Prepare(*catalog, blobs, full_path));
  SOM_RETURN_IF_ERROR(MakeFolder(path / "blobs"));

  std::unique_ptr<Folder> folder(new Folder(std::move(lock), blobs, std::move(catalog)));
  for (const std::string& blob : blobs.List()) folder->Release(blob);
  return folder;
}

Folder::Folder(File lock, Blobs blobs, std::unique_ptr<Database> catalog)
    : lock_(std::move(lock)), blobs_(std::move(blobs)), catalog_(std::move(catalog)) {}

void Folder::Release(const std::string& blob) {
  if (blob.empty()) return;
  const absl::StatusOr<int64_t> in_use = catalog_->Number(
      "SELECT EXISTS (SELECT 1 FROM datasets WHERE blob = ?1)"
      " OR EXISTS (SELECT 1 FROM revisions WHERE blob = ?1)"
      " OR EXISTS (SELECT 1 FROM jobs WHERE start_blob = ?1)",
      {blob});
  if (in_use.ok() && *in_use == 0) blobs_.Remove(blob);
}

absl::Status Unreadable(const std::string& resource, const absl::Status& cause) {
  return {cause.code(), absl::StrFormat("%s cannot be read: %s", resource, cause.message())};
}

}  // namespace som::server
