#pragma once

#include <string>

#include "som/v1/query_service.pb.h"

namespace som::cli {

// A picture with a legend, in 256 colours, within `width` characters and about 24 lines.
std::string DrawUMatrix(const v1::UMatrix& umatrix, bool hexa, int width);

}  // namespace som::cli
