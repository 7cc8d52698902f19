#include "core/plot/tiling.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/math/principal_axes.h"

namespace som::plot {
namespace {

constexpr int32_t kLongestStraightChain = 12;
constexpr double kHexaRowStep = std::numbers::sqrt3 / 2;

// For each unit of neural gas, its number in reading order on rows of `across`. Similar units come
// together: the rows are cut along the second principal axis, and each is sorted along the first.
std::vector<int32_t> SeatsOf(MatrixView codebook, int64_t across) {
  const int count = std::min<int64_t>(2, codebook.cols());
  const Eigenpairs axes = PrincipalAxes(codebook, SummarizeColumns(codebook), count).value();
  MatrixOf<double> scores(codebook.rows(), count);
  for (int64_t unit = 0; unit < codebook.rows(); ++unit) {
    for (int axis = 0; axis < count; ++axis) {
      const std::span<const float> row = codebook.row(unit);
      scores(unit, axis) = std::inner_product(row.begin(), row.end(), &axes.vectors(axis, 0), 0.0);
    }
  }
  std::vector<int32_t> order(codebook.rows());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](int32_t unit) { return scores(unit, count - 1); });
  for (int64_t first = 0; first < std::ssize(order); first += across) {
    std::ranges::stable_sort(
        std::span(order).subspan(first, std::min(across, std::ssize(order) - first)), {},
        [&](int32_t unit) { return scores(unit, 0); });
  }
  std::vector<int32_t> seats(order.size());
  for (size_t seat = 0; seat < order.size(); ++seat) seats[order[seat]] = seat;
  return seats;
}

Point OnSeat(int32_t seat, int32_t across) {
  const int32_t row = seat / across;
  return {seat % across + 0.5, row + 0.5};
}

}  // namespace

Tiling::Tiling(const Map& map) : grid_(map.grid) {
  const int32_t units = grid_.units();
  std::vector<int32_t> seats;
  if (!map.ordered) {
    form_ = Form::kLoose;
    outline_ = Outline::kDisc;
    across_ = std::ceil(std::sqrt(units));
    seats = SeatsOf(map.codebook, across_);
  } else if (grid_.layers() == 1 && (grid_.rows() == 1 || grid_.cols() == 1)) {
    form_ = Form::kChain;
    across_ = units <= kLongestStraightChain ? units + 1 : std::ceil(std::sqrt(2.2 * units));
  } else {
    outline_ = grid_.is_hexa() ? Outline::kHexagon : Outline::kSquare;
    const double rows_of_layers =
        std::floor(std::sqrt(1.0 * grid_.layers() * grid_.cols() / grid_.rows()));
    across_ = std::ceil(grid_.layers() / std::max(1.0, rows_of_layers));
    const double longest = std::max(1.0 * across_ * grid_.cols(), rows_of_layers * grid_.rows());
    if (grid_.layers() > 1) gap_ = 0.1 + 0.055 * longest;
  }

  const Point half{0.5, outline_ == Outline::kHexagon ? std::numbers::inv_sqrt3 : 0.5};
  for (int32_t unit = 0; unit < units; ++unit) {
    const Point center = form_ == Form::kGrid    ? OnGrid(grid_.CellOf(unit))
                         : form_ == Form::kChain ? OnChain(unit)
                                                 : OnSeat(seats[unit], across_);
    centers_.push_back(center);
    extent_ = {std::max(extent_.width, center.x + half.x),
               std::max(extent_.height, center.y + half.y)};
  }
  // The U-matrix has cells on the seams.
  if (grid_.wraps_cols()) extent_.width += 0.25;
  if (grid_.wraps_rows()) extent_.height += 0.25;
}

// Also for the row and the column just past the edges.
Point Tiling::OnGrid(Cell cell) const {
  if (grid_.is_hexa()) {
    return {cell.col + 0.5 + 0.5 * (cell.row & 1),
            cell.row * kHexaRowStep + std::numbers::inv_sqrt3};
  }
  const Box above = AboveLayer(cell.layer);
  return {above.left + cell.col + 0.5, above.bottom() + cell.row + 0.5};
}

// Each run is followed by one unit that leads down to the next, so that neighbours always touch.
Point Tiling::OnChain(int64_t index) const {
  const int64_t run = index / (across_ + 1);
  const int64_t along = index % (across_ + 1);
  const int64_t col = std::min<int64_t>(along, across_ - 1);
  return {(run % 2 == 0 ? col : across_ - 1 - col) + 0.5, 2 * run + (along == across_ ? 1.5 : 0.5)};
}

Box Tiling::AboveLayer(int32_t layer) const {
  const int32_t row = layer / across_;
  return {layer % across_ * (grid_.cols() + 0.6 * gap_), row * (grid_.rows() + gap_),
          1.0 * grid_.cols(), gap_};
}

std::vector<Link> Tiling::LinksOf(int32_t unit) const {
  std::vector<Link> links;
  if (form_ == Form::kChain) {
    const int32_t last = grid_.units() - 1;
    const bool ring = grid_.rows() == 1 ? grid_.wraps_cols() : grid_.wraps_rows();
    if (unit > 0) links.push_back({unit - 1, Center(unit - 1) - Center(unit)});
    if (unit == 0 && ring) links.push_back({last, {-1, 0}, true});
    if (unit < last || ring) {
      links.push_back({unit < last ? unit + 1 : 0, OnChain(unit + 1) - Center(unit), unit == last});
    }
  } else if (form_ == Form::kGrid) {
    const Cell cell = grid_.CellOf(unit);
    for (const Cell step : grid_.Steps(cell, Adjacency::kSidesOnly)) {
      const std::optional<Cell> next = grid_.Move(cell, step);
      if (!next || step.layer != 0) continue;
      const Cell straight{cell.row + step.row, cell.col + step.col, cell.layer};
      links.push_back({grid_.UnitAt(*next), OnGrid(straight) - Center(unit), *next != straight});
    }
  }
  return links;
}

Point Tiling::Way(int32_t from, int32_t to) const {
  Point way = Center(to) - Center(from);
  if (form_ != Form::kGrid || grid_.layers() > 1) return way;
  if (grid_.wraps_cols()) way.x = std::remainder(way.x, grid_.cols());
  if (grid_.wraps_rows()) {
    way.y = std::remainder(way.y, grid_.rows() * (grid_.is_hexa() ? kHexaRowStep : 1));
  }
  return way;
}

Point Tiling::UMatrixCenter(int64_t row, int64_t col, int32_t layer) const {
  if (form_ == Form::kChain) {
    const int64_t index = grid_.rows() == 1 ? col : row;
    return (OnChain(index / 2) + OnChain((index + 1) / 2)) * 0.5;
  }
  // On hexa, the rows of cells are shifted by 0, 1, 2 and 1 quarters of a step.
  const double shift = grid_.is_hexa() ? 0.25 * (row % 4 == 3 ? 1 : row % 4) : 0;
  return OnGrid({0, 0, layer}) +
         Point{0.5 * col + shift, 0.5 * row * (grid_.is_hexa() ? kHexaRowStep : 1)};
}

Placement Tiling::Fit(const Box& box) const {
  return {{box.left, box.top}, std::min(box.width / extent_.width, box.height / extent_.height)};
}

}  // namespace som::plot
