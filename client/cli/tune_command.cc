#include "client/cli/command.h"

namespace som::cli {

void AddTuneCommand(const Command& /*som*/) {}

}  // namespace som::cli
