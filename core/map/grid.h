#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/base/enum_names.h"
#include "core/base/status.h"

namespace som {

enum class Lattice { kHexa, kRect };
constexpr EnumNames<2> NamesOf(Lattice) { return {"hexa", "rect"}; }

// A cylinder joins the last column to the first; a toroid also the last row. Layers never wrap.
enum class Shape { kSheet, kCyl, kToroid };
constexpr EnumNames<3> NamesOf(Shape) { return {"sheet", "cyl", "toroid"}; }

// How steps on the grid add up. On hexa, both of the last two count steps from unit to unit.
enum class GridMetric { kEuclidean, kManhattan, kChebyshev };
constexpr EnumNames<3> NamesOf(GridMetric) { return {"euclidean", "manhattan", "chebyshev"}; }

// On a rect grid, whether units that share only a corner touch. Hexa units touch 6 either way.
enum class Adjacency { kWithDiagonals, kSidesOnly };

struct GridSize {
  int32_t rows = 1;
  int32_t cols = 1;
  int32_t layers = 1;

  bool operator==(const GridSize&) const = default;
};

struct GridSpec {
  GridSize size;
  Lattice lattice = Lattice::kHexa;
  Shape shape = Shape::kSheet;
  GridMetric metric = GridMetric::kEuclidean;

  bool operator==(const GridSpec&) const = default;
};

struct Cell {
  int32_t row = 0;
  int32_t col = 0;
  int32_t layer = 0;

  bool operator==(const Cell&) const = default;
};

// Where the units are. They are numbered down the columns, then across, then by layer.
// On hexa, odd rows sit half a step to the right.
class Grid {
 public:
  Grid() = default;  // One unit.
  static absl::StatusOr<Grid> Create(const GridSpec& spec);

  const GridSpec& spec() const { return spec_; }
  int32_t rows() const { return spec_.size.rows; }
  int32_t cols() const { return spec_.size.cols; }
  int32_t layers() const { return spec_.size.layers; }
  int32_t units() const { return rows() * cols() * layers(); }
  bool is_hexa() const { return spec_.lattice == Lattice::kHexa; }
  bool wraps_cols() const { return spec_.shape != Shape::kSheet; }
  bool wraps_rows() const { return spec_.shape == Shape::kToroid; }

  int32_t UnitAt(Cell cell) const { return cell.row + rows() * (cell.col + cols() * cell.layer); }
  Cell CellOf(int32_t unit) const {
    return {unit % rows(), unit / rows() % cols(), unit / rows() / cols()};
  }

  // x, y and z, with neighbours one apart.
  std::array<double, 3> Position(int32_t unit) const;

  // In the grid's metric and the short way round. Exact, so it can be compared with a radius.
  double SquaredDistance(Cell a, Cell b) const { return SquaredDistance(a, b, spec_.metric); }

  // The moves from `cell` to the places that touch it, as if the grid had no edges.
  std::vector<Cell> Steps(Cell cell, Adjacency adjacency) const;
  // Where a step leads: across the seam where the grid wraps, and nowhere past an edge.
  std::optional<Cell> Move(Cell cell, Cell step) const;

  bool Touch(Cell a, Cell b, Adjacency adjacency) const;
  bool Touch(int32_t a, int32_t b, Adjacency adjacency) const {
    return Touch(CellOf(a), CellOf(b), adjacency);
  }
  // The other units that touch `unit`, in rising order.
  std::vector<int32_t> Neighbors(int32_t unit, Adjacency adjacency) const;

  bool operator==(const Grid&) const = default;

 private:
  double SquaredDistance(Cell a, Cell b, GridMetric metric) const;

  GridSpec spec_;
};

// "11x6", or "4x3x2" with layers.
std::string ToString(const GridSize& size);

}  // namespace som
