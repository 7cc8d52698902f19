#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "absl/status/statusor.h"

namespace som::client {

// A claim on the user's own somd. The server does not exit for idleness while one exists.
class PrivateServer {
 public:
  // Finds the server in `home`, or starts it: the somd beside this program, or else on the PATH.
  // Safe against other processes that do the same.
  static absl::StatusOr<std::unique_ptr<PrivateServer>> Claim(const std::filesystem::path& home);
  ~PrivateServer();

  // For gRPC, in this process only.
  std::string address() const { return "unix:" + SocketPath(); }
  const std::filesystem::path& folder() const { return path_; }

 private:
  explicit PrivateServer(std::filesystem::path path) : path_(std::move(path)) {}

  // Through the folder's descriptor, as a socket's path may not pass 107 bytes.
  std::string SocketPath() const { return "/proc/self/fd/" + std::to_string(folder_) + "/socket"; }
  absl::Status OpenFolder();
  absl::StatusOr<int> Lock(std::string_view file, int operation) const;
  absl::Status Launch() const;

  std::filesystem::path path_;
  int folder_ = -1;
  int lease_ = -1;
};

// SOM_HOME, or else `somd` in the XDG data folder.
absl::StatusOr<std::filesystem::path> DefaultHome();

// The value of an environment variable, or `fallback` if it is unset or empty.
std::string EnvironmentOr(const char* name, const std::string& fallback);

}  // namespace som::client
