#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "core/io/bytes.h"
#include "server/store/blobs.h"

namespace som::server {

// Collects an upload: in memory while it is small, then in a blob that is never kept.
class Spool {
 public:
  explicit Spool(const Blobs& blobs) : blobs_(&blobs) {}

  absl::Status Append(std::string_view bytes);
  // Everything appended. The spool is then empty.
  absl::StatusOr<Bytes> Take();

 private:
  const Blobs* blobs_;
  std::string memory_;
  std::unique_ptr<NewBlob> file_;
};

}  // namespace som::server
