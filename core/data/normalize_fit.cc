// Finds each method's parameters from a column's known values.

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "core/data/normalization.h"
#include "core/data/tiles.h"
#include "hwy/contrib/sort/vqsort.h"

namespace som {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Sums over a column's known values, each taken as its offset from one of them. That makes a large
// common part cancel before it is squared, and a constant column sum to exactly 0.
struct Moments {
  double count = 0;
  double sum = 0;
  double squares = 0;
  double least = kInfinity;
  double most = -kInfinity;

  void Add(const Moments& other) {
    *this = {count + other.count, sum + other.sum, squares + other.squares,
             std::min(least, other.least), std::max(most, other.most)};
  }
};

// The usual case: raw values, and no use for the extremes.
template <typename T>
void SumRaw(MatrixSpan<const T> numbers, const ColumnTile& tile, const double* origins,
            Moments* out) {
  const int64_t width = std::ssize(tile.slots);
  std::array<double, kTileCols> counts{};
  std::array<double, kTileCols> sums{};
  std::array<double, kTileCols> squares{};
  ForEachRow(numbers, tile, [&](int64_t /*row*/, const T* values) {
    for (int64_t j = 0; j < width; ++j) {
      const double offset = values[j] - origins[j];
      const double known = std::isnan(offset) ? 0.0 : offset;
      counts[j] += std::isnan(offset) ? 0.0 : 1.0;
      sums[j] += known;
      squares[j] += known * known;
    }
  });
  for (int64_t j = 0; j < width; ++j) out[j] = {counts[j], sums[j], squares[j]};
}

Moments SumRun(std::span<const double> values, double origin) {
  double count = 0;
  double sum = 0;
  double squares = 0;
  double least = kInfinity;
  double most = -kInfinity;
#pragma omp simd reduction(+ : count, sum, squares) reduction(min : least) reduction(max : most)
  for (size_t i = 0; i < values.size(); ++i) {  // NOLINT(modernize-loop-convert)
    const double value = std::isnan(values[i]) ? origin : values[i];
    count += std::isnan(values[i]) ? 0.0 : 1.0;
    sum += value - origin;
    squares += (value - origin) * (value - origin);
    least = value < least ? value : least;
    most = value > most ? value : most;
  }
  return {count, sum, squares, least, most};
}

std::vector<double> FromMoments(NormalizeMethod method, double origin, const Moments& moments) {
  if (method == NormalizeMethod::kLog) return {moments.least};
  if (method == NormalizeMethod::kRange) {
    return {moments.least, moments.most == moments.least ? 1 : moments.most - moments.least};
  }
  const double shift = moments.count > 0 ? moments.sum / moments.count : 0;
  const double spread = moments.squares - moments.sum * shift;
  const double deviation = spread <= 0 ? 0 : std::sqrt(spread / (moments.count - 1));
  return {origin + shift, deviation == 0 ? 1 : deviation};
}

// Limits with about equally many of the `sorted` values between them. Where the values run out
// before the bins do, there are fewer bins.
std::vector<double> EqualBins(std::span<const double> sorted) {
  const int64_t count = std::ssize(sorted);
  int64_t distinct = 1;
  for (int64_t i = 1; i < count; ++i) distinct += sorted[i] != sorted[i - 1];
  if (distinct == 1) {
    return {sorted[0], std::max(sorted[0] + 1, std::nextafter(sorted[0], kInfinity))};
  }
  const auto bins = static_cast<int64_t>(std::ceil(std::sqrt(distinct))) - 1;
  std::vector<double> limits = {sorted[0]};
  double quota = static_cast<double>(count) / bins;
  int64_t bin_start = 0;
  for (int64_t i = 1; i < count && std::ssize(limits) < bins; ++i) {
    if (sorted[i] == sorted[i - 1]) continue;
    if (i - bin_start >= quota) {
      limits.push_back(sorted[i - 1] / 2 + sorted[i] / 2);
      bin_start = i;
    }
    quota = static_cast<double>(count - i) / std::max<int64_t>(1, bins - std::ssize(limits));
  }
  limits.push_back(sorted.back());
  limits.erase(std::unique(limits.begin(), limits.end()), limits.end());
  return limits;
}

// Adds one step to each column's normalisation, fitted to what the earlier steps give.
template <typename T>
class Fitter {
 public:
  Fitter(MatrixSpan<const T> numbers, std::span<const int64_t> slots)
      : numbers_(numbers), slots_(slots), fitted_(slots.size()) {}

  void Add(const NormalizeChoice& choice) {
    const NormalizeMethod method = choice.method;
    if (method == NormalizeMethod::kArcsinh) {
      for (Normalization& steps : fitted_) steps.push_back({method, {choice.cofactor}});
    } else if (method == NormalizeMethod::kHistD || method == NormalizeMethod::kHistC) {
      ParallelFor(std::ssize(slots_), 1, [&](int64_t j, int64_t /*end*/) { AddRanks(method, j); });
    } else if (method != NormalizeMethod::kNone) {
      AddFromMoments(method);
    }
  }

  std::vector<Normalization> Finish() && { return std::move(fitted_); }

 private:
  double FirstKnown(int64_t j) const {
    for (int64_t row = 0; row < numbers_.rows(); ++row) {
      double value = numbers_(row, slots_[j]);
      if (std::isnan(value)) continue;
      Normalize(fitted_[j], {&value, 1});
      return value;
    }
    return 0;
  }

  void AddFromMoments(NormalizeMethod method) {
    const int64_t cols = std::ssize(slots_);
    std::vector<double> origins(cols);
    ParallelFor(cols, kTileCols, [&](int64_t begin, int64_t end) {
      for (int64_t j = begin; j < end; ++j) origins[j] = FirstKnown(j);
    });

    const bool needs_extremes =
        method == NormalizeMethod::kRange || method == NormalizeMethod::kLog;
    MatrixOf<Moments> parts(CeilDiv(numbers_.rows(), kTileRows), cols);
    ForEachTile(numbers_.rows(), slots_, [&](const ColumnTile& tile) {
      const int64_t first = tile.first_col;
      Moments* out = &parts(tile.begin_row / kTileRows, first);
      if (fitted_[0].empty() && !needs_extremes)
        return SumRaw(numbers_, tile, &origins[first], out);
      ForEachColumnRun(numbers_, tile, [&](int64_t j, int64_t /*row*/, std::span<double> values) {
        Normalize(fitted_[first + j], values);
        out[j].Add(SumRun(values, origins[first + j]));
      });
    });

    ParallelFor(cols, kTileCols, [&](int64_t begin, int64_t end) {
      for (int64_t j = begin; j < end; ++j) {
        Moments total;
        for (int64_t part = 0; part < parts.rows(); ++part) total.Add(parts(part, j));
        fitted_[j].push_back({method, FromMoments(method, origins[j], total)});
      }
    });
  }

  void AddRanks(NormalizeMethod method, int64_t j) {
    std::vector<double> values(numbers_.rows());
    for (int64_t row = 0; row < numbers_.rows(); ++row) values[row] = numbers_(row, slots_[j]);
    Normalize(fitted_[j], values);
    std::erase_if(values, [](double value) { return std::isnan(value); });
    if (values.empty()) values.push_back(0);
    for (double& value : values) value += 0.0;  // Or the sort could leave -0 or 0 in front.
    hwy::Sorter()(values.data(), values.size(), hwy::SortAscending());
    fitted_[j].push_back(
        {method, method == NormalizeMethod::kHistC
                     ? EqualBins(values)
                     : std::vector(values.begin(), std::unique(values.begin(), values.end()))});
  }

  MatrixSpan<const T> numbers_;
  std::span<const int64_t> slots_;
  std::vector<Normalization> fitted_;
};

}  // namespace

std::vector<Normalization> FitNormalizations(const Numbers& numbers, std::span<const int64_t> slots,
                                             std::span<const NormalizeChoice> chain) {
  const auto fit = [&](auto matrix) {
    Fitter fitter(matrix, slots);
    for (const NormalizeChoice& choice : chain) fitter.Add(choice);
    return std::move(fitter).Finish();
  };
  return std::visit(fit, numbers);
}

}  // namespace som
