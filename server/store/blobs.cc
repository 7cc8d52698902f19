#include "server/store/blobs.h"

#include <fcntl.h>
#include <unistd.h>

#include <random>

namespace som::server {
namespace {

constexpr std::string_view kEnding = ".blob";

}  // namespace

NewBlob::NewBlob(std::filesystem::path path, File file)
    : path_(std::move(path)), file_(std::move(file)) {}

NewBlob::~NewBlob() {
  if (!kept_) unlink(path_.c_str());
}

absl::Status NewBlob::Append(std::string_view bytes) {
  size_ += std::ssize(bytes);
  return file_.Append(bytes);
}

absl::Status NewBlob::AppendAndStartSync(std::string_view bytes) {
  constexpr int64_t kStep = int64_t{8} << 20;
  while (!bytes.empty()) {
    const std::string_view part = bytes.substr(0, kStep - size_ % kStep);
    SOM_RETURN_IF_ERROR(Append(part));
    if (size_ % kStep == 0) file_.StartSync();
    bytes.remove_prefix(part.size());
  }
  return absl::OkStatus();
}

absl::Status NewBlob::Sync() {
  SOM_RETURN_IF_ERROR(file_.Sync());
  return SyncFolder(path_.parent_path());
}

absl::StatusOr<std::unique_ptr<NewBlob>> Blobs::Create() const {
  std::random_device random;
  const std::filesystem::path path =
      folder_ / absl::StrFormat("%08x%08x%08x%s", random(), random(), random(), kEnding);
  SOM_ASSIGN_OR_RETURN(File file, File::Open(path, O_WRONLY | O_CREAT | O_EXCL));
  return std::make_unique<NewBlob>(path, std::move(file));
}

absl::StatusOr<std::unique_ptr<NewBlob>> Blobs::Write(Writer writer) const {
  SOM_ASSIGN_OR_RETURN(std::unique_ptr<NewBlob> blob, Create());
  SOM_RETURN_IF_ERROR(
      writer([&](std::string_view bytes) { return blob->AppendAndStartSync(bytes); }));
  SOM_RETURN_IF_ERROR(blob->Sync());
  return blob;
}

absl::StatusOr<Bytes> Blobs::Open(const std::string& name) const {
  absl::StatusOr<Bytes> bytes = MapFile(folder_ / name);
  if (absl::IsNotFound(bytes.status())) return absl::DataLossError(bytes.status().message());
  return bytes;
}

void Blobs::Remove(const std::string& name) const { unlink((folder_ / name).c_str()); }

std::vector<std::string> Blobs::List() const {
  std::vector<std::string> names;
  std::error_code no_folder;
  for (const auto& entry : std::filesystem::directory_iterator(folder_, no_folder)) {
    if (entry.path().extension() == kEnding) names.push_back(entry.path().filename());
  }
  return names;
}

}  // namespace som::server
