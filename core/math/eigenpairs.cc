#include "core/math/eigenpairs.h"

#include <Eigen/Core>
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>

#include "core/base/random.h"
#include "core/math/gemm.h"

namespace som {
namespace {

constexpr int64_t kWidth = kOperatorWidth;
constexpr int64_t kMostProducts = 32;

using Block = MatrixOf<double>;  // size x kWidth: a vector in each column.
using Small = Eigen::Matrix<double, kWidth, kWidth, Eigen::RowMajor>;
using Solver = Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>;

// left' * right
Small Overlap(const Block& left, const Block& right) {
  Small overlap = Small::Zero();
  MultiplyAdd({kWidth, left.rows(), kWidth}, {left.data(), 1, kWidth}, {right.data(), kWidth},
              {overlap.data(), kWidth});
  return overlap;
}

// sum += block * mix
void AddMixed(const Block& block, const Small& mix, Block& sum) {
  constexpr int64_t kRows = 4096;
  ParallelFor(block.rows(), kRows, [&](int64_t begin, int64_t end) {
    MultiplyAdd({end - begin, kWidth, kWidth}, {&block(begin, 0), kWidth, 1}, {mix.data(), kWidth},
                {&sum(begin, 0), kWidth});
  });
}

// Orthonormal columns that span the block's. A direction whose squared length is not above `floor`
// is rounding noise and becomes a column of zeros.
Block Orthonormalize(const Block& block, double floor) {
  const Solver gram{Eigen::MatrixXd(Overlap(block, block))};
  floor = std::max(floor, 1e-14 * gram.eigenvalues()[kWidth - 1]);
  Small mix = gram.eigenvectors();
  for (int64_t i = 0; i < kWidth; ++i) {
    const double length = gram.eigenvalues()[i];
    mix.col(i) *= length > floor ? 1 / std::sqrt(length) : 0;
  }
  Block result(block.rows(), kWidth);
  AddMixed(block, mix, result);
  return result;
}

void RemoveSpan(const std::vector<Block>& basis, Block& block) {
  for (const Block& earlier : basis) AddMixed(earlier, -Overlap(earlier, block), block);
}

Eigenpairs Assemble(const std::vector<Block>& basis, const Solver& solver, int count) {
  const int64_t size = basis[0].rows();
  const int64_t last = solver.eigenvalues().size() - 1;
  Block vectors(size, kWidth);
  for (int64_t b = 0; b < std::ssize(basis); ++b) {
    AddMixed(basis[b], solver.eigenvectors().block<kWidth, kWidth>(b * kWidth, last + 1 - kWidth),
             vectors);
  }
  Eigenpairs pairs{.vectors = {count, size}};
  for (int k = 0; k < count; ++k) {
    pairs.values.push_back(std::max(0.0, solver.eigenvalues()[last - k]));
    for (int64_t j = 0; j < size; ++j) pairs.vectors(k, j) = vectors(j, kWidth - 1 - k);
    Orient(pairs.vectors.row(k));
  }
  return pairs;
}

}  // namespace

void Orient(std::span<double> vector) {
  double largest = 0;
  for (const double entry : vector) {
    // Entries that are equal but for rounding must not decide the sign: the first one does.
    if (std::abs(entry) > std::abs(largest) * (1 + 1e-6)) largest = entry;
  }
  for (double& entry : vector) entry = largest < 0 ? -entry : entry;
}

absl::StatusOr<Eigenpairs> LargestEigenpairs(int64_t size, SymmetricOperator multiply, int count,
                                             double tolerance, const std::stop_token& stop) {
  Random random(0);
  Block next(size, kWidth);
  for (double& value : next.values()) value = random.Uniform() - 0.5;
  next = Orthonormalize(next, 0);

  std::vector<Block> basis;
  Eigen::MatrixXd projected;  // The operator within the basis; the solver reads its lower half.
  while (true) {
    SOM_RETURN_IF_ERROR(CheckStop(stop));
    RemoveSpan(basis, next);  // A second time, since normalising magnified what was left.
    basis.push_back(Orthonormalize(next, 0.25));
    next = multiply(basis.back());

    const int64_t order = std::ssize(basis) * kWidth;
    projected.conservativeResizeLike(Eigen::MatrixXd::Zero(order, order));
    for (int64_t b = 0; b < std::ssize(basis); ++b) {
      const Small overlap = Overlap(basis[b], next);
      projected.block<kWidth, kWidth>(order - kWidth, b * kWidth) = overlap.transpose();
      AddMixed(basis[b], -overlap, next);
    }
    const Solver solver(projected);
    const double largest = solver.eigenvalues()[order - 1];

    // What `next` still holds is all that keeps the estimates from being exact.
    const Small leftover = Overlap(next, next);
    double squared_residual = 0;
    for (int k = 1; k <= count; ++k) {
      const Eigen::Matrix<double, kWidth, 1> tail =
          solver.eigenvectors().col(order - k).tail<kWidth>();
      squared_residual = std::max(squared_residual, tail.dot(leftover.lazyProduct(tail)));
    }
    if (std::sqrt(squared_residual) <= tolerance * largest || std::ssize(basis) == kMostProducts) {
      return Assemble(basis, solver, count);
    }
    next = Orthonormalize(next, 1e-26 * largest * largest);
  }
}

}  // namespace som
