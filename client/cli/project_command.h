#pragma once

#include <string>

#include "client/cli/command.h"

namespace som::cli {

// -o and the option that chooses among `formats`. Returns the path.
const std::string& AddResultFile(const Command& command, const std::string& formats,
                                 v1::ResultFile& file);

// The arguments and the action of `project`, or of `trajectory`, which adds each row's step.
void DeclareProjection(const Command& command, bool trajectory);

}  // namespace som::cli
