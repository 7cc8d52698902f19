#pragma once

#include "client/cli/command.h"

namespace som::cli {

// Declares the source, the options of training and the action that runs the job. Returns its spec.
// With `can_resume`, it may start from a map or a codebook.
v1::JobSpec& DeclareTraining(const Command& command, bool can_resume = false);

}  // namespace som::cli
