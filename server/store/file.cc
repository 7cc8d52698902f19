#include "server/store/file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

namespace som::server {
namespace {

absl::Status Failure(const char* action, const std::filesystem::path& path) {
  const int cause = errno;
  const absl::Status status =
      absl::ErrnoToStatus(cause, absl::StrFormat("the server cannot %s %s", action, path.string()));
  if (cause == ENOSPC || cause == EDQUOT || cause == EFBIG) return DiskFull(status.message());
  // Any other code would blame the caller's request for the server's disk.
  return absl::IsResourceExhausted(status) ? status : absl::InternalError(status.message());
}

}  // namespace

absl::Status DiskFull(absl::string_view cause) {
  return absl::ResourceExhaustedError(absl::StrFormat(
      "the server's disk is full; remove datasets or maps, or give it more room (%s)", cause));
}

absl::StatusOr<File> File::Open(const std::filesystem::path& path, int flags) {
  const int descriptor = open(path.c_str(), flags | O_CLOEXEC, 0600);
  if (descriptor < 0) return Failure("open", path);
  return File(descriptor, path);
}

File::File(int descriptor, std::filesystem::path path)
    : descriptor_(descriptor), path_(std::move(path)) {}

File::File(File&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), path_(std::move(other.path_)) {}

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(path_, other.path_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

absl::Status File::Append(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(descriptor_, bytes.data(), bytes.size()));
    if (written < 0) return Failure("write", path_);
    bytes.remove_prefix(written);
  }
  return absl::OkStatus();
}

absl::Status File::Allocate(int64_t bytes) {
  errno = posix_fallocate(descriptor_, 0, bytes);
  return errno == 0 ? absl::OkStatus() : Failure("write", path_);
}

void File::StartSync() { sync_file_range(descriptor_, 0, 0, SYNC_FILE_RANGE_WRITE); }

absl::Status File::Sync() {
  return fsync(descriptor_) == 0 ? absl::OkStatus() : Failure("sync", path_);
}

bool File::TryLock() { return flock(descriptor_, LOCK_EX | LOCK_NB) == 0; }

absl::Status SyncFolder(const std::filesystem::path& folder) {
  SOM_ASSIGN_OR_RETURN(File file, File::Open(folder, O_RDONLY | O_DIRECTORY));
  return file.Sync();
}

}  // namespace som::server
