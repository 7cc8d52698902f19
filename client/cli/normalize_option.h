#pragma once

#include <string>

#include "client/cli/command.h"

// --normalize [COL,...=]METHOD[,METHOD...], in which arcsinh may have :COFACTOR after it.
namespace som::cli {

void AddNormalizeOption(const Command& command, v1::TrainOptions& options);

// In the same spelling, and short. Empty if the options say nothing of it.
std::string DescribeNormalization(const v1::TrainOptions& options);

}  // namespace som::cli
