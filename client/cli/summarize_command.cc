#include "client/cli/command.h"

namespace som::cli {

void AddSummarizeCommand(const Command& /*som*/) {}

}  // namespace som::cli
