#pragma once

#include <cstdint>
#include <span>

#include "core/base/matrix.h"
#include "core/search/frame.h"

namespace som {

// Rows are searched side by side, in panels of this many.
inline constexpr int kPanel = 16;

// A chunk of rows, encoded and transposed for the search. Each has a *position*, and the positions
// can be sorted so that the rows of a panel need the same units.
class RowPanels {
 public:
  RowPanels() = default;
  // In their own order, with slots of 0. `rows` must outlive the panels.
  RowPanels(const Frame& frame, MatrixView rows);

  MatrixView source() const { return source_; }
  int64_t size() const { return source_.rows(); }
  int64_t bytes() const;

  // The record at a position: its values are kPanel apart.
  const float* record(int64_t position) const {
    return &panels_(position / kPanel, position % kPanel);
  }
  const Gaps& gaps() const { return gaps_; }

  // Both by position, and padded to whole panels by repeating the last row. A slot says where to
  // look first: any gives the same result, and a near one gives it sooner.
  std::span<const int32_t> rows() const { return rows_; }
  std::span<int32_t> slots() { return slots_; }

  // Also forgets the memory.
  void SortBySlot(int64_t slot_count);

  // What the search may keep for each of its groups from pass to pass. Empty, or a row a group.
  Matrix& memory() { return memory_; }

 private:
  MatrixView source_;
  Matrix panels_;  // A row a panel.
  Matrix memory_;
  Gaps gaps_;
  Buffer<int32_t> rows_;
  Buffer<int32_t> slots_;
};

}  // namespace som
