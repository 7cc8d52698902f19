#pragma once

#include "client/cli/command.h"

namespace som::cli {

// Declares the source, the options of training and the action that runs the job. Returns its spec.
v1::JobSpec& DeclareTraining(const Command& command);

}  // namespace som::cli
