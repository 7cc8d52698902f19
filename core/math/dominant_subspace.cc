#include "core/math/dominant_subspace.h"

#include <algorithm>
#include <cmath>
#include <functional>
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

// X'X axes, where X is one in `sparsity` batches of the rows.
MatrixOf<double> PowerStep(int64_t rows, RowFiller fill, const Matrix& axes, int64_t sparsity) {
  constexpr int64_t kBatch = 48;
  constexpr int64_t kParts = 4;
  const int64_t width = axes.rows();
  const int64_t count = axes.cols();
  std::vector<Matrix> images(kParts, Matrix(width, count));
  ParallelFor(kParts, 1, [&](int64_t part, int64_t /*end*/) {
    Matrix batch = Matrix::Uninitialized(kBatch, width);
    const int64_t step = kBatch * sparsity;
    for (int64_t begin = part * step; begin < rows; begin += kParts * step) {
      const int64_t size = std::min(kBatch, rows - begin);
      fill(begin, batch.span().Slice(0, size));
      Matrix scores(size, count);
      MultiplyAdd({size, width, count}, {batch.data(), width, 1}, {axes.data(), count},
                  {scores.data(), count});
      MultiplyAdd({width, size, count}, {batch.data(), 1, width}, {scores.data(), count},
                  {images[part].data(), count});
    }
  });
  MatrixOf<double> image(width, count);
  for (const Matrix& part : images) {
    std::ranges::transform(image.values(), part.values(), image.data(), std::plus());
  }
  return image;
}

}  // namespace

Matrix DominantSubspace(int64_t rows, int64_t width, RowFiller fill, int64_t count) {
  MatrixOf<double> axes(width, PaddedWidth<float>(count));
  Matrix row(1, width);
  for (int64_t axis = 0; axis < std::min(count, rows); ++axis) {
    fill(axis * rows / std::min(count, rows), row);
    for (int64_t j = 0; j < width; ++j) axes(j, axis) = row(0, j);
  }
  // The early steps need only a rough picture of the rows.
  for (const int64_t sparsity : {4, 2, 1}) {
    axes = PowerStep(rows, fill, Matrix::CopyOf(Orthonormalize(axes).view()),
                     rows > 1024 ? sparsity : 1);
  }
  axes = Orthonormalize(Orthonormalize(axes));
  // Exact searches rest on this, so it is checked and not assumed.
  return IsOrthonormalOrZero(axes) ? Matrix::CopyOf(axes.view()) : Matrix(axes.rows(), axes.cols());
}

}  // namespace som
