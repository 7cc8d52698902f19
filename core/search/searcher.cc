#include "core/search/searcher.h"

#include <mutex>

#include "core/base/parallel.h"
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
      prepared_(methods_.size()) {}

Searcher::~Searcher() = default;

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
  const auto tree_for = [&](size_t method) -> const TileTree& { return TreeFor(method); };
  const TileTree& tree = TreeFor(ChooseMethod(methods_, {rows, codebook_.rows(), k}, tree_for));
  Matches matches = Matches::Uninitialized(rows.rows(), k);
  ParallelFor(rows.rows(), ChunkRows(tree.frame()), [&](int64_t begin, int64_t end) {
    if (stop.stop_requested()) return;
    RowPanels panels(tree.frame(), rows.Slice(begin, end));
    Arrange(tree, panels, stop);
    const auto store = [&](std::span<const int32_t> chunk_rows, MatrixSpan<const Match> found) {
      StoreMatches(chunk_rows, found, matches.span().Slice(begin, end));
    };
    SearchChunk(tree, {Report::kMatches, k}, panels, store, stop);
  });
  SOM_RETURN_IF_ERROR(CheckStop(stop));
  return matches;
}

}  // namespace som
