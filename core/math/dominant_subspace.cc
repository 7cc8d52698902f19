#include "core/math/dominant_subspace.h"

#include <cmath>
#include <vector>

#include "core/base/parallel.h"
#include "core/math/gemm.h"

namespace som {
namespace {

// a * b, where a has `rows` rows.
template <typename T>
MatrixOf<T> Product(int64_t rows, Strided<T> a, const MatrixOf<T>& b) {
  MatrixOf<T> product(rows, b.cols());
  ParallelFor(rows, 96, [&](int64_t begin, int64_t end) {
    MultiplyAdd({end - begin, b.rows(), b.cols()},
                {a.data + begin * a.row_stride, a.row_stride, a.col_stride}, {b.data(), b.cols()},
                {&product(begin, 0), b.cols()});
  });
  return product;
}

// Gram-Schmidt, carried out on the Gram matrix. Drops a column that the earlier ones nearly span,
// which keeps the rest well conditioned.
MatrixOf<double> Orthonormalize(const MatrixOf<double>& vectors) {
  const int64_t count = vectors.cols();
  MatrixOf<double> gram = Product<double>(count, {vectors.data(), 1, count}, vectors);
  MatrixOf<double> mix(count, count);  // Row i: the new vector i in terms of the old ones.
  std::vector<double> lengths(count);
  for (int64_t i = 0; i < count; ++i) {
    mix(i, i) = 1;
    lengths[i] = gram(i, i);
  }
  for (int64_t i = 0; i < count; ++i) {
    const double pivot = gram(i, i);
    const bool keep = pivot > 1e-7 * lengths[i];
    for (int64_t later = i + 1; keep && later < count; ++later) {
      const double share = gram(i, later) / pivot;
      for (int64_t j = later; j < count; ++j) gram(later, j) -= share * gram(i, j);
      for (int64_t j = 0; j <= i; ++j) mix(later, j) -= share * mix(i, j);
    }
    for (double& value : mix.row(i)) value = keep ? value / std::sqrt(pivot) : 0;
  }
  MatrixOf<double> transposed(count, count);
  for (int64_t i = 0; i < count; ++i) {
    for (int64_t j = 0; j < count; ++j) transposed(j, i) = mix(i, j);
  }
  return Product<double>(vectors.rows(), {vectors.data(), count, 1}, transposed);
}

bool IsOrthonormalOrZero(const MatrixOf<double>& vectors) {
  const int64_t count = vectors.cols();
  const MatrixOf<double> gram = Product<double>(count, {vectors.data(), 1, count}, vectors);
  for (int64_t i = 0; i < count; ++i) {
    for (int64_t j = 0; j < count; ++j) {
      const double expected = i == j && gram(i, i) != 0 ? 1 : 0;
      if (!(std::abs(gram(i, j) - expected) < 1e-10)) return false;
    }
  }
  return true;
}

}  // namespace

Matrix DominantSubspace(MatrixView rows, int64_t count) {
  constexpr int kPowerSteps = 2;
  MatrixOf<double> axes(rows.cols(), PaddedWidth<float>(count));
  for (int64_t axis = 0; axis < std::min(count, rows.rows()); ++axis) {
    const int64_t row = axis * rows.rows() / std::min(count, rows.rows());
    for (int64_t j = 0; j < rows.cols(); ++j) axes(j, axis) = rows(row, j);
  }
  for (int step = 0; step < kPowerSteps; ++step) {
    const Matrix rounded = Matrix::CopyOf(Orthonormalize(axes).view());
    const Matrix scores = Product<float>(rows.rows(), {rows.data(), rows.cols(), 1}, rounded);
    const Matrix image = Product<float>(rows.cols(), {rows.data(), 1, rows.cols()}, scores);
    axes = MatrixOf<double>::CopyOf(image.view());
  }
  axes = Orthonormalize(Orthonormalize(axes));
  // Exact searches rest on this, so it is checked and not assumed.
  return IsOrthonormalOrZero(axes) ? Matrix::CopyOf(axes.view()) : Matrix(axes.rows(), axes.cols());
}

}  // namespace som
