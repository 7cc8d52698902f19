#include "core/search/chunk_search.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <tuple>

#include "core/base/parallel.h"
#include "core/math/sample.h"

namespace som {
namespace {

// Rows for one task: a few milliseconds of work at the most, so that a stop is seen soon.
int64_t TaskRows(const TileTree& tree) {
  const int64_t values = tree.codebook().rows() * tree.codebook().cols();
  return 16 * std::clamp<int64_t>((int64_t{1} << 25) / values, 1, 120);
}

void ForEachTask(const TileTree& tree, RowPanels& panels, const std::stop_token& stop,
                 absl::FunctionRef<void(Positions)> task) {
  ParallelFor(panels.size(), TaskRows(tree), [&](int64_t begin, int64_t end) {
    if (!stop.stop_requested()) task({panels, begin, end});
  });
}

// Each row is searched alone, as if the others in its group were just like it.
double WorkPerRow(const TileTree& tree, MatrixView sample, int k) {
  std::atomic<int64_t> work = 0;
  ParallelFor(sample.rows(), 4, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      RowPanels row(tree.frame(), sample.Slice(i, i + 1));
      Arrange(tree, row, {});
      const Query query{k == 1 ? Report::kWinners : Report::kMatches, k};
      work += SearchTree(tree, query, {row, 0, 1}, [](auto /*rows*/, auto /*found*/) {});
    }
  });
  return static_cast<double>(work) / sample.rows();
}

}  // namespace

int64_t ChunkRows(const Frame& frame) {
  const int64_t by_size = std::min((1 << 21) / frame.words(), (1 << 26) / frame.features());
  return std::clamp<int64_t>(by_size / kPanel * kPanel, kPanel, 1 << 16);
}

void Arrange(const TileTree& tree, RowPanels& panels, const std::stop_token& stop) {
  if (!tree.prunes()) return;
  ForEachTask(tree, panels, stop, [&](Positions positions) { GuessSlots(tree, positions); });
  panels.SortBySlot(tree.codebook().rows());
}

void SearchChunk(const TileTree& tree, Query query, RowPanels& panels, MatchSink sink,
                 const std::stop_token& stop) {
  ForEachTask(tree, panels, stop,
              [&](Positions positions) { SearchTree(tree, query, positions, sink); });
}

void StoreMatches(std::span<const int32_t> rows, MatrixSpan<const Match> found,
                  MatrixSpan<Match> out) {
  for (const int32_t row : rows) __builtin_prefetch(&out(row, 0), 1);
  for (int64_t i = 0; i < found.rows(); ++i) {
    for (int64_t rank = 0; rank < found.cols(); ++rank) out(rows[i], rank) = found(i, rank);
  }
}

std::vector<Method> MethodsFor(Metric metric, int64_t units, int64_t features) {
  std::vector<Method> methods;
  if (metric == Metric::kEuclidean || metric == Metric::kCosine) {
    if (64 <= features && features <= 8192 && units >= 48) {
      methods.push_back({Precision::kInt16, features >= 384 ? 63 : 31});
    }
    if (features >= 12) methods.push_back({Precision::kInt16});
  }
  methods.push_back({Precision::kFloat32});
  return methods;
}

size_t ChooseMethod(std::span<const Method> methods, const Searches& planned,
                    absl::FunctionRef<const TileTree&(size_t)> tree_for) {
  const auto& [rows, units, k, passes, encoded, further_rows] = planned;
  const int64_t count = rows.rows() + further_rows;
  const double row_searches = static_cast<double>(count) * passes;
  const auto features = static_cast<double>(rows.cols());
  if (methods.size() == 1 || count < 16 * kTrialRows) return methods.size() - 1;

  const auto encoding = [&](size_t i) {
    // Fitting axes is like projecting 5,000 rows.
    return features * (count * (48.0 + methods[i].axes) + 5'000.0 * methods[i].axes);
  };
  const Matrix sample = EvenlySpacedRows(rows, kTrialRows);
  size_t best = methods.size() - 1;
  double least = std::numeric_limits<double>::infinity();
  for (size_t i = 0; i < methods.size(); ++i) {
    const int axes = methods[i].axes;
    const double words = methods[i].precision == Precision::kInt16 ? features / 2 : features;
    // A change of method may have to be undone.
    const double preparing = i == encoded ? 0 : encoding(i) + (encoded ? encoding(*encoded) : 0);
    // Even a tree that prunes well scores about this many units on all columns.
    const auto all = static_cast<double>(units);
    const double at_best = axes > 0 || i == encoded
                               ? 0
                               : std::min(all, 48 + 4 * std::sqrt(all)) * words * row_searches;
    if (preparing + at_best >= least || (axes > 0 && preparing > row_searches * all * words))
      continue;
    const double work = preparing + row_searches * WorkPerRow(tree_for(i), sample, k);
    if (work < least) std::tie(least, best) = std::tie(work, i);
  }
  return best;
}

}  // namespace som
