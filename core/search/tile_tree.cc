#include "core/search/tile_tree.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "core/base/parallel.h"
#include "core/search/balls.h"

namespace som {
namespace {

// Up to this many tiles, scoring them all is cheaper than choosing among them.
constexpr int64_t kFewTiles = 10;
// Where rows are sorted and have limits anyway, another level pays sooner.
constexpr int64_t kFewTilesOfCenters = 4;

void Partition(MatrixView placed, std::span<int32_t> members) {
  const int64_t size = std::ssize(members);
  if (size <= kTile) return;
  int64_t run = kTile;
  while (run * kTile < size) run *= kTile;
  const int64_t count = (CeilDiv(size, run) / 2) * run;
  SplitInTwo(placed, members, count);
  ParallelFor(2, size * placed.cols() > (1 << 15) ? 1 : 2, [&](int64_t begin, int64_t end) {
    if (begin == 0) Partition(placed, members.first(count));
    if (end == 2) Partition(placed, members.subspan(count));
  });
}

// Writes convert(value) for the first `count` columns of the rows, which start a tile, in the
// layout of tiles that have `columns` columns.
template <typename Convert>
void Interleave(MatrixView rows, int64_t count, int64_t columns, float* tiles, Convert convert) {
  for (int64_t slot = 0; slot < rows.rows(); ++slot) {
    float* place = tiles + slot / kTile * columns * kTile + slot % kTile;
    for (int64_t j = 0; j < count; ++j) place[j * kTile] = convert(rows(slot, j));
  }
}

}  // namespace

std::vector<int32_t> CompactOrder(const Frame& frame, MatrixView codebook) {
  std::vector<int32_t> order(codebook.rows());
  std::iota(order.begin(), order.end(), 0);
  if (codebook.rows() > 2 * kTile && codebook.cols() < (1 << 14))
    Partition(frame.Place(codebook).vectors, order);
  return order;
}

TileTree::TileTree(std::shared_ptr<const Frame> frame, MatrixView codebook,
                   std::vector<int32_t> order)
    : frame_(std::move(frame)),
      codebook_(codebook),
      order_(std::move(order)),
      slots_(order_.size()),
      counting_(CeilDiv(codebook.rows(), kTile)),
      bounds_anything_(frame_->bounds_anything()) {
  std::iota(counting_.begin(), counting_.end(), 0);
  for (int32_t slot = 0; slot < std::ssize(order_); ++slot) slots_[order_[slot]] = slot;

  Placed units = frame_->Place(codebook, order_);
  // A unit without a direction lies at the origin, with a score of 1 where the true one is 2.
  if (units.any_unbounded) stretch_ = 2.01F;
  AddLevel(std::move(units.vectors), {});

  for (int64_t run = kTile;
       bounds_anything_ && levels_.back().count > (run == kTile ? kFewTiles : kFewTilesOfCenters);
       run *= kTile) {
    const MatrixView all = levels_[0].placed;
    Matrix centers = Matrix::Uninitialized(levels_.back().count, all.cols());
    Buffer<float> radii(RoundUp(centers.rows(), kTile), 0);
    ParallelFor(
        centers.rows(), CeilDiv(1 << 15, run * all.cols()), [&](int64_t begin, int64_t end) {
          for (int64_t i = begin; i < end; ++i) {
            radii[i] = EncloseInBall(frame_->measure().metric,
                                     all.Slice(i * run, std::min(all.rows(), (i + 1) * run)),
                                     centers.row(i));
          }
        });
    AddLevel(std::move(centers), std::move(radii));
  }
}

void TileTree::AddLevel(Matrix placed, Buffer<float> radii) {
  const int64_t words = frame_->words();
  Tiles& tiles = levels_.emplace_back();
  tiles.count = CeilDiv(placed.rows(), kTile);
  tiles.words.resize(tiles.count * words * kTile);
  std::ranges::fill(std::span(tiles.words).last(words * kTile), 0.0F);
  tiles.slacks.assign(tiles.count, 0);
  tiles.scales.assign(tiles.count * kTile, 0);
  tiles.bases.assign(tiles.count * kTile, kNoScore);
  bounds_anything_ &= frame_->EncodePlaced(placed, [&](int64_t first, MatrixView records) {
    Interleave(records, words, words, &tiles.words[first * words], std::identity());
    for (int64_t i = 0; i < records.rows(); ++i) {
      tiles.scales[first + i] = records(i, words);
      const float base = tiles.bases[first + i] = records(i, words + 1);
      float& slack = tiles.slacks[(first + i) / kTile];
      if (frame_->method().axes == 0) slack = std::max(slack, frame_->Slack(base));
    }
  });
  tiles.placed = std::move(placed);
  tiles.radii = std::move(radii);
}

Buffer<float> TileTree::TileMovesSince(const TileTree& before) const {
  const MatrixView then = before.levels_[0].placed;
  const MatrixView now = levels_[0].placed;
  Buffer<float> moves(RoundUp(levels_[0].count, kTile), 0);
  ParallelFor(levels_[0].count, CeilDiv(1 << 11, now.cols()), [&](int64_t begin, int64_t end) {
    for (int64_t tile = begin; tile < end; ++tile) {
      const int64_t last = std::min(now.rows(), (tile + 1) * kTile);
      moves[tile] = LongestMove(frame_->measure().metric, then.Slice(tile * kTile, last),
                                now.Slice(tile * kTile, last));
    }
  });
  return moves;
}

const TileTree::GapTables& TileTree::gap_tables() const {
  std::call_once(gap_tables_made_, [&] {
    const int64_t features = frame_->features();
    for (const Tiles& tiles : levels_) {
      Buffer<float>& squares =
          gap_tables_.squares.emplace_back(tiles.count * (features + 1) * kTile, 0);
      Interleave(tiles.placed, features, features + 1, squares.data(),
                 [](float value) { return value * value; });
    }
    if (frame_->measure().metric != Metric::kCosine) return;
    std::vector<float>& largest = gap_tables_.largest_share;
    largest.resize(frame_->features());
    for (int64_t slot = 0; slot < codebook_.rows(); ++slot) {
      for (size_t j = 0; j < largest.size(); ++j) {
        const float size = std::abs(levels_[0].placed(slot, j) + frame_->center()[j]) + 1e-6F;
        largest[j] = std::max(largest[j], size * size);
      }
    }
  });
  return gap_tables_;
}

}  // namespace som
