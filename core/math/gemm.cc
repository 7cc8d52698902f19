#include "core/math/gemm.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/math/gemm.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

#include "core/math/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace som::HWY_NAMESPACE {
namespace {

template <typename T>
using Tag = hn::CappedTag<T, 64 / sizeof(T)>;

template <int kRows, int kVectors, typename T>
HWY_NOINLINE void MultiplyBlock(int64_t depth, Strided<T> a, RowsAt<const T> b, RowsAt<T> c) {
  const Tag<T> tag;
  const int64_t lanes = hn::Lanes(tag);
  hn::Vec<Tag<T>> sums[kRows][kVectors];
  SOM_UNROLL for (int r = 0; r < kRows; ++r) {
    SOM_UNROLL for (int v = 0; v < kVectors; ++v) { sums[r][v] = hn::Zero(tag); }
  }
  for (int64_t k = 0; k < depth; ++k) {
    hn::Vec<Tag<T>> right[kVectors];
    SOM_UNROLL for (int v = 0; v < kVectors; ++v) {
      right[v] = hn::LoadU(tag, b.data + k * b.stride + v * lanes);
    }
    SOM_UNROLL for (int r = 0; r < kRows; ++r) {
      const auto left = hn::Set(tag, a.data[r * a.row_stride + k * a.col_stride]);
      SOM_UNROLL for (int v = 0; v < kVectors; ++v) {
        sums[r][v] = hn::MulAdd(left, right[v], sums[r][v]);
      }
    }
  }
  SOM_UNROLL for (int r = 0; r < kRows; ++r) {
    SOM_UNROLL for (int v = 0; v < kVectors; ++v) {
      T* total = c.data + r * c.stride + v * lanes;
      hn::StoreU(hn::LoadU(tag, total) + sums[r][v], tag, total);
    }
  }
}

template <typename T>
void Multiply(ProductShape shape, Strided<T> a, RowsAt<const T> b, RowsAt<T> c) {
  const int64_t lanes = hn::Lanes(Tag<T>());
  for (int64_t k = 0; k < shape.depth; k += kProductRun) {
    const int64_t depth = std::min(kProductRun, shape.depth - k);
    ForEachRun<kBlockVectors>(shape.cols / lanes, [&](int64_t vector, auto vectors) HWY_ATTR {
      const auto block = [&](int64_t row, auto rows) HWY_ATTR {
        MultiplyBlock<decltype(rows)::value, decltype(vectors)::value, T>(
            depth, {a.data + row * a.row_stride + k * a.col_stride, a.row_stride, a.col_stride},
            {b.data + k * b.stride + vector * lanes, b.stride},
            {c.data + row * c.stride + vector * lanes, c.stride});
      };
      const int64_t whole = shape.rows / kBlockRows * kBlockRows;
      for (int64_t row = 0; row < whole; row += kBlockRows) {
        block(row, std::integral_constant<int, kBlockRows>{});
      }
      ForEachRun<2>(shape.rows, block, whole);
    });
  }
}

}  // namespace

void MultiplyFloats(ProductShape shape, Strided<float> a, RowsAt<const float> b, RowsAt<float> c) {
  Multiply(shape, a, b, c);
}

void MultiplyDoubles(ProductShape shape, Strided<double> a, RowsAt<const double> b,
                     RowsAt<double> c) {
  Multiply(shape, a, b, c);
}

}  // namespace som::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace som {

HWY_EXPORT(MultiplyFloats);
HWY_EXPORT(MultiplyDoubles);

void MultiplyAdd(ProductShape shape, Strided<float> a, RowsAt<const float> b, RowsAt<float> c) {
  HWY_DYNAMIC_DISPATCH(MultiplyFloats)(shape, a, b, c);
}

void MultiplyAdd(ProductShape shape, Strided<double> a, RowsAt<const double> b, RowsAt<double> c) {
  HWY_DYNAMIC_DISPATCH(MultiplyDoubles)(shape, a, b, c);
}

}  // namespace som
#endif
