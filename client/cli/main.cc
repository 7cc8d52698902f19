#include <malloc.h>

#include <clocale>
#include <cstdio>
#include <cstdlib>

#include "client/cli/command.h"
#include "client/cli/output.h"
#include "client/cli/text.h"

namespace som::cli {
namespace {

std::string Devices(const v1::ServerStatus& status) {
  if (!status.has_gpu()) return "cpu (no GPU: " + status.no_gpu_reason() + ")";
  const v1::Gpu& gpu = status.gpu();
  return "cpu, cuda (" + gpu.name() + ", " + Grouped(gpu.memory_bytes() >> 20) + " MiB)";
}

absl::Status ShowStatus(const Session& session) {
  return Show(session, session.client.GetStatus(), [&](const v1::ServerStatus& status) {
    return Aligned({{"server", session.client.location()},
                    {"version", status.version()},
                    {"process", std::to_string(status.process_id())},
                    {"started", LocalTime(status.start_time())},
                    {"threads", Grouped(status.threads())},
                    {"devices", Devices(status)},
                    {"datasets", Grouped(status.datasets())},
                    {"maps", Grouped(status.maps())},
                    {"unfinished jobs", Grouped(status.unfinished_jobs())}});
  });
}

void Declare(const Command& som) {
  AddTrainCommand(som);
  AddTuneCommand(som);
  AddQueryCommands(som);
  AddClusterCommands(som);
  AddSummarizeCommand(som);
  AddPictureCommands(som);
  AddLabelCommand(som);
  AddMeasureCommands(som);
  AddRewriteCommands(som);
  AddDatasetCommands(som);
  AddMapCommands(som);
  AddJobCommands(som);
  som.Subcommand("status", "Describe the server").Run(ShowStatus);
  AddBackupCommand(som);
  AddHoldCommand(som);
  som.Examples({"som train iris.csv", "som project iris new.csv > units.csv",
                "som plot iris -o iris.png", "som train --help"});
}

}  // namespace
}  // namespace som::cli

int main(int argc, char** argv) {
  // Each part of an upload frees what the next allocates, and fresh pages cost more than sending
  // it.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
  std::setlocale(LC_CTYPE, "C.UTF-8");
  const int status = som::cli::Command::Main(argc, argv, som::cli::Declare);
  // After TLS, an exit handler of newer gRPC would wait 2 s for a shutdown that never comes.
  std::fflush(nullptr);
  std::quick_exit(status);
}
