#include "core/io/bytes.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "core/base/mapped.h"
#include "core/data/text.h"

namespace som {

Bytes OwnBytes(std::string content) {
  const auto owner = std::make_shared<const std::string>(std::move(content));
  return {*owner, owner};
}

absl::StatusOr<Bytes> MapFile(const std::string& path) {
  const auto failure = [&] {
    const int error = errno;
    return absl::ErrnoToStatus(error, "cannot read " + (IsUtf8(path) ? path : Quote(path)));
  };
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) return failure();
  const absl::Cleanup closer = [file] { close(file); };
  struct stat info {};
  if (fstat(file, &info) != 0) return failure();
  if (!S_ISREG(info.st_mode)) return Invalid("%s is not a regular file", Quote(path));
  const size_t size = info.st_size;
  if (size == 0) return Bytes{};
  const std::shared_ptr<const void> memory = MapForReading(file, size);
  if (!memory) return failure();
  return Bytes{{static_cast<const char*>(memory.get()), size}, memory};
}

}  // namespace som
