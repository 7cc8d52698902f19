#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "core/base/matrix.h"
#include "core/search/frame.h"

namespace som {

// Units are scored, and ruled out, a tile at a time. A *slot* is tile * kTile + the place in it.
inline constexpr int kTile = 16;

// The score of an unused slot: above every limit, and finite so that arithmetic on it is safe.
inline constexpr float kNoScore = 1e38F;

// One level of a tree, laid out for the scoring kernel.
struct Tiles {
  int64_t count = 0;
  Matrix placed;         // A row a slot.
  Buffer<float> words;   // By tile, then word, then place.
  Buffer<float> slacks;  // By tile: the largest of its slots'. 0 on axes, which give no bound.
  Buffer<float> scales;  // The others by slot.
  Buffer<float> bases;
  Buffer<float> radii;  // Above the units: how far the units of the tile below can be from here.
};

// An order of the units in which each run of 16, of 256 and so on lies close together.
std::vector<int32_t> CompactOrder(const Frame& frame, MatrixView codebook);

// A codebook in tiles. Level 0 holds the units, and slot t of each further level holds the centre
// of tile t of the level below, so that whole tiles can be ruled out. Safe to use from many
// threads.
class TileTree {
 public:
  // Any `order` of the units gives the same results. `codebook` must outlive the tree.
  TileTree(std::shared_ptr<const Frame> frame, MatrixView codebook, std::vector<int32_t> order);

  const Frame& frame() const { return *frame_; }
  MatrixView codebook() const { return codebook_; }
  const std::vector<Tiles>& levels() const { return levels_; }
  std::span<const int32_t> unit_of_slot() const { return order_; }
  std::span<const int32_t> slot_of_unit() const { return slots_; }

  std::span<const int32_t> AllTiles(size_t level) const {
    return std::span(counting_).first(levels_[level].count);
  }

  // False if a unit or the frame is beyond float32, so that every distance has to be measured.
  bool bounds_anything() const { return bounds_anything_; }
  // Whether there are balls with which to rule tiles out.
  bool prunes() const { return bounds_anything_ && levels_.size() > 1; }
  // How many times its score in the frame a unit's true score can be.
  float stretch() const { return stretch_; }

  // For Query::tile_moves. `before` has the same frame and order; its codebook is not read.
  Buffer<float> TileMovesSince(const TileTree& before) const;

  // What rows with missing values need, made when the first one asks.
  struct GapTables {
    // For each level, the squared placed values by tile, then column, then place. One more column
    // holds zeros.
    std::vector<Buffer<float>> squares;
    // For the cosine metric: the largest share of a unit's squared length that each column has.
    std::vector<float> largest_share;
  };
  const GapTables& gap_tables() const;

 private:
  void AddLevel(Matrix placed, Buffer<float> radii);

  std::shared_ptr<const Frame> frame_;
  MatrixView codebook_;
  std::vector<int32_t> order_;
  std::vector<int32_t> slots_;
  std::vector<Tiles> levels_;
  std::vector<int32_t> counting_;
  bool bounds_anything_;
  float stretch_ = 1;
  mutable std::once_flag gap_tables_made_;
  mutable GapTables gap_tables_;
};

}  // namespace som
