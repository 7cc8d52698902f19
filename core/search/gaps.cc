#include "core/search/gaps.h"

#include <algorithm>
#include <utility>

#include "core/base/parallel.h"
#include "core/search/encode.h"

namespace som {

Gaps::Gaps(MatrixView rows, Buffer<int32_t> counts) {
  if (std::ranges::count(counts, 0) == rows.rows()) return;
  counts_ = std::move(counts);
  starts_.resize(rows.rows());
  uint32_t total = 0;  // A chunk has fewer than 2^32 values.
  for (int64_t i = 0; i < rows.rows(); ++i) {
    starts_[i] = std::exchange(total, total + std::max(0, counts_[i]));
  }
  columns_.resize(total);
  ParallelFor(rows.rows(), CeilDiv(1 << 16, rows.cols()), [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      if (counts_[i] > 0) FindGaps(rows.row(i), &columns_[starts_[i]]);
    }
  });
}

}  // namespace som
