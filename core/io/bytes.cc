#include "core/io/bytes.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "absl/cleanup/cleanup.h"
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
  void* memory = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
  if (memory == MAP_FAILED) return failure();
  return Bytes{{static_cast<const char*>(memory), size},
               std::shared_ptr<void>(memory, [size](void* mapped) { munmap(mapped, size); })};
}

}  // namespace som
