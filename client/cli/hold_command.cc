#include <cstdio>

#include "client/cli/output.h"

namespace som::cli {
namespace {

// The session's claim on the private server lasts as long as this does.
absl::Status Hold(const Session& session) {
  SOM_RETURN_IF_ERROR(Print(session.client.location() + "\n"));
  SOM_RETURN_IF_ERROR(FlushOutput());
  while (std::getchar() != EOF) continue;
  return absl::OkStatus();
}

}  // namespace

void AddHoldCommand(const Command& som) {
  som.Subcommand("hold", "Print the private server's folder, and keep it running until input ends")
      .Run(Hold);
}

}  // namespace som::cli
