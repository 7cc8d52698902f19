#include "server/store/folder.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <utility>

namespace som::server {
namespace {

constexpr int64_t kFormat = 1;
constexpr int64_t kReserveBytes = 1 << 20;
constexpr int64_t kReserveStep = 32 << 10;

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

  -- `ended` is in microseconds since 1970, and 0 while the job is unfinished.
  CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT, request_id TEXT NOT NULL, dataset_blob TEXT NOT NULL,
    uploaded INTEGER NOT NULL, state TEXT NOT NULL DEFAULT '', ended INTEGER NOT NULL DEFAULT 0,
    crashes INTEGER NOT NULL DEFAULT 0, start_blob TEXT NOT NULL DEFAULT '',
    checkpoint_blob TEXT NOT NULL DEFAULT '', start_grid BLOB NOT NULL,
    summary BLOB NOT NULL DEFAULT '');
  CREATE INDEX jobs_by_end ON jobs (ended);
  CREATE INDEX jobs_by_checkpoint ON jobs (checkpoint_blob);
  CREATE INDEX jobs_by_state ON jobs (state);
  CREATE INDEX jobs_by_request ON jobs (request_id);
  CREATE INDEX jobs_by_dataset ON jobs (dataset_blob);
  CREATE INDEX jobs_by_start ON jobs (start_blob);

  -- Any other blob is swept out.
  CREATE VIEW blobs_in_use (blob) AS
    SELECT blob FROM datasets UNION ALL SELECT blob FROM revisions
    UNION ALL SELECT start_blob FROM jobs UNION ALL SELECT checkpoint_blob FROM jobs;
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

int64_t SizeOrZero(const std::filesystem::path& path) {
  std::error_code absent;
  const auto size = static_cast<int64_t>(std::filesystem::file_size(path, absent));
  return absent ? 0 : size;
}

// Blobs are swept out on the catalogue's word, so it must be whole.
absl::Status CheckWhole(Database& catalog, const std::string& path) {
  // SQLite would fill a last page that was cut short with zeros. With a log, the page may be there.
  SOM_ASSIGN_OR_RETURN(const int64_t page, catalog.Number("PRAGMA page_size"));
  if (SizeOrZero(path + "/catalog.db-wal") == 0 && SizeOrZero(path + "/catalog.db") % page != 0) {
    return absl::DataLossError("catalog.db was cut short");
  }
  SOM_ASSIGN_OR_RETURN(const auto findings, catalog.Query("PRAGMA quick_check(1)"));
  if (findings.at(0).at(0).bytes == "ok") return absl::OkStatus();
  return absl::DataLossError("catalog.db is damaged");
}

// Gives the format, which is 0 for a new folder. Changes nothing.
absl::StatusOr<int64_t> Inspect(Database& catalog, const Blobs& blobs, const std::string& path) {
  SOM_RETURN_IF_ERROR(catalog.RunScript("PRAGMA locking_mode = EXCLUSIVE"));
  SOM_ASSIGN_OR_RETURN(const int64_t format, catalog.Number("PRAGMA user_version"));
  if (format != 0 && format != kFormat) {
    return absl::FailedPreconditionError(absl::StrFormat(
        "the data folder %s has format %d, and this somd reads format %d; use a newer somd", path,
        format, kFormat));
  }
  if (format == 0 && !blobs.List().empty()) {
    return absl::DataLossError("it has blobs but no catalogue");
  }
  SOM_RETURN_IF_ERROR(CheckWhole(catalog, path));
  return format;
}

absl::Status Prepare(Database& catalog, const Blobs& blobs, const std::string& path) {
  // A refusal leaves the log as it was: there, or not.
  catalog.KeepLogOnClose(std::filesystem::exists(path + "/catalog.db-wal"));
  const absl::StatusOr<int64_t> format = Inspect(catalog, blobs, path);
  if (absl::IsDataLoss(format.status())) {
    return absl::DataLossError(
        absl::StrFormat("the data folder %s is not whole (%s); restore it from a whole backup, or "
                        "use another folder",
                        path, format.status().message()));
  }
  SOM_RETURN_IF_ERROR(format.status());
  catalog.KeepLogOnClose(false);
  SOM_RETURN_IF_ERROR(catalog.RunScript(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON"));
  if (*format == kFormat) return absl::OkStatus();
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

  std::unique_ptr<Folder> folder(new Folder(path, std::move(lock), std::move(catalog)));
  for (const std::string& blob : blobs.List()) folder->Release(blob);
  folder->FillReserve();
  return folder;
}

Folder::Folder(const std::filesystem::path& path, File lock, std::unique_ptr<Database> catalog)
    : blob_folder_(path / "blobs"),
      reserve_(path / "reserve"),
      lock_(std::move(lock)),
      blobs_(blob_folder_),
      catalog_(std::move(catalog)) {}

absl::Status Folder::TransactOnReserve(absl::FunctionRef<absl::Status()> work) {
  absl::Status status = catalog_->Transact(work);
  if (!absl::IsResourceExhausted(status)) return status;
  {
    const std::lock_guard lock(reserve_mutex_);
    if (unlink(reserve_.c_str()) == 0) status = catalog_->Transact(work);
  }
  FillReserve();
  return status;
}

// Takes what a full disk has left, before whatever filled it does, and the rest at a later try.
void Folder::FillReserve() {
  const std::lock_guard lock(reserve_mutex_);
  const int64_t has = SizeOrZero(reserve_);
  if (has >= kReserveBytes) return;
  absl::StatusOr<File> file = File::Open(reserve_, O_WRONLY | O_CREAT);
  if (!file.ok()) return;
  for (int64_t size = kReserveBytes; size > has; size -= kReserveStep) {
    if (file->Allocate(size).ok()) return;
  }
}

absl::Status Folder::RestoreBlob(const std::string& blob, const std::string& copy) {
  SOM_ASSIGN_OR_RETURN(const Bytes bytes, blobs_.Open(copy));
  SOM_ASSIGN_OR_RETURN(const std::unique_ptr<NewBlob> draft,
                       blobs_.Write([&](ByteSink sink) { return sink(bytes.view); }));
  if (std::rename((blob_folder_ / draft->name()).c_str(), (blob_folder_ / blob).c_str()) != 0) {
    return absl::ErrnoToStatus(errno, "cannot restore " + blob);
  }
  return SyncFolder(blob_folder_);
}

void Folder::Release(const std::string& blob) {
  if (blob.empty()) return;
  const absl::StatusOr<int64_t> in_use =
      catalog_->Number("SELECT EXISTS (SELECT 1 FROM blobs_in_use WHERE blob = ?)", {blob});
  if (!in_use.ok() || *in_use != 0) return;
  {
    const std::lock_guard lock(mutex_);
    if (holds_ > 0) return held_back_.push_back(blob);
  }
  blobs_.Remove(blob);
  FillReserve();
}

void Folder::ReleaseCheckpointsWithout(const std::string& dataset_blob) {
  std::vector<Database::Row> rows;
  const absl::Status status = catalog_->Transact([&]() -> absl::Status {
    SOM_ASSIGN_OR_RETURN(rows, catalog_->Query("SELECT checkpoint_blob FROM jobs"
                                               " WHERE dataset_blob = ?1 AND checkpoint_blob != ''"
                                               " AND ?1 NOT IN (SELECT blob FROM datasets)",
                                               {dataset_blob}));
    if (rows.empty()) return absl::OkStatus();
    return catalog_->Run("UPDATE jobs SET checkpoint_blob = '' WHERE dataset_blob = ?",
                         {dataset_blob});
  });
  if (!status.ok()) return;  // They go with their jobs, then.
  for (const Database::Row& row : rows) Release(row[0].bytes);
}

std::shared_ptr<void> Folder::HoldBlobs() {
  const auto let_go = [this](void*) {
    std::unique_lock lock(mutex_);
    if (--holds_ > 0) return;
    const std::vector<std::string> released = std::exchange(held_back_, {});
    lock.unlock();
    for (const std::string& blob : released) Release(blob);
  };
  {
    const std::lock_guard lock(mutex_);
    ++holds_;
  }
  return {nullptr, let_go};
}

absl::Status Unreadable(const std::string& resource, const absl::Status& cause) {
  return {cause.code(), absl::StrFormat("%s cannot be read: %s", resource, cause.message())};
}

}  // namespace som::server
