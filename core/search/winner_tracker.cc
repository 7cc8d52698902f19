#include "core/search/winner_tracker.h"

#include <algorithm>
#include <array>
#include <bit>

#include "core/base/parallel.h"
#include "core/search/chunk_search.h"

namespace som {
namespace {

// Encodings are kept in about this much memory. The other chunks are encoded anew in each pass.
int64_t BytesToKeep(MatrixView rows) { return rows.values().size_bytes() / 5 * 2 + (32 << 20); }

}  // namespace

WinnerTracker::WinnerTracker(MatrixView rows, Measure measure, int64_t passes)
    : rows_(rows), measure_(std::move(measure)), passes_(passes), winners_(rows.rows(), kNoUnit) {}

std::unique_ptr<TileTree> WinnerTracker::Prepare(MatrixView codebook, int k) {
  if (passes_done_ == 0) {
    methods_ = MethodsFor(measure_.metric, codebook.rows(), codebook.cols());
    frames_.resize(methods_.size());
  }
  // A codebook changes most at first, so the choices are reviewed after 0, 1, 2, 4, ... passes.
  const bool review = std::popcount(static_cast<uint64_t>(passes_done_)) <= 1;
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
    const int64_t passes_left = std::max<int64_t>(1, passes_ - passes_done_);
    const size_t method = ChooseMethod(methods_, rows_, codebook.rows(), k, passes_left, tree_for);
    if (method != method_) {
      kept_chunks_.clear();
      kept_bytes_ = 0;
    }
    method_ = method;
  }
  kept_chunks_.resize(CeilDiv(rows_.rows(), ChunkRows(tree_for(method_).frame())));
  return std::move(trees[method_]);
}

absl::Status WinnerTracker::Search(MatrixView codebook, int k, bool distances, ChunkSink sink,
                                   const std::stop_token& stop) {
  const std::unique_ptr<TileTree> tree = Prepare(codebook, k);
  const int64_t chunk_rows = ChunkRows(tree->frame());
  ParallelFor(rows_.rows(), chunk_rows, [&](int64_t begin, int64_t end) {
    if (stop.stop_requested()) return;
    const MatrixView chunk = rows_.Slice(begin, end);
    EncodedVectors& encoded = kept_chunks_[begin / chunk_rows];
    const bool kept = !encoded.info.empty();
    if (!kept) encoded = tree->frame().Encode(chunk);
    // The first update can move the units so far that the winners before it mislead.
    const std::span<const int32_t> earlier =
        winners().subspan(begin, passes_done_ > 1 ? end - begin : 0);
    SearchChunk(
        *tree, {chunk, encoded, k, distances}, earlier,
        [&](std::span<const Pick> picks, MatrixSpan<const Match> found) {
          sink(begin, picks, found);
        },
        stop);
    if (kept) return;
    if (kept_bytes_ < BytesToKeep(rows_)) {
      kept_bytes_ += encoded.bytes();
    } else {
      encoded = {};
    }
  });
  ++passes_done_;
  return CheckStop(stop);
}

absl::Status WinnerTracker::Update(MatrixView codebook, MoveSink sink,
                                   const std::stop_token& stop) {
  const auto report = [&](int64_t first_row, std::span<const Pick> picks,
                          MatrixSpan<const Match> found) {
    std::array<Move, kMostPicksForSink> moves;
    size_t count = 0;
    for (size_t i = 0; i < picks.size(); ++i) {
      const int64_t row = first_row + picks[i].row;
      moves[count] = {row, winners_[row], found(i, 0).unit};
      count += moves[count].from != moves[count].to;
    }
    for (size_t i = 0; i < count; ++i) winners_[moves[i].row] = moves[i].to;
    sink({moves.data(), count});
  };
  return Search(codebook, 1, false, report, stop);
}

absl::StatusOr<Matches> WinnerTracker::FindNearest(MatrixView codebook, int k,
                                                   const std::stop_token& stop) {
  Matches matches = Matches::Uninitialized(rows_.rows(), k);
  const auto store = [&](int64_t first_row, std::span<const Pick> picks,
                         MatrixSpan<const Match> found) {
    StoreMatches(picks, found, matches.span().Slice(first_row, matches.rows()));
  };
  SOM_RETURN_IF_ERROR(Search(codebook, k, true, store, stop));
  return matches;
}

}  // namespace som
