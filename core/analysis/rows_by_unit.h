#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/base/buffer.h"
#include "core/search/match.h"

namespace som {

// The rows that each unit wins.
class RowsByUnit {
 public:
  RowsByUnit(const Matches& matches, int32_t units);

  // In rising order.
  std::span<const int64_t> Of(int64_t unit) const {
    return {rows_.data() + starts_[unit], rows_.data() + starts_[unit + 1]};
  }
  // Of all units.
  int64_t rows() const { return starts_.back(); }

 private:
  std::vector<int64_t> starts_;
  Buffer<int64_t> rows_;
};

}  // namespace som
