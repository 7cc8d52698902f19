#include "core/search/winner_tracker.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "core/base/parallel.h"
#include "core/math/sample.h"
#include "core/search/box_search.h"
#include "core/search/chunk_search.h"

namespace som {
namespace {

// Encodings are kept in about this much memory. The other chunks are encoded anew in each pass.
int64_t BytesToKeep(MatrixView rows) { return rows.values().size_bytes() / 2 + (24 << 20); }
int64_t BytesToRemember(MatrixView rows) { return rows.values().size_bytes() / 8 + (32 << 20); }

}  // namespace

WinnerTracker::WinnerTracker(MatrixView rows, Measure measure, int64_t passes)
    : rows_(rows), measure_(std::move(measure)), passes_(passes), winners_(rows.rows(), kNoUnit) {}

std::unique_ptr<TileTree> WinnerTracker::Prepare(MatrixView codebook, int k, bool review) {
  if (passes_done_ == 0) {
    methods_ = MethodsFor(measure_.metric, codebook.rows(), codebook.cols());
    frames_.resize(methods_.size());
  }
  if (review) order_.clear();

  std::vector<std::unique_ptr<TileTree>> trees(methods_.size());
  const auto tree_for = [&](size_t method) -> const TileTree& {
    std::shared_ptr<const Frame>& frame = frames_[method];
    if (!frame) frame = std::make_shared<Frame>(measure_, methods_[method], rows_);
    if (order_.empty()) order_ = CompactOrder(*frame, codebook);
    if (!trees[method]) trees[method] = std::make_unique<TileTree>(frame, codebook, order_);
    return *trees[method];
  };
  if (review) {
    // The first choice is for all passes, and a later one for about as many as it can foresee.
    Searches planned{rows_, codebook.rows(), k, std::max<int64_t>(1, passes_ - passes_done_)};
    if (passes_done_ > 0) {
      planned.passes = std::min(planned.passes, 2 * passes_done_ - 1);
      planned.encoded = method_;
    }
    const size_t method = ChooseMethod(methods_, planned, tree_for);
    if (method != method_) {
      kept_chunks_.clear();
      kept_bytes_ = 0;
    }
    method_ = method;
  }
  kept_chunks_.resize(CeilDiv(rows_.rows(), ChunkRows(tree_for(method_).frame())));
  return std::move(trees[method_]);
}

// How far the units have moved since the last call, against the width of their tiles.
double WinnerTracker::Restlessness(MatrixView codebook) {
  const Matrix before = std::exchange(watched_units_, EvenlySpacedRows(codebook, 32));
  if (!last_tree_) return INFINITY;
  Measure straight = measure_;  // A cosine distance goes with the square of the angle.
  if (straight.metric == Metric::kCosine) straight.metric = Metric::kEuclidean;
  double moves = 0;
  double widths = 0;
  for (int64_t i = 0; i < before.rows(); ++i) {
    const int32_t slot = last_tree_->slot_of_unit()[SpreadRow(i, before.rows(), codebook.rows())];
    const int32_t other = order_[std::min<int64_t>(slot ^ (kTile / 2), codebook.rows() - 1)];
    moves += Distance(straight, watched_units_.row(i), before.row(i));
    widths += Distance(straight, watched_units_.row(i), codebook.row(other));
  }
  return moves > 0 ? moves / widths : 0;
}

WinnerTracker::Plan WinnerTracker::MakePlan(MatrixView codebook) {
  constexpr double kCalm = 0.3;
  constexpr double kWild = 2;
  constexpr int64_t kLongestWithoutReview = 32;

  const double restlessness = Restlessness(codebook);
  const bool overdue = passes_done_ % kLongestWithoutReview == 0;
  if (restlessness < kCalm && !overdue && last_tree_->bounds_anything() &&
      last_tree_->levels()[0].count > 2 &&
      MemoryBytes(*last_tree_, rows_.rows()) <= BytesToRemember(rows_)) {
    return {.remember = true};
  }
  // A codebook changes most at first, so it is also reviewed after 1, 2, 4, 8 and 16 passes.
  const bool review = overdue || (passes_done_ < kLongestWithoutReview &&
                                  std::has_single_bit(static_cast<uint64_t>(passes_done_)));
  // Rows with one winner mostly move on together, so cheap ones are sorted less often.
  const bool dear = last_tree_ && last_tree_->frame().words() * codebook.rows() > 50'000;
  const bool sort = review || dear || passes_done_ % 4 == 0;
  return {.review = review, .guess = restlessness > kWild, .sort = sort};
}

void WinnerTracker::Ready(const TileTree& tree, const Plan& plan, int64_t first_row, bool kept,
                          RowPanels& panels, const std::stop_token& stop) const {
  if (!plan.remember) panels.memory() = {};
  if (plan.guess && tree.prunes()) return Arrange(tree, panels, stop);
  if (!kept || plan.review) {  // The slots are unset, or those of an earlier order.
    std::ranges::transform(panels.rows(), panels.slots().begin(), [&](int32_t row) {
      return tree.slot_of_unit()[std::max(0, winners_[first_row + row])];
    });
  }
  const bool begins_memory = plan.remember && kept && panels.memory().rows() == 0;
  if (begins_memory || (tree.prunes() && (plan.sort || !kept))) {
    panels.SortBySlot(tree.codebook().rows());
  }
  if (begins_memory) panels.memory() = EmptyMemory(tree, panels.size());
}

absl::Status WinnerTracker::SearchInBoxes(MatrixView codebook, Query query, ChunkSink sink,
                                          const std::stop_token& stop) {
  const int64_t chunk_rows =
      boxed_chunks_.empty() ? BoxedRows::ChunkRows(rows_.rows()) : boxed_chunks_[0].size();
  boxed_chunks_.resize(CeilDiv(rows_.rows(), chunk_rows));
  ParallelFor(rows_.rows(), chunk_rows, [&](int64_t begin, int64_t end) {
    BoxedRows& boxed = boxed_chunks_[begin / chunk_rows];
    if (boxed.size() == 0) boxed = BoxedRows(measure_, rows_.Slice(begin, end));
    SearchBoxes(
        codebook, measure_, query, boxed,
        [&](auto rows, auto copy, auto found) { sink(begin, rows, copy, found); }, stop);
  });
  return CheckStop(stop);
}

absl::Status WinnerTracker::Search(MatrixView codebook, Query query, ChunkSink sink,
                                   const std::stop_token& stop) {
  if (BoxesSuit(measure_, rows_, codebook.rows(), query.k)) {
    return SearchInBoxes(codebook, query, sink, stop);
  }
  Plan plan = MakePlan(codebook);
  if (!plan.remember) last_tree_.reset();
  std::unique_ptr<TileTree> tree = Prepare(codebook, query.k, plan.review);
  plan.remember &= tree->bounds_anything();
  const Buffer<float> tile_moves =
      plan.remember ? tree->TileMovesSince(*last_tree_) : Buffer<float>();
  query.tile_moves = tile_moves;
  if (query.report == Report::kNewWinners && (plan.guess || !slots_are_winners_)) {
    query.report = Report::kWinners;
  }
  const int64_t chunk_rows = ChunkRows(tree->frame());
  ParallelFor(rows_.rows(), chunk_rows, [&](int64_t begin, int64_t end) {
    if (stop.stop_requested()) return;
    RowPanels& panels = kept_chunks_[begin / chunk_rows];
    const bool kept = panels.size() > 0;
    if (!kept) panels = RowPanels(tree->frame(), rows_.Slice(begin, end));
    Ready(*tree, plan, begin, kept, panels, stop);
    const auto take = [&](auto rows, auto found) { sink(begin, rows, {}, found); };
    SearchChunk(*tree, query, panels, take, stop);
    if (kept) return;
    if (kept_bytes_ < BytesToKeep(rows_)) {
      kept_bytes_ += panels.bytes();
    } else {
      panels = {};
    }
  });
  last_tree_ = std::move(tree);
  ++passes_done_;
  slots_are_winners_ = query.report != Report::kMatches;
  return CheckStop(stop);
}

absl::Status WinnerTracker::Update(MatrixView codebook, MoveSink sink,
                                   const std::stop_token& stop) {
  const auto report = [&](int64_t first_row, std::span<const int32_t> rows, MatrixView copy,
                          MatrixSpan<const Match> found) {
    for (const int32_t row : rows) __builtin_prefetch(&winners_[first_row + row]);
    Buffer<Move> moves(rows.size());
    size_t count = 0;
    for (size_t i = 0; i < rows.size(); ++i) {
      const int64_t row = first_row + rows[i];
      const int32_t winner = found(i, 0).unit;
      const int32_t earlier = std::exchange(winners_[row], winner);
      moves[count] = {row, copy.rows() > 0 ? &copy(i, 0) : &rows_(row, 0), earlier, winner};
      count += earlier != winner;
    }
    sink({moves.data(), count});
  };
  return Search(codebook, {Report::kNewWinners}, report, stop);
}

absl::StatusOr<Matches> WinnerTracker::FindNearest(MatrixView codebook, int k,
                                                   const std::stop_token& stop) {
  Matches matches = Matches::Uninitialized(rows_.rows(), k);
  const auto store = [&](int64_t first_row, std::span<const int32_t> rows, MatrixView /*copy*/,
                         MatrixSpan<const Match> found) {
    StoreMatches(rows, found, matches.span().Slice(first_row, matches.rows()));
  };
  SOM_RETURN_IF_ERROR(Search(codebook, {Report::kMatches, k}, store, stop));
  return matches;
}

}  // namespace som
