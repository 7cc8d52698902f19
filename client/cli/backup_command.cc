#include <sys/stat.h>

#include "client/cli/output.h"

namespace som::cli {

void AddBackupCommand(const Command& som) {
  const Command command = som.Subcommand("backup", "Copy all that the server keeps to a tar file");
  auto& path = command.Keep<std::string>();
  command.Text({"-o,--output", "FILE", "The tar file, or - for standard output"}, path).Required();
  command.Examples({"som backup -o somd.tar",
                    "mkdir -m 700 restored && tar -xf somd.tar -C restored && "
                    "somd --data-dir restored"});
  command.Run([&path](const Session& session) {
    umask(S_IRWXG | S_IRWXO);  // The file holds everyone's rows.
    return Export(session, path, [&](client::Receiver<v1::FileChunk> receive) {
      return session.client.CreateBackup(receive);
    });
  });
}

}  // namespace som::cli
