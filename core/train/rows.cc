#include "core/train/rows.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/parallel.h"
#include "core/train/journal.h"

namespace som {
namespace {

// Each column's weighted mean square. The blocks are fixed, so the threads do not change the bits.
std::vector<double> MeanSquares(const Samples& samples) {
  constexpr int64_t kMostBlocks = 64;
  const MatrixView rows = samples.rows;
  const int64_t block = std::max<int64_t>(CeilDiv(rows.rows(), kMostBlocks), 1024);
  MatrixOf<double> squares(CeilDiv(rows.rows(), block), rows.cols());
  MatrixOf<double> weights(squares.rows(), rows.cols());
  ParallelFor(rows.rows(), block, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      const double weight = samples.weights.empty() ? 1 : samples.weights[i];
      for (int64_t j = 0; j < rows.cols(); ++j) {
        const double value = rows(i, j);
        if (std::isnan(value)) continue;
        squares(begin / block, j) += weight * value * value;
        weights(begin / block, j) += weight;
      }
    }
  });
  std::vector<double> means(rows.cols());
  for (int64_t j = 0; j < rows.cols(); ++j) {
    double weight = 0;
    for (int64_t part = 0; part < squares.rows(); ++part) {
      means[j] += squares(part, j);
      weight += weights(part, j);
    }
    if (weight > 0) means[j] /= weight;
  }
  return means;
}

}  // namespace

std::vector<int64_t> RowsThatCount(const Samples& samples) {
  std::vector<int64_t> rows;
  rows.reserve(samples.rows.rows());
  for (int64_t i = 0; i < samples.rows.rows(); ++i) {
    if (!samples.weights.empty() && samples.weights[i] == 0) continue;
    if (std::ranges::all_of(samples.rows.row(i), [](float x) { return std::isnan(x); })) continue;
    rows.push_back(i);
  }
  return rows;
}

Samples ToUnitLength(const Samples& samples, std::span<const double> mask) {
  // Only a column that is masked out can reach this.
  constexpr double kLargest = 1e36;
  const MatrixView rows = samples.rows;
  std::vector<double> weights(rows.cols(), 1);
  if (!mask.empty()) {
    const double most = std::ranges::max(mask);
    std::ranges::transform(mask, weights.begin(), [&](double weight) { return weight / most; });
  }
  const std::vector<double> usual = MeanSquares(samples);
  const auto scaled = std::make_shared<Matrix>(Matrix::Uninitialized(rows.rows(), rows.cols()));
  ParallelFor(rows.rows(), CeilDiv(1 << 16, rows.cols()), [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      double squares = 0;
      double usual_known = 0;
      double usual_missing = 0;
      for (int64_t j = 0; j < rows.cols(); ++j) {
        const double value = rows(i, j);
        squares += std::isnan(value) ? 0 : weights[j] * value * value;
        (std::isnan(value) ? usual_missing : usual_known) += weights[j] * usual[j];
      }
      if (usual_known > 0) squares *= 1 + usual_missing / usual_known;
      const double scale = squares > 0 ? 1 / std::sqrt(squares) : NAN;
      std::ranges::transform(rows.row(i), scaled->row(i).begin(), [&](float value) {
        return static_cast<float>(std::clamp(value * scale, -kLargest, kLargest));
      });
    }
  });
  return {scaled->view(), samples.weights, scaled};
}

// The seed is inverted so that the order is not tied to the initialisation's draws.
RowOrder::RowOrder(std::vector<int64_t> rows, Order order, uint64_t seed)
    : rows_(std::move(rows)), order_(order), random_(~seed) {}

void RowOrder::Fill(std::span<int64_t> next) {
  for (int64_t& row : next) {
    if (order_ == Order::kShuffled) {
      std::swap(rows_[place_], rows_[place_ + random_.Below(rows() - place_)]);
    }
    row = rows_[order_ == Order::kRandom ? random_.Below(rows()) : place_];
    if (++place_ == rows()) place_ = 0;
  }
}

void RowOrder::Save(ContainerWriter& file) const {
  file.Set("place", place_);
  file.Set("random", random_.State());
  if (order_ == Order::kShuffled) file.Borrow<int64_t>("order", rows_);
}

absl::Status RowOrder::Restore(const ContainerReader& file, int64_t table_rows) {
  SOM_ASSIGN_OR_RETURN(place_, file.Count("place", rows() - 1));
  SOM_ASSIGN_OR_RETURN(const std::string state, file.Text("random"));
  if (!random_.Restore(state)) return ContainerReader::Damaged("random");
  if (order_ != Order::kShuffled) return absl::OkStatus();
  SOM_RETURN_IF_ERROR(RestoreArray<int64_t>(file, "order", rows_));
  const auto [least, most] = std::ranges::minmax(rows_);
  return least >= 0 && most < table_rows ? absl::OkStatus() : ContainerReader::Damaged("order");
}

}  // namespace som
