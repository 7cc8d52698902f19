#include "core/search/gaps.h"

#include <algorithm>
#include <utility>

#include "core/base/parallel.h"
#include "core/search/encode.h"

namespace som {

Gaps::Gaps(MatrixView rows, std::span<const int32_t> counts) {
  if (std::ranges::count(counts, 0) == rows.rows()) return;
  rows_.resize(rows.rows());
  int32_t total = 0;
  for (int64_t i = 0; i < rows.rows(); ++i) {
    rows_[i] = {counts[i], std::exchange(total, total + std::max(0, counts[i]))};
  }
  columns_.resize(total);
  ParallelFor(rows.rows(), CeilDiv(1 << 16, rows.cols()), [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      if (counts[i] > 0) FindGaps(rows.row(i), &columns_[rows_[i].start]);
    }
  });
}

}  // namespace som
