#include "core/analysis/quality.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "core/base/parallel.h"
#include "core/math/median.h"
#include "core/math/sample.h"

namespace som {
namespace {

struct Tally {
  std::vector<int64_t> hits;
  double total = 0;
  int64_t apart = 0;
};

// Few blocks, since each has its own hits.
int64_t BlockRows(const Matches& matches) {
  return std::max<int64_t>(1 << 14, CeilDiv(matches.rows(), 16));
}

// The median of the `known` winners' distances, or NaN if it does not lie from `low` to `high`.
double MedianWithin(const Matches& matches, int64_t known, double low, double high) {
  const int64_t block = BlockRows(matches);
  std::vector<std::vector<double>> within(CeilDiv(matches.rows(), block));
  std::vector<int64_t> below(within.size());
  ParallelFor(matches.rows(), block, [&](int64_t begin, int64_t end) {
    int64_t count = 0;
    for (int64_t i = begin; i < end; ++i) {
      const double distance = matches(i, 0).distance;
      count += distance < low;
      if ((low <= distance) & (distance <= high)) within[begin / block].push_back(distance);
    }
    below[begin / block] = count;
  });
  std::vector<double> middle;
  for (const std::vector<double>& part : within)
    middle.insert(middle.end(), part.begin(), part.end());
  const int64_t skipped = std::accumulate(below.begin(), below.end(), int64_t{0});
  const int64_t lower = (known - 1) / 2 - skipped;
  const int64_t upper = known / 2 - skipped;
  return lower < 0 || upper >= std::ssize(middle) ? NAN : MeanOfRanks(middle, lower, upper);
}

// A sample nearly always brackets the median, and then few distances have to be put in order.
double MedianDistance(const Matches& matches, int64_t known) {
  std::vector<double> sample;
  const int64_t count = std::min<int64_t>(4096, matches.rows());
  for (int64_t i = 0; i < count; ++i) {
    const Match& best = matches(SpreadRow(i, count, matches.rows()), 0);
    if (best.unit != kNoUnit) sample.push_back(best.distance);
  }
  std::ranges::sort(sample);
  const double median = sample.empty()
                            ? NAN
                            : MedianWithin(matches, known, sample[sample.size() * 47 / 100],
                                           sample[sample.size() * 53 / 100]);
  return std::isnan(median) ? MedianWithin(matches, known, 0, INFINITY) : median;
}

}  // namespace

Quality MeasureQuality(const Map& map, const Matches& matches, Adjacency adjacency) {
  const Grid& grid = map.grid;
  std::vector<Cell> cells(grid.units());
  for (int32_t unit = 0; unit < grid.units(); ++unit) cells[unit] = grid.CellOf(unit);

  const int64_t block = BlockRows(matches);
  std::vector<Tally> tallies(CeilDiv(matches.rows(), block));
  ParallelFor(matches.rows(), block, [&](int64_t begin, int64_t end) {
    Tally tally{.hits = std::vector<int64_t>(grid.units())};
    for (int64_t i = begin; i < end; ++i) {
      const Match& best = matches(i, 0);
      if (best.unit == kNoUnit) continue;
      ++tally.hits[best.unit];
      tally.total += best.distance;
      tally.apart +=
          matches.cols() > 1 && !grid.Touch(cells[best.unit], cells[matches(i, 1).unit], adjacency);
    }
    tallies[begin / block] = std::move(tally);
  });

  Quality quality{.rows = matches.rows(), .hits = std::vector<int64_t>(grid.units())};
  double total = 0;
  int64_t apart = 0;
  for (const Tally& tally : tallies) {
    std::ranges::transform(quality.hits, tally.hits, quality.hits.begin(), std::plus());
    total += tally.total;
    apart += tally.apart;
  }
  const int64_t known = std::accumulate(quality.hits.begin(), quality.hits.end(), int64_t{0});
  quality.empty_rows = quality.rows - known;
  if (known == 0) return quality;
  quality.quantization_error = total / known;
  quality.median_quantization_error = MedianDistance(matches, known);
  quality.topographic_error = map.ordered ? static_cast<double>(apart) / known : NAN;
  return quality;
}

absl::Status CheckJudged(const Quality& quality) {
  if (quality.empty_rows < quality.rows) return absl::OkStatus();
  return Invalid("no row has a value in any of the map's columns, so there is nothing to judge");
}

}  // namespace som
