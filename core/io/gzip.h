#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "core/io/bytes.h"

struct z_stream_s;

namespace som {

inline bool IsGzip(std::string_view first_bytes) { return first_bytes.starts_with("\x1F\x8B"); }

// Inflates gzip as it arrives, without any limit. Members that follow each other are joined.
class Inflater {
 public:
  Inflater();

  // Gives `sink` what `bytes` inflate to, in pieces of at most 1 MiB.
  absl::Status Add(std::string_view bytes, ByteSink sink);
  // Fails if the bytes so far end inside a member.
  absl::Status Finish() const;

 private:
  std::unique_ptr<z_stream_s, void (*)(z_stream_s*)> stream_;
  std::string piece_;
  bool between_members_ = false;
};

// A whole file, within the limits of core/base/limits.h.
absl::StatusOr<Bytes> Inflate(std::string_view bytes);

}  // namespace som
