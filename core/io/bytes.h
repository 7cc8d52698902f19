#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "core/base/status.h"

namespace som {

// A file's content. What is read from it may share its memory rather than copy it.
struct Bytes {
  std::string_view view;
  std::shared_ptr<const void> owner;  // Keeps `view` alive.
};

Bytes OwnBytes(std::string content);

// Maps a file, which must not change while the result or anything read from it lives.
absl::StatusOr<Bytes> MapFile(const std::string& path);

template <typename T>
std::string_view BytesOf(std::span<T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

// Takes what a writer produces, piece by piece. An error stops the writer.
using ByteSink = absl::FunctionRef<absl::Status(std::string_view)>;

}  // namespace som
