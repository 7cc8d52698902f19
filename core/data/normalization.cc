#include "core/data/normalization.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <limits>

#include "core/base/parallel.h"

namespace som {
namespace {

// Work is cut both ways, so that tall and wide tables both give many tiles, and a tile's
// per-column state stays in the first-level cache.
constexpr int64_t kTileRows = 2048;
constexpr int64_t kTileCols = 512;

struct Tile {
  int64_t begin_row;
  int64_t end_row;
  int64_t first_col;
  std::span<const int64_t> slots;
};

void ForEachTile(int64_t rows, std::span<const int64_t> slots,
                 absl::FunctionRef<void(const Tile&)> body) {
  const int64_t strips = CeilDiv(slots.size(), kTileCols);
  ParallelFor(CeilDiv(rows, kTileRows) * strips, 1, [&](int64_t index, int64_t /*end*/) {
    const int64_t row = index / strips * kTileRows;
    const int64_t col = index % strips * kTileCols;
    body({row, std::min(rows, row + kTileRows), col,
          slots.subspan(col, std::min(kTileCols, std::ssize(slots) - col))});
  });
}

// Calls body(row, values) with the tile's part of each row side by side in memory.
template <typename T, typename Body>
void ForEachRow(MatrixSpan<const T> numbers, const Tile& tile, Body body) {
  const auto is_gap = [](int64_t slot, int64_t next) { return next != slot + 1; };
  const bool scattered = std::ranges::adjacent_find(tile.slots, is_gap) != tile.slots.end();
  std::array<T, kTileCols> gathered;
  for (int64_t row = tile.begin_row; row < tile.end_row; ++row) {
    if (scattered) {
      for (size_t j = 0; j < tile.slots.size(); ++j) gathered[j] = numbers(row, tile.slots[j]);
    }
    body(row, scattered ? gathered.data() : &numbers(row, tile.slots[0]));
  }
}

template <typename T>
double FirstKnown(MatrixSpan<const T> numbers, int64_t slot) {
  for (int64_t row = 0; row < numbers.rows(); ++row) {
    if (!std::isnan(numbers(row, slot))) return numbers(row, slot);
  }
  return 0;
}

// Sums over a column's known values, each taken as its offset from one of them. That makes a large
// common part cancel before it is squared, and a constant column sum to exactly 0.
struct Moments {
  double count = 0;
  double sum = 0;
  double squares = 0;
};

template <typename T>
void SumTile(MatrixSpan<const T> numbers, const Tile& tile, const double* origins, Moments* out) {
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

NormalizeStep VarStep(double origin, const Moments& moments) {
  const double shift = moments.count > 0 ? moments.sum / moments.count : 0;
  const double spread = moments.squares - moments.sum * shift;
  const double deviation = spread <= 0 ? 0 : std::sqrt(spread / (moments.count - 1));
  return {NormalizeMethod::kVar, {origin + shift, deviation == 0 ? 1 : deviation}};
}

template <typename T>
std::vector<Normalization> FitVar(MatrixSpan<const T> numbers, std::span<const int64_t> slots) {
  const int64_t cols = std::ssize(slots);
  std::vector<double> origins(cols);
  ParallelFor(cols, kTileCols, [&](int64_t begin, int64_t end) {
    for (int64_t j = begin; j < end; ++j) origins[j] = FirstKnown(numbers, slots[j]);
  });

  MatrixOf<Moments> parts(CeilDiv(numbers.rows(), kTileRows), cols);
  ForEachTile(numbers.rows(), slots, [&](const Tile& tile) {
    SumTile(numbers, tile, &origins[tile.first_col],
            &parts(tile.begin_row / kTileRows, tile.first_col));
  });

  std::vector<Normalization> fitted(cols);
  ParallelFor(cols, kTileCols, [&](int64_t begin, int64_t end) {
    for (int64_t j = begin; j < end; ++j) {
      Moments total;
      for (int64_t part = 0; part < parts.rows(); ++part) {
        total.count += parts(part, j).count;
        total.sum += parts(part, j).sum;
        total.squares += parts(part, j).squares;
      }
      fitted[j].push_back(VarStep(origins[j], total));
    }
  });
  return fitted;
}

// Returns false if some value came out infinite.
template <typename T>
bool NormalizeTile(MatrixSpan<const T> numbers, const Tile& tile,
                   std::span<const Normalization> normalizations, MatrixSpan<float> out) {
  // The usual columns are one shift and one division, which the loop below does in vectors.
  const int64_t width = std::ssize(tile.slots);
  std::array<double, kTileCols> shifts;
  std::array<double, kTileCols> scales;
  std::vector<int64_t> others;
  for (int64_t j = 0; j < width; ++j) {
    const Normalization& steps = normalizations[j];
    const bool is_var = steps.size() == 1 && steps[0].method == NormalizeMethod::kVar;
    shifts[j] = is_var ? steps[0].parameters[0] : 0;
    scales[j] = is_var ? steps[0].parameters[1] : 1;
    if (!is_var && !steps.empty()) others.push_back(j);
  }
  int infinities = 0;
  ForEachRow(numbers, tile, [&](int64_t row, const T* values) {
    float* result = &out(row, tile.first_col);
    for (int64_t j = 0; j < width; ++j) {
      result[j] = static_cast<float>((values[j] - shifts[j]) / scales[j]);
    }
    for (const int64_t j : others) {
      result[j] = static_cast<float>(Normalize(normalizations[j], values[j]));
    }
    for (int64_t j = 0; j < width; ++j) {
      infinities += std::abs(result[j]) > std::numeric_limits<float>::max();
    }
  });
  return infinities == 0;
}

}  // namespace

bool IsValid(const Normalization& steps) {
  return std::ranges::all_of(steps, [](const NormalizeStep& step) {
    const std::vector<double>& p = step.parameters;
    switch (step.method) {
      case NormalizeMethod::kNone:
        return p.empty();
      case NormalizeMethod::kVar:
        return p.size() == 2 && std::isfinite(p[0]) && std::isfinite(p[1]) && p[1] > 0;
    }
    return false;
  });
}

double Normalize(const Normalization& steps, double value) {
  for (const auto& [method, parameters] : steps) {
    switch (method) {
      case NormalizeMethod::kNone:
        break;
      case NormalizeMethod::kVar:
        value = (value - parameters[0]) / parameters[1];
        break;
    }
  }
  return value;
}

double Denormalize(const Normalization& steps, double value) {
  for (size_t i = steps.size(); i-- > 0;) {
    const auto& [method, parameters] = steps[i];
    switch (method) {
      case NormalizeMethod::kNone:
        break;
      case NormalizeMethod::kVar:
        value = value * parameters[1] + parameters[0];
        break;
    }
  }
  return value;
}

std::vector<Normalization> FitNormalizations(const Numbers& numbers, std::span<const int64_t> slots,
                                             NormalizeMethod method) {
  if (method == NormalizeMethod::kNone) return std::vector<Normalization>(slots.size());
  return std::visit([&](auto matrix) { return FitVar(matrix, slots); }, numbers);
}

Matrix NormalizeColumns(const Numbers& numbers, std::span<const int64_t> slots,
                        std::span<const Normalization> normalizations) {
  const int64_t rows = std::visit([](auto matrix) { return matrix.rows(); }, numbers);
  Matrix out = Matrix::Uninitialized(rows, std::ssize(slots));
  NormalizeColumnsInto(numbers, slots, normalizations, out);
  return out;
}

bool NormalizeColumnsInto(const Numbers& numbers, std::span<const int64_t> slots,
                          std::span<const Normalization> normalizations, MatrixSpan<float> out) {
  std::atomic<bool> finite = true;
  ForEachTile(out.rows(), slots, [&](const Tile& tile) {
    const auto normalize = [&](auto matrix) {
      return NormalizeTile(matrix, tile, normalizations.subspan(tile.first_col), out);
    };
    if (!std::visit(normalize, numbers)) finite = false;
  });
  return finite;
}

}  // namespace som
