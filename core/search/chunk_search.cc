#include "core/search/chunk_search.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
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

template <typename PickAt>
Buffer<Pick> SortBySlot(const TileTree& tree, int32_t count, PickAt pick_at) {
  std::vector<int32_t> starts(tree.codebook().rows() + 1);
  for (int32_t i = 0; i < count; ++i) ++starts[pick_at(i).slot + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  Buffer<Pick> picks(count);
  for (int32_t i = 0; i < count; ++i) {
    const Pick pick = pick_at(i);
    picks[starts[pick.slot]++] = pick;
  }
  return picks;
}

// The rows in an order in which neighbours need the same units.
Buffer<Pick> Arrange(const TileTree& tree, const Query& query, std::span<const int32_t> winners,
                     const std::stop_token& stop) {
  const auto rows = static_cast<int32_t>(query.rows.rows());
  const bool prunes = tree.bounds_anything() && tree.levels().size() > 1;
  const bool weighs = tree.bounds_anything() && tree.frame().method().axes > 0;
  if ((prunes || weighs) && !winners.empty()) {
    return SortBySlot(tree, rows, [winners, slots = tree.slot_of_unit()](int32_t row) {
      return Pick{row, slots[std::max(0, winners[row])]};
    });
  }
  Buffer<Pick> picks(rows);
  for (int32_t row = 0; row < rows; ++row) picks[row] = {row, 0};
  const auto improve = [&](auto guess) {
    ParallelFor(rows, TaskRows(tree), [&](int64_t begin, int64_t end) {
      if (!stop.stop_requested()) guess(tree, query, std::span(picks).subspan(begin, end - begin));
    });
    if (rows > 16) picks = SortBySlot(tree, rows, [&](int32_t i) { return picks[i]; });
  };
  if (prunes) improve(GuessTiles);
  if (weighs || (prunes && query.rows.cols() >= 24)) improve(GuessSlots);
  return picks;
}

// Each row is searched alone, as if the others in its group were just like it.
double WorkPerRow(const TileTree& tree, MatrixView sample, int k) {
  const EncodedVectors encoded = tree.frame().Encode(sample);
  const Query query{sample, encoded, k, false};
  int64_t work = 0;
  for (const Pick& pick : Arrange(tree, query, {}, {})) {
    work += SearchTree(tree, query, {&pick, 1}, [](auto /*picks*/, auto /*found*/) {});
  }
  return static_cast<double>(work) / sample.rows();
}

}  // namespace

int64_t ChunkRows(const Frame& frame) {
  return std::clamp<int64_t>((int64_t{1} << 21) / frame.words(), 96, 1 << 16);
}

void SearchChunk(const TileTree& tree, const Query& query, std::span<const int32_t> earlier_winners,
                 MatchSink sink, const std::stop_token& stop) {
  const Buffer<Pick> picks = Arrange(tree, query, earlier_winners, stop);
  ParallelFor(std::ssize(picks), TaskRows(tree), [&](int64_t begin, int64_t end) {
    if (stop.stop_requested()) return;
    SearchTree(tree, query, std::span(picks).subspan(begin, end - begin), sink);
  });
}

void StoreMatches(std::span<const Pick> picks, MatrixSpan<const Match> found,
                  MatrixSpan<Match> out) {
  for (int64_t i = 0; i < found.rows(); ++i) {
    for (int64_t rank = 0; rank < found.cols(); ++rank) out(picks[i].row, rank) = found(i, rank);
  }
}

std::vector<Method> MethodsFor(Metric metric, int64_t units, int64_t features) {
  std::vector<Method> methods;
  if (metric == Metric::kEuclidean || metric == Metric::kCosine) {
    if (96 <= features && features <= 8192 && units >= 48) {
      methods.push_back({Precision::kInt16, features >= 384 ? 63 : 31});
    }
    if (features >= 12) methods.push_back({Precision::kInt16});
  }
  methods.push_back({Precision::kFloat32});
  return methods;
}

size_t ChooseMethod(std::span<const Method> methods, MatrixView rows, int64_t units, int k,
                    int64_t passes, absl::FunctionRef<const TileTree&(size_t)> tree_for) {
  constexpr int64_t kTrialRows = 32;
  const double searches = static_cast<double>(rows.rows()) * passes;
  const auto features = static_cast<double>(rows.cols());
  if (methods.size() == 1 || rows.rows() < 16 * kTrialRows) return methods.size() - 1;

  const Matrix sample = EvenlySpacedRows(rows, kTrialRows);
  size_t best = methods.size() - 1;
  double least = std::numeric_limits<double>::infinity();
  for (size_t i = 0; i < methods.size(); ++i) {
    const int axes = methods[i].axes;
    const double words = methods[i].precision == Precision::kInt16 ? features / 2 : features;
    // Fitting the axes is like projecting this many rows.
    const double preparing = axes > 0 ? (5'000.0 + rows.rows()) * features * axes : 0;
    // Even a tree that prunes well scores about this many units on all columns.
    const auto all = static_cast<double>(units);
    const double at_best = axes > 0 ? 0 : std::min(all, 48 + 4 * std::sqrt(all)) * words * searches;
    if (at_best >= least || preparing > searches * all * words) continue;
    const double work = preparing + searches * WorkPerRow(tree_for(i), sample, k);
    if (work < least) std::tie(least, best) = std::tie(work, i);
  }
  return best;
}

}  // namespace som
