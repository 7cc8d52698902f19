#include "client/cli/command.h"

namespace som::cli {

void AddPictureCommands(const Command& /*som*/) {}

}  // namespace som::cli
