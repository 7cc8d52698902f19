#pragma once

#include <cstdint>

#include "core/analysis/placer.h"
#include "core/io/result_table.h"

namespace som {

// A placement as the columns of a projection. Its texts are partly the map's.
ResultTable AnswerColumns(const Placer& placer, const Placement& placed);

// About how many columns that gives.
int64_t AnswerWidth(const Placer& placer);

}  // namespace som
