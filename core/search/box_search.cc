#include "core/search/box_search.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "core/base/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/search/box_search.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

#include "core/search/candidates-inl.h"
#include "core/search/distance-inl.h"

HWY_BEFORE_NAMESPACE();
namespace som::HWY_NAMESPACE {
namespace {

// Searches one tree after another, for the K nearest units.
template <int K>
class BoxSearch {
 public:
  BoxSearch(MatrixView codebook, const Measure& measure, const Candidates& all, Report report,
            BoxedRows& rows, BoxSink sink)
      : codebook_(codebook),
        measure_(measure),
        all_(all),
        report_(report),
        rows_(rows),
        sink_(sink) {}

  void Search(std::span<const Box> tree) {
    for (const Box& box : tree) {
      if (std::ssize(lists_) <= box.depth) lists_.emplace_back();
      Candidates& list = lists_[box.depth];
      list.KeepFrom<K>(box.depth == 0 ? all_ : lists_[box.depth - 1], box, scratch_);
      if (box.leaf) SearchLeaf(box, list);
      if (count_ >= kBatch) Flush();
    }
    Flush();
  }

 private:
  static constexpr int64_t kBatch = 128;

  HWY_INLINE void SearchLeaf(const Box& box, const Candidates& list) {
    const IntTag tag;
    int32_t positions[kMostLeafRows + kLanes];
    HWY_ALIGN LeafUnits nearest[K];
    list.FindNearest<K>(box, rows_, nearest);
    int count = 0;
    for (int32_t first = box.begin; first < box.end; first += kLanes) {
      hwy::Prefetch(rows_.rows() + first + kRowsAhead);
      hwy::Prefetch(rows_.winners() + first + kRowsAhead);
      Ints units[K];
      for (int i = 0; i < K; ++i) units[i] = hn::Load(tag, nearest[i] + (first - box.begin));
      auto open = hn::FirstN(tag, std::min(kLanes, box.end - first));
      if (report_ == Report::kNewWinners) {
        // A neighbouring tree's winners may be changing, so this reads none of them.
        const Ints earlier = LoadFirst(tag, rows_.winners() + first, box.end - first);
        open = hn::And(open, hn::Or(units[0] != earlier, units[0] < hn::Zero(tag)));
      }
      hn::StoreU(hn::Compress(hn::Iota(tag, first), open), tag, positions + count);
      for (int i = 0; i < K; ++i) hn::StoreU(hn::Compress(units[i], open), tag, nearest[i] + count);
      count += hn::CountTrue(tag, open);
    }

    const int64_t features = codebook_.cols();
    float* values = &found_values_[count_ * features];
    for (int64_t j = 0; j < features; ++j) {
      const float* column = rows_.column(j);
      for (int i = 0; i < count; ++i) values[i * features + j] = column[positions[i]];
    }
    for (int i = 0; i < count; ++i) found_rows_[count_ + i] = rows_.rows()[positions[i]];
    const bool measure = report_ == Report::kMatches;
    int32_t* winners = rows_.winners();
    Match* matches = found_ + K * count_;
    count_ += count;
    for (int i = 0; i < count; ++i, values += features, matches += K) {
      matches->unit = nearest[0][i];
      if (HWY_UNLIKELY(matches->unit < 0)) {
        Settle(box, values, list.units(), matches);
      } else if (measure) {
        for (int rank = 0; rank < K; ++rank) matches[rank] = Measured(values, nearest[rank][i]);
        if (K == 2 && Nearer(matches[K - 1], matches[0])) std::swap(matches[0], matches[K - 1]);
      }
      if (!measure) winners[positions[i]] = matches->unit;
    }
  }

  HWY_INLINE Match Measured(const float* row, int32_t unit) const {
    return {unit, ExactDistance(measure_, row, &codebook_(unit, 0), codebook_.cols())};
  }

  HWY_NOINLINE void Settle(const Box& box, const float* row, std::span<const int32_t> units,
                           Match* out) {
    if (box.empty) {
      std::fill_n(out, K, Match{kNoUnit, NAN});
      return;
    }
    finalists_.clear();
    for (const int32_t unit : units) finalists_.push_back(Measured(row, unit));
    std::partial_sort_copy(finalists_.begin(), finalists_.end(), out, out + K, Nearer);
  }

  void Flush() {
    sink_({found_rows_, found_rows_ + count_}, {found_values_, count_, codebook_.cols()},
          {found_, count_, K});
    count_ = 0;
  }

  MatrixView codebook_;
  const Measure& measure_;
  const Candidates& all_;
  Report report_;
  BoxedRows& rows_;
  BoxSink sink_;
  std::vector<Candidates> lists_;  // By depth.
  Buffer<float> scratch_;
  std::vector<Match> finalists_;
  int64_t count_ = 0;
  int32_t found_rows_[kBatch + kMostLeafRows];
  float found_values_[kMostBoxFeatures * (kBatch + kMostLeafRows)];
  Match found_[K * (kBatch + kMostLeafRows)];
};

}  // namespace

void SearchTrees(MatrixView codebook, const Measure& measure, Query query, BoxedRows& rows,
                 BoxSink sink, const std::stop_token& stop) {
  const Candidates all(codebook);
  ParallelFor(rows.trees(), 4, [&](int64_t begin, int64_t end) HWY_ATTR {
    const auto run = [&](auto search) HWY_ATTR {
      for (int64_t i = begin; i < end && !stop.stop_requested(); ++i) search.Search(rows.tree(i));
    };
    if (query.k == 1) return run(BoxSearch<1>(codebook, measure, all, query.report, rows, sink));
    run(BoxSearch<2>(codebook, measure, all, query.report, rows, sink));
  });
}

}  // namespace som::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace som {

HWY_EXPORT(SearchTrees);

bool BoxesSuit(const Measure& measure, MatrixView rows, int64_t units, int k) {
  // By the number of columns: the rows a unit at which the two ways took the same time.
  constexpr std::array<int64_t, kMostBoxFeatures> kLeastDensity = {4, 4, 12, 40, 200, 1000};
  constexpr int64_t kFewestRows = 2048;
  if (measure.metric != Metric::kEuclidean || rows.cols() > kMostBoxFeatures || k > 2) return false;
  // Scaled to at most 1, the mask must keep its precision in float32.
  const auto precise = [&](double weight) {
    return weight == 0 || weight > 1e-12 * std::ranges::max(measure.mask);
  };
  return rows.rows() >= std::max(kFewestRows, units * kLeastDensity[rows.cols() - 1]) &&
         std::ranges::all_of(measure.mask, precise);
}

void SearchBoxes(MatrixView codebook, const Measure& measure, Query query, BoxedRows& rows,
                 BoxSink sink, const std::stop_token& stop) {
  HWY_DYNAMIC_DISPATCH(SearchTrees)(codebook, measure, query, rows, sink, stop);
}

}  // namespace som
#endif
