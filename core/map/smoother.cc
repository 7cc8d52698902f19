#include "core/map/smoother.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "core/base/parallel.h"
#include "core/math/gemm.h"

namespace som {
namespace {

// Columns of the values that one task takes, so that a line of them stays in the cache.
constexpr int64_t kTaskWidth = 96;

// The weights between two parallel lines of units. They depend only on the offset along the line,
// so they form a Toeplitz matrix, which is kept as its diagonals.
class Taps {
 public:
  // weight(to, from) is asked for pairs in which one of the two is 0.
  template <typename Weight>
  Taps(int64_t length, Weight weight) : length_(length), diagonals_(2 * length - 1) {
    for (int64_t offset = 1 - length; offset < length; ++offset) {
      const double tap = weight(std::max<int64_t>(0, -offset), std::max<int64_t>(0, offset));
      diagonals_[offset + length - 1] = tap;
      if (tap == 0) continue;
      if (bands_.empty() || bands_.back().second + 2 < offset) bands_.emplace_back(offset, offset);
      bands_.back().second = offset;
    }
  }

  // to += taps * from, for lines whose units are `stride` apart.
  void AddProduct(const double* from, double* to, int64_t stride, int64_t width) const {
    constexpr int64_t kBlock = 12;
    for (int64_t first = 0; first < length_; first += kBlock) {
      const int64_t count = std::min(kBlock, length_ - first);
      int64_t done = 0;
      for (const auto& [lowest, highest] : bands_) {
        const int64_t begin = std::max(done, first + lowest);
        const int64_t end = std::min(length_, first + count + highest);
        if (begin >= end) continue;
        MultiplyAdd({count, end - begin, width}, {&diagonals_[begin - first + length_ - 1], -1, 1},
                    {from + begin * stride, stride}, {to + first * stride, stride});
        done = end;
      }
    }
  }

 private:
  int64_t length_;
  std::vector<double> diagonals_;
  std::vector<std::pair<int64_t, int64_t>> bands_;  // The ranges of offsets that have any weight.
};

// The units along one axis of the grid: `length` of them, `step` unit numbers apart.
struct Axis {
  int64_t length;
  int64_t step;
};

// Part of one line of units: `width` columns of the values, from `offset` on.
struct LinePart {
  int64_t first_unit;
  int64_t column;
  int64_t offset;
  int64_t stride;
  int64_t width;
};

// Clears `out` and calls add(part) for all parts of all lines along `axis`, in parallel.
void ForEachLinePart(Axis axis, MatrixSpan<double> out,
                     absl::FunctionRef<void(const LinePart&)> add) {
  const int64_t parts = CeilDiv(out.cols(), kTaskWidth);
  const int64_t tasks = out.rows() / axis.length * parts;
  const int64_t work = axis.length * axis.length * std::min(kTaskWidth, out.cols());
  ParallelFor(tasks, CeilDiv(1 << 17, work), [&](int64_t begin, int64_t end) {
    for (int64_t task = begin; task < end; ++task) {
      const int64_t line = task / parts;
      const int64_t unit = line % axis.step + line / axis.step * axis.step * axis.length;
      const int64_t column = task % parts * kTaskWidth;
      const LinePart part{unit, column, unit * out.cols() + column, axis.step * out.cols(),
                          std::min(kTaskWidth, out.cols() - column)};
      for (int64_t i = 0; i < axis.length; ++i) {
        std::fill_n(out.data() + part.offset + i * part.stride, part.width, 0.0);
      }
      add(part);
    }
  });
}

void AddProduct(const Taps& taps, const LinePart& part, const double* from, double* to) {
  taps.AddProduct(from + part.offset, to + part.offset, part.stride, part.width);
}

void Convolve(Axis axis, const Taps& taps, const MatrixOf<double>& from, MatrixOf<double>& to) {
  ForEachLinePart(axis, to,
                  [&](const LinePart& part) { AddProduct(taps, part, from.data(), to.data()); });
}

}  // namespace

Smoother::Smoother(const Grid& grid, const Neighborhood& neighborhood, int64_t width)
    : grid_(grid),
      neighborhood_(neighborhood),
      values_(grid.units(), PaddedWidth<double>(width)),
      scratch_(MatrixOf<double>::Uninitialized(values_.rows(), values_.cols())) {}

void Smoother::Smooth(double radius, const std::stop_token& stop) {
  if (neighborhood_.kind == NeighborhoodKind::kGaussian &&
      grid_.spec().metric == GridMetric::kEuclidean) {
    SmoothByAxis(radius);
  } else {
    SmoothByRow(radius, stop);
  }
}

// A Gaussian is the product of one along each axis. On hexa that holds separately for the rows of
// a unit's own parity, and for the others, which are shifted by half a step.
void Smoother::SmoothByAxis(double radius) {
  const bool hexa = grid_.is_hexa();
  const auto pull = [&](double squared) { return neighborhood_.At(squared, radius); };
  const auto pull_between = [&](Cell a, Cell b) { return pull(grid_.SquaredDistance(a, b)); };
  constexpr double kSquaredShift = 0.25;  // Between hexa rows of unlike parity,
  constexpr double kSquaredRise = 0.75;   // and between one row and the next.

  const Axis down{grid_.rows(), 1};
  const Taps like_rows(down.length, [&](int32_t to, int32_t from) {
    return hexa && (to + from) % 2 == 1 ? 0 : pull_between({.row = to}, {.row = from});
  });
  Convolve(down, like_rows, values_, scratch_);

  std::vector<Taps> shifted;  // For an even row, then for an odd one.
  if (hexa && grid_.rows() > 1) {
    const Taps unlike_rows(down.length, [&](int32_t to, int32_t from) {
      if ((to + from) % 2 == 0) return 0.0;
      return pull(grid_.SquaredDistance({.row = to}, {.row = from}) - kSquaredShift);
    });
    if (other_parity_.rows() == 0) other_parity_ = scratch_;
    Convolve(down, unlike_rows, values_, other_parity_);
    for (const int32_t parity : {0, 1}) {
      shifted.emplace_back(grid_.cols(), [&](int32_t to, int32_t from) {
        return pull(grid_.SquaredDistance({parity, to}, {1 - parity, from}) - kSquaredRise);
      });
    }
  }

  const Axis across{grid_.cols(), grid_.rows()};
  const Taps columns(across.length, [&](int32_t to, int32_t from) {
    return pull_between({.col = to}, {.col = from});
  });
  ForEachLinePart(across, values_, [&](const LinePart& part) {
    AddProduct(columns, part, scratch_.data(), values_.data());
    if (shifted.empty()) return;
    AddProduct(shifted[part.first_unit % 2], part, other_parity_.data(), values_.data());
  });

  if (grid_.layers() == 1) return;
  const Axis through{grid_.layers(), grid_.rows() * grid_.cols()};
  const Taps layers(through.length, [&](int32_t to, int32_t from) {
    return pull_between({.layer = to}, {.layer = from});
  });
  Convolve(through, layers, values_, scratch_);
  std::swap(values_, scratch_);
}

// Any neighbourhood: each row of the grid takes from each row within reach.
void Smoother::SmoothByRow(double radius, const std::stop_token& stop) {
  const int32_t rows = grid_.rows();
  // Hexa rows are less than a step apart.
  const double reach = std::ceil(neighborhood_.Reach(radius) / std::sqrt(0.75));

  struct Source {
    Cell step;
    int32_t parity;  // Of the row that takes.
    Taps taps;
  };
  std::vector<Source> sources;
  for (int32_t layer = 1 - grid_.layers(); layer < grid_.layers(); ++layer) {
    for (int32_t row = grid_.wraps_rows() ? 0 : 1 - rows; row < rows; ++row) {
      const int32_t gap = grid_.wraps_rows() ? std::min(row, rows - row) : std::abs(row);
      if (gap > reach || std::abs(layer) > reach) continue;
      for (int32_t parity = 0; parity < (grid_.is_hexa() ? 2 : 1); ++parity) {
        // Any pair of rows with this step and parity will do, even one that is off the grid.
        const int32_t to_row = parity + 2 * rows;
        const auto weight = [&](int32_t to, int32_t from) {
          return neighborhood_.At(grid_.SquaredDistance({to_row, to}, {to_row + row, from, layer}),
                                  radius);
        };
        sources.push_back({{row, 0, layer}, parity, Taps(grid_.cols(), weight)});
      }
    }
  }

  ForEachLinePart({grid_.cols(), rows}, scratch_, [&](const LinePart& part) {
    const Cell to = grid_.CellOf(part.first_unit);
    for (const Source& source : sources) {
      const std::optional<Cell> from = grid_.Move(to, source.step);
      if (!from || (grid_.is_hexa() && source.parity != to.row % 2)) continue;
      if (stop.stop_requested()) return;
      source.taps.AddProduct(&values_(grid_.UnitAt(*from), part.column),
                             scratch_.data() + part.offset, part.stride, part.width);
    }
  });
  std::swap(values_, scratch_);
}

}  // namespace som
