#include "core/search/row_panels.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "core/base/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/search/row_panels.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

#include "core/search/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace som::HWY_NAMESPACE {

// Loads up to a vector past the end of a record.
void PackPanels(MatrixView records, std::span<const int32_t> rows, MatrixSpan<float> panels) {
  const int64_t width = records.cols();
  for (int64_t first = 0; first < std::ssize(rows); first += kLanes) {
    for (const int32_t row : rows.subspan(first).subspan(kLanes).first(
             std::min<int64_t>(kLanes, std::ssize(rows) - first - kLanes))) {
      PrefetchBytes(&records(row, 0), std::min<int64_t>(width, 64) * sizeof(float));
    }
    float* panel = &panels(first / kPanel, first % kPanel);
    for (int64_t j = 0; j < width; j += kLanes) {
      Transpose([&](int lane)
                    HWY_ATTR { return hn::LoadU(FloatTag(), &records(rows[first + lane], j)); },
                [&](int i, Floats values) HWY_ATTR {
                  if (j + i < width) hn::Store(values, FloatTag(), panel + (j + i) * kPanel);
                });
    }
  }
}

// Stores up to a vector past the end of a record, and then writes what belongs there.
void UnpackPanels(MatrixView panels, MatrixSpan<float> records) {
  const int64_t width = records.cols();
  for (int64_t first = 0; first < panels.rows() * kPanel; first += kLanes) {
    const float* panel = &panels(first / kPanel, first % kPanel);
    for (int64_t j = (width - 1) / kLanes * kLanes; j >= 0; j -= kLanes) {
      Transpose(
          [&](int i) HWY_ATTR {
            return hn::Load(FloatTag(), panel + std::min(j + i, width - 1) * kPanel);
          },
          [&](int lane, Floats values)
              HWY_ATTR { hn::StoreU(values, FloatTag(), &records(first + lane, j)); });
    }
  }
}

}  // namespace som::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace som {

HWY_EXPORT(PackPanels);
HWY_EXPORT(UnpackPanels);

RowPanels::RowPanels(const Frame& frame, MatrixView rows)
    : source_(rows),
      panels_(Matrix::Uninitialized(CeilDiv(rows.rows(), kPanel), frame.record_size() * kPanel)),
      rows_(panels_.rows() * kPanel, rows.rows() - 1),
      slots_(rows_.size(), 0) {
  std::iota(rows_.begin(), rows_.begin() + size(), 0);
  Buffer<int32_t> gap_counts(size());
  frame.Encode(rows, gap_counts, [&](int64_t first, MatrixView records) {
    std::vector<int32_t> order(RoundUp(records.rows(), kPanel), records.rows() - 1);
    std::iota(order.begin(), order.begin() + records.rows(), 0);
    HWY_DYNAMIC_DISPATCH(PackPanels)
    (records, order, panels_.span().Slice(first / kPanel, panels_.rows()));
  });
  gaps_ = Gaps(rows, gap_counts);
}

int64_t RowPanels::bytes() const {
  return panels_.values().size_bytes() + 2 * rows().size_bytes() + gaps_.bytes();
}

void RowPanels::SortBySlot(int64_t slot_count) {
  memory_ = {};
  if (size() <= kPanel) return;
  std::vector<int32_t> starts(slot_count + 1);
  for (int64_t position = 0; position < size(); ++position) ++starts[slots_[position] + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  Buffer<int32_t> order(rows_.size());  // The old position of each new one.
  for (int32_t position = 0; position < size(); ++position) {
    order[starts[slots_[position]]++] = position;
  }
  std::fill(order.begin() + size(), order.end(), order[size() - 1]);

  for (Buffer<int32_t>* values : {&rows_, &slots_}) {
    const Buffer<int32_t> old = *values;
    std::ranges::transform(order, values->begin(), [&](int32_t position) { return old[position]; });
  }
  Matrix records =
      Matrix::Uninitialized(std::ssize(order) + kSpareRecords, panels_.cols() / kPanel);
  HWY_DYNAMIC_DISPATCH(UnpackPanels)(panels_, records.span());
  HWY_DYNAMIC_DISPATCH(PackPanels)(records, order, panels_.span());
}

}  // namespace som
#endif
