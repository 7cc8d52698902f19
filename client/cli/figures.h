#pragma once

#include <cmath>
#include <string>

#include "client/cli/output.h"

namespace som::cli {

// As AppendCell, but NaN leaves the cell empty.
inline void AppendFigure(std::string& csv, double figure, char after) {
  if (std::isnan(figure)) {
    csv += after;
  } else {
    AppendCell(csv, figure, after);
  }
}

}  // namespace som::cli
