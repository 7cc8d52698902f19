#include "core/train/grid_pulls.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/base/parallel.h"
#include "core/train/sweep.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/train/grid_pulls.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

#include "core/math/simd-inl.h"
#include "hwy/contrib/math/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace som::HWY_NAMESPACE {

// Copies lines of `length` end to end. It may overrun each by less than a vector.
void JoinLines(const float* table, std::span<const int64_t> places, int64_t length, float* out) {
  const hn::CappedTag<float, kUnitGroup> tag;
  for (const int64_t place : places) {
    for (int64_t i = 0; i < length; i += hn::Lanes(tag)) {
      hn::StoreU(hn::LoadU(tag, table + place + i), tag, out + i);
    }
    out += length;
  }
}

void PullsAt(const Neighborhood& neighborhood, double radius, float rate, const float* squares,
             std::span<float> pulls) {
  const hn::CappedTag<float, kUnitGroup> tag;
  using Vec = hn::Vec<decltype(tag)>;
  const auto all = [&](double value) HWY_ATTR { return hn::Set(tag, static_cast<float>(value)); };
  // Squared grid distances are whole numbers, so these limits are exact.
  const double reach = neighborhood.Reach(radius);
  const Vec limit = all(std::floor(std::min(reach * reach, 2 * kFaintExponent * radius * radius)));
  const Vec inner = all(std::floor(radius * radius));
  const Vec inverse = all(1 / std::max(1e-3, radius * radius));
  const auto fill = [&](auto shape) HWY_ATTR {
    for (size_t unit = 0; unit < pulls.size(); unit += hn::Lanes(tag)) {
      const Vec square = hn::Load(tag, squares + unit);
      const Vec pull = shape(hn::Min(square, limit)) * all(rate);
      hn::Store(hn::IfThenElseZero(square <= limit, pull), tag, pulls.data() + unit);
    }
  };
  const Vec slope = inverse * all(-0.5);
  switch (neighborhood.kind) {
    case NeighborhoodKind::kGaussian:
    case NeighborhoodKind::kCutgauss:
      return fill([&](Vec square) HWY_ATTR { return hn::Exp(tag, square * slope); });
    case NeighborhoodKind::kBubble:
      return fill([&](Vec /*square*/) HWY_ATTR { return all(1); });
    case NeighborhoodKind::kEp:
      return fill([&](Vec square) HWY_ATTR { return hn::Max(all(0), all(1) - square * inverse); });
    case NeighborhoodKind::kMexicanHat:
      return fill([&](Vec square) HWY_ATTR {
        return (all(1) + square * slope * all(0.5)) * hn::Exp(tag, square * slope);
      });
    case NeighborhoodKind::kDoubleCylinder:
      return fill([&](Vec square) HWY_ATTR {
        return hn::IfThenElse(square <= inner, all(1), all(neighborhood.ring_level));
      });
  }
}

}  // namespace som::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace som {

HWY_EXPORT(JoinLines);
HWY_EXPORT(PullsAt);

GridPulls::GridPulls(const Grid& grid, const Neighborhood& neighborhood)
    : neighborhood_(neighborhood),
      line_(grid.rows() > 1 ? grid.rows() : grid.cols()),
      squares_(RoundUp(grid.units(), kUnitGroup) + kUnitGroup, 0) {
  const Cell last = grid.CellOf(grid.units() - 1);
  const auto place = [&](Cell cell) {
    return cell.row + (2 * last.row + 1) * (cell.col + (2 * last.col + int64_t{1}) * cell.layer);
  };
  const int32_t parities = grid.is_hexa() ? 2 : 1;
  for (int32_t parity = 0; parity < parities; ++parity) {
    // Any pair of cells with this offset and parity will do, even one that is off the grid.
    const Cell winner{.row = parity + 2 * grid.rows()};
    for (int32_t layer = -last.layer; layer <= last.layer; ++layer) {
      for (int32_t col = -last.col; col <= last.col; ++col) {
        for (int32_t row = -last.row; row <= last.row; ++row) {
          table_.push_back(grid.SquaredDistance(winner, {winner.row + row, col, layer}));
        }
      }
    }
  }
  const int64_t per_parity = std::ssize(table_) / parities;
  table_.resize(table_.size() + kUnitGroup);
  for (int32_t unit = 0; unit < grid.units(); ++unit) {
    const Cell cell = grid.CellOf(unit);
    origins_.push_back(cell.row % parities * per_parity + place(last) - place(cell));
    if (unit % line_ == 0) places_.push_back(place(cell));
  }
}

void GridPulls::Set(int32_t winner, double radius, double rate, std::span<float> pulls) {
  HWY_DYNAMIC_DISPATCH(JoinLines)(&table_[origins_[winner]], places_, line_, squares_.data());
  std::fill_n(&squares_[origins_.size()], kUnitGroup, std::numeric_limits<float>::infinity());
  HWY_DYNAMIC_DISPATCH(PullsAt)(neighborhood_, radius, rate, squares_.data(), pulls);
}

}  // namespace som
#endif
