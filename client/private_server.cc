#include "client/private_server.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <thread>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "core/base/status.h"
#include "proto/address.h"
#include "proto/conventions.h"

namespace som::client {
namespace {

constexpr int kReadyDescriptor = 3;

std::string FindProgram() {
  std::error_code unknown;
  const std::filesystem::path beside =
      std::filesystem::read_symlink("/proc/self/exe", unknown).parent_path() / "somd";
  return access(beside.c_str(), X_OK) == 0 ? beside.string() : "somd";
}

// Ours, without the settings that a shared server in the same shell or container may have.
std::vector<char*> Environment() {
  std::vector<char*> kept;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const bool wanted = text.starts_with("SOMD_THREADS=") ||
                        text.starts_with("SOMD_MEMORY_LIMIT=") || text.starts_with("SOMD_LOG_");
    if (wanted || !(text.starts_with("SOMD_") || text.starts_with("SOM_TOKEN="))) {
      kept.push_back(*entry);
    }
  }
  kept.push_back(nullptr);
  return kept;
}

// Starts somd in `folder` and in a session of its own, with none of our descriptors but `ready`:
// a pipe that it inherited would keep whoever reads our output waiting.
absl::Status Spawn(int folder, int ready) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addfchdir_np(&actions, folder);
  posix_spawn_file_actions_adddup2(&actions, ready, kReadyDescriptor);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "somd.log",
                                   O_WRONLY | O_CREAT | O_APPEND, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&actions, kReadyDescriptor + 1);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);

  // Its one user may keep it waiting, as with `som project | less`, and upload any amount.
  std::vector<std::string> words = {FindProgram(),
                                    "--listen=unix:socket",
                                    "--data-dir=.",
                                    "--stall-timeout=0",
                                    "--max-upload=1PiB",
                                    "--ready-fd=" + std::to_string(kReadyDescriptor),
                                    "--idle-exit=" + EnvironmentOr("SOM_IDLE_EXIT", "60")};
  std::vector<char*> arguments(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], &actions, &attributes, arguments.data(),
                                 Environment().data());
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) {
    return absl::UnavailableError(
        absl::ErrnoToStatus(error, "cannot start somd; put it on the PATH, or set SOM_SERVER")
            .message());
  }
  std::thread([child] { waitpid(child, nullptr, 0); }).detach();
  return absl::OkStatus();
}

std::string ReadToEnd(int descriptor) {
  std::string text;
  std::array<char, 1024> buffer;
  ssize_t count = 0;
  while ((count = TEMP_FAILURE_RETRY(read(descriptor, buffer.data(), buffer.size()))) > 0) {
    text.append(buffer.data(), count);
  }
  return text;
}

}  // namespace

std::string EnvironmentOr(const char* name, const std::string& fallback) {
  const char* value = std::getenv(name);
  return value == nullptr || *value == '\0' ? fallback : value;
}

absl::StatusOr<std::filesystem::path> DefaultHome() {
  const std::string user = EnvironmentOr("HOME", "");
  const std::string data =
      EnvironmentOr("XDG_DATA_HOME", user.empty() ? "" : user + "/.local/share");
  const std::string home = EnvironmentOr("SOM_HOME", data.empty() ? "" : data + "/somd");
  if (!home.empty()) return std::filesystem::path(home);
  return absl::FailedPreconditionError("there is no home folder; set SOM_HOME or SOM_SERVER");
}

absl::StatusOr<std::unique_ptr<PrivateServer>> PrivateServer::Claim(
    const std::filesystem::path& home) {
  std::unique_ptr<PrivateServer> server(new PrivateServer(home / "server"));
  SOM_RETURN_IF_ERROR(server->OpenFolder());
  // Waits for a server that is on its way out.
  SOM_ASSIGN_OR_RETURN(server->lease_, server->Lock(v1::kLeaseFile, LOCK_SH));
  futimens(server->lease_, nullptr);
  if (SocketAnswers(server->SocketPath())) return server;

  SOM_ASSIGN_OR_RETURN(const int turn, server->Lock("start.lock", LOCK_EX));
  const absl::Cleanup end_turn = [turn] { close(turn); };
  if (!SocketAnswers(server->SocketPath())) SOM_RETURN_IF_ERROR(server->Launch());
  return server;
}

PrivateServer::~PrivateServer() {
  if (lease_ >= 0) close(lease_);
  if (folder_ >= 0) close(folder_);
}

absl::Status PrivateServer::OpenFolder() {
  std::error_code error;
  if (std::filesystem::create_directories(path_.parent_path(), error)) {
    chmod(path_.parent_path().c_str(), S_IRWXU);
  }
  const auto failure = [&](int cause) {
    return absl::ErrnoToStatus(cause, "cannot use " + path_.string() + "; set SOM_HOME elsewhere");
  };
  if (error) return failure(error.value());
  if (mkdir(path_.c_str(), S_IRWXU) != 0 && errno != EEXIST) return failure(errno);
  folder_ = open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  struct stat facts {};
  if (folder_ < 0 || fstat(folder_, &facts) != 0) return failure(errno);
  // The folder's permissions are the server's only protection.
  if (facts.st_uid != geteuid()) return failure(EPERM);
  if ((facts.st_mode & (S_IRWXG | S_IRWXO)) != 0 && fchmod(folder_, S_IRWXU) != 0) {
    return failure(errno);
  }
  return absl::OkStatus();
}

absl::StatusOr<int> PrivateServer::Lock(std::string_view file, int operation) const {
  const int descriptor =
      openat(folder_, std::string(file).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (descriptor >= 0 && TEMP_FAILURE_RETRY(flock(descriptor, operation)) == 0) return descriptor;
  const int cause = errno;
  if (descriptor >= 0) close(descriptor);
  return absl::ErrnoToStatus(cause, "cannot lock " + (path_ / file).string());
}

absl::Status PrivateServer::Launch() const {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return absl::ErrnoToStatus(errno, "cannot start somd");
  absl::Status spawned = Spawn(folder_, ends[1]);
  close(ends[1]);
  const std::string answer = ReadToEnd(ends[0]);
  close(ends[0]);
  if (!spawned.ok() || answer == "ready") return spawned;
  return absl::UnavailableError("the private server did not start: " +
                                (answer.empty() ? "see " + (path_ / "somd.log").string() : answer));
}

}  // namespace som::client
