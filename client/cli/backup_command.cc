#include "client/cli/command.h"

namespace som::cli {

void AddBackupCommand(const Command& /*som*/) {}

}  // namespace som::cli
