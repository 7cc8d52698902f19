#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/base/matrix.h"
#include "core/search/measure.h"

namespace som {

inline constexpr int kMostBoxFeatures = 6;
inline constexpr int kMostLeafRows = 128;
inline constexpr int kRowsAhead = 256;

// Some rows that lie close together and lack the same columns.
struct Box {
  int32_t begin;  // Positions.
  int32_t end;
  int32_t depth;  // Its parent is the last box before it with one less.
  bool leaf;
  bool empty;  // Its rows have no value at all.
  std::array<float, kMostBoxFeatures> center;
  std::array<float, kMostBoxFeatures> half_width;
  std::array<float, kMostBoxFeatures> weight;  // The mask, at most 1; and 0 in a lacking column.
};

// A chunk of rows with few columns, in trees of nested boxes. Each row has a *position*.
class BoxedRows {
 public:
  // How many of so many rows to put in boxes together. Denser rows make smaller boxes.
  static int64_t ChunkRows(int64_t rows);

  BoxedRows() = default;
  // `rows` must outlive the boxes.
  BoxedRows(const Measure& measure, MatrixView rows);

  MatrixView source() const { return source_; }
  int64_t size() const { return source_.rows(); }

  int64_t trees() const { return std::ssize(trees_); }
  // Parents come before their children.
  std::span<const Box> tree(int64_t index) const { return trees_[index]; }

  // These three go by position, and go on for kRowsAhead past the last.
  const float* column(int64_t j) const { return &columns_(j, 0); }
  const int32_t* rows() const { return rows_.data(); }
  int32_t* winners() { return winners_.data(); }  // kNoUnit at first.

 private:
  void Plant(std::span<const uint64_t> keys, int32_t begin, int32_t end);
  void Grow(std::span<const uint64_t> keys, Box parent, int32_t begin, int32_t end,
            std::vector<Box>& tree) const;
  void Enclose(std::span<const float> weights, std::span<Box> tree);

  MatrixView source_;
  Matrix columns_;
  Buffer<int32_t> rows_;
  Buffer<int32_t> winners_;
  std::vector<std::vector<Box>> trees_;
};

}  // namespace som
