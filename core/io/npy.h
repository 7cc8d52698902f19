#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/io/formats.h"

// NumPy's array files.
namespace som {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

struct NpyArray {
  std::vector<int64_t> shape;
  Table table;  // The last of several axes gives the columns, and the others the rows, in C order.
};

// Shares the memory of `bytes` if the file has native floats in C order. Those of the `missing`
// markers that are numbers become gaps.
absl::StatusOr<NpyArray> ReadNpy(const Bytes& bytes, std::span<const std::string> missing);

// What stands before the values of a float array in C order.
std::string NpyHeader(int64_t rows, int64_t cols, size_t value_size);

// Writes the feature columns.
absl::Status WriteNpy(const Table& table, ByteSink sink);

}  // namespace som
