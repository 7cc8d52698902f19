#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <type_traits>

#include "core/base/buffer.h"

namespace som {

// A row-major matrix in someone else's memory.
template <typename T>
class MatrixSpan {
 public:
  MatrixSpan() = default;
  MatrixSpan(T* data, int64_t rows, int64_t cols) : data_(data), rows_(rows), cols_(cols) {}
  operator MatrixSpan<const T>() const {  // NOLINT(google-explicit-constructor)
    return {data_, rows_, cols_};
  }

  int64_t rows() const { return rows_; }
  int64_t cols() const { return cols_; }
  T* data() const { return data_; }
  std::span<T> values() const { return {data_, static_cast<size_t>(rows_ * cols_)}; }
  std::span<T> row(int64_t i) const { return {data_ + i * cols_, static_cast<size_t>(cols_)}; }
  T& operator()(int64_t i, int64_t j) const { return data_[i * cols_ + j]; }

  // Rows [begin, end).
  MatrixSpan Slice(int64_t begin, int64_t end) const {
    return {data_ + begin * cols_, end - begin, cols_};
  }

 private:
  T* data_ = nullptr;
  int64_t rows_ = 0;
  int64_t cols_ = 0;
};

// A row-major matrix that owns its values.
template <typename T>
class MatrixOf {
 public:
  MatrixOf() = default;
  MatrixOf(int64_t rows, int64_t cols, T fill = T{})
      : values_(rows * cols, fill), rows_(rows), cols_(cols) {}

  static MatrixOf Uninitialized(int64_t rows, int64_t cols) {
    MatrixOf matrix;
    matrix.values_.resize(rows * cols);
    matrix.rows_ = rows;
    matrix.cols_ = cols;
    return matrix;
  }

  template <typename U>
  static MatrixOf CopyOf(MatrixSpan<U> source) {
    MatrixOf matrix = Uninitialized(source.rows(), source.cols());
    std::copy(source.values().begin(), source.values().end(), matrix.data());
    return matrix;
  }

  MatrixSpan<T> span() { return {data(), rows_, cols_}; }
  MatrixSpan<const T> view() const { return {data(), rows_, cols_}; }
  operator MatrixSpan<T>() { return span(); }              // NOLINT(google-explicit-constructor)
  operator MatrixSpan<const T>() const { return view(); }  // NOLINT(google-explicit-constructor)

  int64_t rows() const { return rows_; }
  int64_t cols() const { return cols_; }
  T* data() { return values_.data(); }
  const T* data() const { return values_.data(); }
  std::span<T> values() { return values_; }
  std::span<const T> values() const { return values_; }
  std::span<T> row(int64_t i) { return span().row(i); }
  std::span<const T> row(int64_t i) const { return view().row(i); }
  T& operator()(int64_t i, int64_t j) { return values_[i * cols_ + j]; }
  const T& operator()(int64_t i, int64_t j) const { return values_[i * cols_ + j]; }

  bool operator==(const MatrixOf&) const = default;

 private:
  Buffer<T> values_;
  int64_t rows_ = 0;
  int64_t cols_ = 0;
};

using Matrix = MatrixOf<float>;
using MatrixView = MatrixSpan<const float>;

}  // namespace som
