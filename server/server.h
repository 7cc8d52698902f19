#pragma once

#include <memory>
#include <string>

#include "core/base/status.h"
#include "server/options.h"

namespace som::server {

// A running somd. Destroying it lets calls finish for a while, and then stops the running jobs,
// which stay queued on disk.
class Server {
 public:
  static absl::StatusOr<std::unique_ptr<Server>> Start(const ServerOptions& options);
  ~Server();

  // With the port that was chosen.
  const std::string& address() const;
  bool HasUnfinishedJobs() const;

 private:
  struct Parts;
  Server();

  std::unique_ptr<Parts> parts_;
};

}  // namespace som::server
