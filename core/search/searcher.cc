#include "core/search/searcher.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/base/parallel.h"

namespace som {

Searcher::Searcher(MatrixView codebook, Measure measure)
    : codebook_(codebook), measure_(std::move(measure)) {}

absl::StatusOr<Matches> Searcher::FindNearest(MatrixView rows, int k,
                                              const std::stop_token& stop) const {
  Matches matches(rows.rows(), k, {kNoUnit, NAN});
  ParallelFor(rows.rows(), 256, [&](int64_t begin, int64_t end) {
    std::vector<Match> all(codebook_.rows());
    for (int64_t i = begin; i < end && !stop.stop_requested(); ++i) {
      if (std::ranges::all_of(rows.row(i), [](float x) { return std::isnan(x); })) continue;
      for (int32_t unit = 0; unit < codebook_.rows(); ++unit) {
        all[unit] = {unit, Distance(measure_, rows.row(i), codebook_.row(unit))};
      }
      std::ranges::partial_sort_copy(all, matches.row(i), [](const Match& a, const Match& b) {
        return std::tie(a.distance, a.unit) < std::tie(b.distance, b.unit);
      });
    }
  });
  SOM_RETURN_IF_ERROR(CheckStop(stop));
  return matches;
}

}  // namespace som
