#include "core/analysis/rows_by_unit.h"

#include <algorithm>
#include <utility>

#include "core/base/parallel.h"

namespace som {

RowsByUnit::RowsByUnit(const Matches& matches, int32_t units) : starts_(units + 1) {
  // A counting sort. Blocks are no shorter than their counters, which bounds the memory.
  const int64_t block = std::max<int64_t>(1 << 16, units);
  MatrixOf<int64_t> places(CeilDiv(matches.rows(), block), units);
  const auto for_each_row = [&](auto visit) {
    ParallelFor(matches.rows(), block, [&](int64_t begin, int64_t end) {
      const std::span<int64_t> counters = places.row(begin / block);
      for (int64_t row = begin; row < end; ++row) {
        if (const int32_t unit = matches(row, 0).unit; unit != kNoUnit) visit(row, counters[unit]);
      }
    });
  };
  for_each_row([](int64_t /*row*/, int64_t& count) { ++count; });
  int64_t total = 0;
  for (int32_t unit = 0; unit < units; ++unit) {
    for (int64_t i = 0; i < places.rows(); ++i) total += std::exchange(places(i, unit), total);
    starts_[unit + 1] = total;
  }
  rows_.resize(total);
  for_each_row([&](int64_t row, int64_t& place) { rows_[place++] = row; });
}

}  // namespace som
