#include "core/search/searcher.h"

#include <bit>
#include <mutex>

#include "core/base/parallel.h"
#include "core/search/box_search.h"
#include "core/search/chunk_search.h"

namespace som {

struct Searcher::Prepared {
  std::once_flag made;
  std::unique_ptr<const TileTree> tree;
};

Searcher::Searcher(MatrixView codebook, Measure measure, std::vector<Method> methods)
    : codebook_(codebook),
      measure_(std::move(measure)),
      methods_(methods.empty() ? MethodsFor(measure_.metric, codebook.rows(), codebook.cols())
                               : std::move(methods)),
      prepared_(methods_.size()),
      method_(methods_.size() - 1) {}

Searcher::~Searcher() = default;

// A stream of small searches deserves as much preparation as one large one. So the choice is made
// for all the rows so far, and stands until they have doubled or a large search comes.
size_t Searcher::MethodFor(MatrixView rows, int k) const {
  constexpr int64_t kLargeSearch = 1 << 15;
  if (rows.rows() < kTrialRows) return method_;
  const uint64_t before = rows_so_far_.fetch_add(rows.rows());
  if (rows.rows() < kLargeSearch && before + rows.rows() < std::bit_ceil(before + 1))
    return method_;
  const Searches planned{.rows = rows,
                         .units = codebook_.rows(),
                         .k = k,
                         .further_rows = static_cast<int64_t>(before)};
  return method_ = ChooseMethod(methods_, planned,
                                [&](size_t i) -> const TileTree& { return TreeFor(i); });
}

const TileTree& Searcher::TreeFor(size_t method) const {
  Prepared& prepared = prepared_[method];
  std::call_once(prepared.made, [&] {
    RunIsolated([&] {
      const auto frame = std::make_shared<const Frame>(measure_, methods_[method], codebook_);
      prepared.tree = std::make_unique<TileTree>(frame, codebook_, CompactOrder(*frame, codebook_));
    });
  });
  return *prepared.tree;
}

absl::StatusOr<Matches> Searcher::FindNearest(MatrixView rows, int k,
                                              const std::stop_token& stop) const {
  Matches matches = Matches::Uninitialized(rows.rows(), k);
  if (BoxesSuit(measure_, rows, codebook_.rows(), k)) {
    SearchInBoxes(rows, stop, matches);
  } else {
    SearchInTiles(rows, stop, matches);
  }
  SOM_RETURN_IF_ERROR(CheckStop(stop));
  return matches;
}

void Searcher::SearchInBoxes(MatrixView rows, const std::stop_token& stop,
                             MatrixSpan<Match> out) const {
  ParallelFor(rows.rows(), BoxedRows::ChunkRows(rows.rows()), [&](int64_t begin, int64_t end) {
    if (stop.stop_requested()) return;
    BoxedRows boxed(measure_, rows.Slice(begin, end));
    const auto store = [&](auto chunk_rows, auto /*values*/, auto found) {
      StoreMatches(chunk_rows, found, out.Slice(begin, end));
    };
    SearchBoxes(codebook_, measure_, {Report::kMatches, static_cast<int>(out.cols())}, boxed, store,
                stop);
  });
}

void Searcher::SearchInTiles(MatrixView rows, const std::stop_token& stop,
                             MatrixSpan<Match> out) const {
  const int k = out.cols();
  const TileTree& tree = TreeFor(MethodFor(rows, k));
  ParallelFor(rows.rows(), ChunkRows(tree.frame()), [&](int64_t begin, int64_t end) {
    if (stop.stop_requested()) return;
    RowPanels panels(tree.frame(), rows.Slice(begin, end));
    Arrange(tree, panels, stop);
    const auto store = [&](std::span<const int32_t> chunk_rows, MatrixSpan<const Match> found) {
      StoreMatches(chunk_rows, found, out.Slice(begin, end));
    };
    SearchChunk(tree, {Report::kMatches, k}, panels, store, stop);
  });
}

}  // namespace som
