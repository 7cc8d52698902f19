#include "client/cli/command.h"

namespace som::cli {

void AddClusterCommands(const Command& /*som*/) {}

}  // namespace som::cli
