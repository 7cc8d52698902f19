#pragma once

#include <memory>
#include <stop_token>

#include "core/base/matrix.h"
#include "core/base/status.h"
#include "core/search/match.h"
#include "core/search/measure.h"

namespace som {

// Finds rows' nearest units in one codebook, on the CPU. The result is that of calling Distance()
// for every unit. Safe to use from many threads.
class Searcher {
 public:
  // `codebook` must be finite and outlive the searcher.
  Searcher(MatrixView codebook, Measure measure);

  // Needs 1 <= k <= units, and the codebook's number of columns.
  absl::StatusOr<Matches> FindNearest(MatrixView rows, int k,
                                      const std::stop_token& stop = {}) const;

 private:
  MatrixView codebook_;
  Measure measure_;
};

}  // namespace som
