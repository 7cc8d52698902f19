#pragma once

#include <string>

#include "som/v1/tuning.pb.h"

namespace som::cli {

// The trials from the least quantization error to the greatest, and why one was chosen.
std::string DescribeTuning(const v1::Tuning& tuning);

}  // namespace som::cli
