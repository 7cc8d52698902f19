#include <clocale>

#include "client/cli/command.h"
#include "client/cli/output.h"
#include "client/cli/text.h"

namespace som::cli {
namespace {

absl::Status ShowStatus(const Session& session) {
  return Show(session, session.client.GetStatus(), [&](const v1::ServerStatus& status) {
    return Aligned({{"server", session.client.location()},
                    {"version", status.version()},
                    {"process", std::to_string(status.process_id())},
                    {"started", LocalTime(status.start_time())},
                    {"threads", Grouped(status.threads())},
                    {"datasets", Grouped(status.datasets())},
                    {"maps", Grouped(status.maps())},
                    {"unfinished jobs", Grouped(status.unfinished_jobs())}});
  });
}

void Declare(const Command& som) {
  AddTrainCommand(som);
  AddQueryCommands(som);
  AddMeasureCommands(som);
  AddLabelCommand(som);
  AddRewriteCommands(som);
  AddDatasetCommands(som);
  AddMapCommands(som);
  AddJobCommands(som);
  som.Subcommand("status", "Describe the server").Run(ShowStatus);
  som.Examples({"som train iris.csv", "som project iris new.csv > units.csv",
                "som map export iris -o codebook.npy", "som train --help"});
}

}  // namespace
}  // namespace som::cli

int main(int argc, char** argv) {
  std::setlocale(LC_CTYPE, "C.UTF-8");
  return som::cli::Command::Main(argc, argv, som::cli::Declare);
}
