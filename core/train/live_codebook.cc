#include "core/train/live_codebook.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <tuple>

#include "core/base/parallel.h"
#include "core/train/sweep.h"
#include "hwy/contrib/sort/vqsort.h"

namespace som {
namespace {

Buffer<float> ScalesOf(const Measure& measure, int64_t features) {
  Buffer<float> scales(RoundUp(features, kUnitGroup), 1);
  if (measure.mask.empty()) return scales;
  const bool squared = measure.metric == Metric::kEuclidean || measure.metric == Metric::kCosine;
  const double unit = measure.metric == Metric::kCosine ? std::ranges::max(measure.mask) : 1;
  std::ranges::transform(measure.mask, scales.begin(), [&](double weight) {
    return static_cast<float>(squared ? std::sqrt(weight / unit) : weight);
  });
  return scales;
}

float ScoreOf(uint64_t key) { return std::bit_cast<float>(static_cast<uint32_t>(key >> 32)); }

}  // namespace

absl::StatusOr<LiveCodebook> LiveCodebook::Create(MatrixView codebook, const Measure& measure,
                                                  const ColumnSummary& summary, bool repels) {
  const int64_t features = codebook.cols();
  const int64_t padded = RoundUp(codebook.rows(), kUnitGroup);
  LiveCodebook live;
  live.measure_ = measure;
  live.units_ = codebook.rows();
  live.tiles_.resize(padded * features, 0);
  live.pulls_.resize(padded, 0);
  live.scores_.resize(padded);
  live.floors_.resize(live.units_, 0);
  live.floors_.resize(padded, INFINITY);
  live.lowest_.assign(summary.least.begin(), summary.least.end());
  live.highest_.assign(summary.most.begin(), summary.most.end());
  live.CopyFrom(codebook);
  for (int64_t unit = 0; unit < live.units_; ++unit) {
    for (int64_t j = 0; j < features; ++j) {
      live.lowest_[j] = std::min(live.lowest_[j], codebook(unit, j));
      live.highest_[j] = std::max(live.highest_[j], codebook(unit, j));
    }
  }
  for (int64_t j = 0; j < features; ++j) {
    if (std::isfinite(live.highest_[j] - live.lowest_[j])) continue;
    return Invalid("the values of feature %d are too far apart for float32; use --normalize var",
                   j + 1);
  }

  live.general_ = summary.has_missing || repels ||
                  std::ranges::any_of(measure.mask, [](double weight) { return weight != 1; });
  live.scales_ = ScalesOf(measure, features);
  const Buffer<float> zeros(live.scales_.size(), 0);
  live.toward_ = live.next_ = {zeros, zeros, zeros};

  // A score adds up terms of one sign, so each rounding costs it at most 2^-24 of itself, and each
  // underflow the least float. A cosine has half as many roundings again, and a score of 1 or more.
  // Both scores of a comparison may be off.
  const int64_t roundings = (measure.metric == Metric::kChebyshev ? 1 : features) + 8;
  live.doubt_factor_ = 1 + 5 * roundings * 0x1p-24F;
  live.doubt_slack_ = 4 * roundings * std::numeric_limits<float>::min() *
                      std::max(1.0F, std::ranges::max(live.scales_));
  live.sorter_ = std::make_shared<hwy::Sorter>();
  live.keys_.resize(padded);
  live.nearest_.resize(padded);
  live.unit_.resize(features);
  return live;
}

std::pair<float*, int64_t> LiveCodebook::Locate(int64_t unit) {
  const int64_t first = unit / kTileUnits * kTileUnits;
  return {&tiles_[first * std::ssize(lowest_) + unit - first],
          std::min(kTileUnits, std::ssize(pulls_) - first)};
}

void LiveCodebook::CopyUnit(int64_t unit, std::span<float> values) {
  const auto [first, stride] = Locate(unit);
  for (int64_t j = 0; j < std::ssize(values); ++j) values[j] = first[j * stride];
}

void LiveCodebook::Present(std::span<const float> row) {
  Sweep sweep{.metric = measure_.metric,
              .features = std::ssize(row),
              .units = std::ssize(pulls_),
              .tiles = tiles_.data(),
              .pulls = pulls_.data(),
              .floors = floors_.data(),
              .scores = scores_.data(),
              .toward = (row_.empty() ? row : row_).data(),
              .next = row.data()};
  row_ = row;
  if (general_) {
    std::swap(toward_, next_);
    SplitGaps(row, scales_.data(), next_.values.data(), next_.known.data(), next_.scales.data());
    sweep.toward = toward_.values.data();
    sweep.next = next_.values.data();
    sweep.known = toward_.known.data();
    sweep.scales = next_.scales.data();
    sweep.lowest = lowest_.data();
    sweep.highest = highest_.data();
  }
  // Turning round each time starts a sweep on the tiles that are still in the cache.
  backwards_ = !backwards_;
  const int64_t tiles = CeilDiv(sweep.units, kTileUnits);
  if (!UsesThreads(std::ssize(tiles_))) {
    SweepTiles(sweep, 0, tiles, backwards_);
    return;
  }
  ParallelFor(tiles, CeilDiv(tiles, ThreadCount()),
              [&](int64_t begin, int64_t end) { SweepTiles(sweep, begin, end, backwards_); });
}

std::span<const int32_t> LiveCodebook::Nearest(int64_t count) {
  const bool blind = measure_.metric == Metric::kCosine && ScoreBound(scores_, 1) == 0;
  const auto doubt = [&](float score) {
    return blind ? INFINITY : score * doubt_factor_ + doubt_slack_;
  };
  int64_t found = CollectScores(scores_, doubt(ScoreBound(scores_, count)), keys_.data());
  if (found > 1) (*sorter_)(keys_.data(), found, hwy::SortAscending());
  found = std::min(found, units_);  // The padding sorts last.

  for (int64_t begin = 0, end = 0; begin < count; begin = end) {
    do {
      nearest_[end] = static_cast<int32_t>(keys_[end]);
    } while (++end < found && ScoreOf(keys_[end]) <= doubt(ScoreOf(keys_[end - 1])));
    if (end - begin > 1) SortExactly(std::span(nearest_).subspan(begin, end - begin));
  }
  return std::span(nearest_).first(count);
}

void LiveCodebook::SortExactly(std::span<int32_t> units) {
  close_.clear();
  for (const int32_t unit : units) {
    CopyUnit(unit, unit_);
    close_.push_back({unit, Distance(measure_, row_, unit_)});
  }
  std::ranges::sort(close_, {},
                    [](const Match& match) { return std::tuple(match.distance, match.unit); });
  std::ranges::transform(close_, units.begin(), &Match::unit);
}

void LiveCodebook::CopyTo(MatrixSpan<float> codebook) {
  if (!row_.empty()) Present(row_);
  std::ranges::fill(pulls_, 0);
  for (int64_t unit = 0; unit < units_; ++unit) CopyUnit(unit, codebook.row(unit));
}

void LiveCodebook::CopyFrom(MatrixView codebook) {
  for (int64_t unit = 0; unit < units_; ++unit) {
    const auto [first, stride] = Locate(unit);
    for (int64_t j = 0; j < codebook.cols(); ++j) first[j * stride] = codebook(unit, j);
  }
}

}  // namespace som
