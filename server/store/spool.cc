#include "server/store/spool.h"

#include <utility>

namespace som::server {
namespace {

constexpr size_t kMostInMemory = size_t{4} << 20;

}  // namespace

absl::Status Spool::Append(std::string_view bytes) {
  if (!file_) {
    if (memory_.size() + bytes.size() <= kMostInMemory) {
      memory_.append(bytes);
      return absl::OkStatus();
    }
    SOM_ASSIGN_OR_RETURN(file_, blobs_->Create());
    SOM_RETURN_IF_ERROR(file_->Append(std::exchange(memory_, {})));
  }
  return file_->Append(bytes);
}

absl::StatusOr<Bytes> Spool::Take() {
  if (!file_) return OwnBytes(std::exchange(memory_, {}));
  const std::unique_ptr<NewBlob> file = std::move(file_);
  return blobs_->Open(file->name());
}

}  // namespace som::server
