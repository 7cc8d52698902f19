#include "client/source.h"

#include <poll.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include "core/base/status.h"
#include "proto/conventions.h"

namespace som::client {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;

bool AwaitBytes(int descriptor, milliseconds patience) {
  pollfd wanted{.fd = descriptor, .events = POLLIN};
  return poll(&wanted, 1, static_cast<int>(patience.count())) > 0;
}

// Fills `data` with a whole chunk or, from a pipe, with what comes without a pause. That is nothing
// if the pipe stays quiet for `patience`. Returns whether the file has ended.
absl::StatusOr<bool> ReadChunk(int descriptor, const std::string& path, milliseconds patience,
                               std::string& data) {
  constexpr milliseconds kPause{2};
  constexpr milliseconds kLongestDelay{50};
  constexpr size_t kSmallest = 1 << 12;
  size_t size = 0;
  bool ended = false;
  std::optional<Clock::time_point> due;
  while (!ended && size < v1::kChunkBytes && AwaitBytes(descriptor, due ? kPause : patience)) {
    if (!due) due = Clock::now() + kLongestDelay;
    if (size == data.size()) data.resize(size == 0 ? kSmallest : v1::kChunkBytes);
    const ssize_t count = read(descriptor, data.data() + size, data.size() - size);
    if (count < 0 && errno != EINTR && errno != EAGAIN) {
      return absl::ErrnoToStatus(errno, "cannot read " + path);
    }
    size += std::max<ssize_t>(count, 0);
    ended = count == 0;
    if (Clock::now() > *due && size < data.size()) break;
  }
  data.resize(size);
  return ended;
}

// While a pipe is quiet, empty parts go out ever more rarely. They have the server answer what it
// holds, and tell us if it has ended the call.
absl::Status SendFile(const File& file, const v1::ReadOptions& options, bool is_last,
                      Source::Sink sink) {
  constexpr milliseconds kLeastPatience{10};
  constexpr milliseconds kMostPatience{1000};
  const bool is_stdin = file.path == "-";
  const std::unique_ptr<FILE, int (*)(FILE*)> opened(
      is_stdin ? nullptr : std::fopen(file.path.c_str(), "rbe"), std::fclose);
  FILE* stream = is_stdin ? stdin : opened.get();
  if (stream == nullptr) return absl::ErrnoToStatus(errno, "cannot open " + file.path);

  v1::Rows part;
  part.mutable_file()->set_name(!file.name.empty() ? file.name : is_stdin ? "stdin" : file.path);
  *part.mutable_file()->mutable_options() = options;
  milliseconds patience = kMostPatience;
  for (bool ended = false; !ended; part.Clear()) {
    std::string& data = *part.mutable_file()->mutable_data();
    SOM_ASSIGN_OR_RETURN(ended, ReadChunk(fileno(stream), file.path, patience, data));
    patience = data.empty() ? std::min(2 * patience, kMostPatience) : kLeastPatience;
    part.mutable_file()->set_crc32(
        crc32_z(0, reinterpret_cast<const Bytef*>(data.data()), data.size()));
    part.set_more(!ended || !is_last);
    SOM_RETURN_IF_ERROR(sink(part));
  }
  return absl::OkStatus();
}

template <typename T>
absl::Status SendPacked(std::span<const T> values, int64_t columns,
                        std::span<const std::string> names, Source::Sink sink) {
  do {
    v1::Rows part;
    v1::PackedRows& packed = *part.mutable_packed();
    packed.set_column_count(columns);
    int64_t room = v1::kChunkBytes;
    for (; !names.empty() && room > 0; names = names.subspan(1)) {
      packed.add_column_names(names[0]);
      room -= std::ssize(names[0]) + 4;
    }
    const size_t count = std::min(values.size(), std::max<int64_t>(room, 0) / sizeof(T));
    std::string& bytes = *(std::is_same_v<T, float> ? packed.mutable_float32()  //
                                                    : packed.mutable_float64());
    bytes.assign(reinterpret_cast<const char*>(values.data()), count * sizeof(T));
    values = values.subspan(count);
    part.set_more(!values.empty() || !names.empty());
    SOM_RETURN_IF_ERROR(sink(part));
  } while (!values.empty() || !names.empty());
  return absl::OkStatus();
}

}  // namespace

Source Source::Dataset(std::string name) {
  auto send = [name = std::move(name)](Sink sink) {
    v1::Rows part;
    part.set_dataset(name);
    return sink(part);
  };
  return Source(std::move(send), /*repeatable=*/true);
}

Source Source::Files(std::vector<File> files, v1::ReadOptions options) {
  const bool repeatable = std::ranges::all_of(files, [](const File& file) {
    std::error_code absent;
    return file.path != "-" && std::filesystem::is_regular_file(file.path, absent);
  });
  auto send = [files = std::move(files), options = std::move(options)](Sink sink) {
    if (files.empty()) return Invalid("there are no files to send");
    for (const File& file : files) {
      SOM_RETURN_IF_ERROR(SendFile(file, options, &file == &files.back(), sink));
    }
    return absl::OkStatus();
  };
  return Source(std::move(send), repeatable);
}

Source Source::Packed(std::span<const float> values, int64_t columns,
                      std::vector<std::string> names) {
  return Source(
      [=, all = std::move(names)](Sink to) { return SendPacked(values, columns, all, to); },
      /*repeatable=*/true);
}

Source Source::Packed(std::span<const double> values, int64_t columns,
                      std::vector<std::string> names) {
  return Source(
      [=, all = std::move(names)](Sink to) { return SendPacked(values, columns, all, to); },
      /*repeatable=*/true);
}

Source Source::WithRoles(v1::RoleChoices roles) const {
  auto with_roles = [send = send_, roles = std::move(roles)](Sink sink) {
    bool first = true;
    return send([&](v1::Rows& part) {
      if (std::exchange(first, false)) *part.mutable_roles() = roles;
      return sink(part);
    });
  };
  return Source(std::move(with_roles), repeatable_);
}

}  // namespace som::client
