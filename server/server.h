#pragma once

#include <memory>
#include <string>

#include "core/base/status.h"

namespace som::server {

struct ServerOptions {
  std::string listen = "127.0.0.1:50051";  // HOST:PORT or unix:PATH. Port 0 is any free one.
  std::string data_dir;
  int threads = 0;        // 0: every processor that the process may use.
  bool insecure = false;  // Allows an address that other machines can reach.
};

// A running somd. Destroying it ends the calls and the running job, which stays queued on disk.
class Server {
 public:
  static absl::StatusOr<std::unique_ptr<Server>> Start(const ServerOptions& options);
  ~Server();

  // With the port that was chosen.
  const std::string& address() const { return address_; }
  bool HasUnfinishedJobs() const;

 private:
  struct Parts;
  Server();

  std::unique_ptr<Parts> parts_;
  std::string address_;
};

// Whether only this machine can reach a listening address.
bool IsLocalAddress(const std::string& address);

}  // namespace som::server
