#pragma once

#include "core/base/matrix.h"
#include "core/data/feature_space.h"
#include "core/io/container.h"

// What the archives of tables and maps are made of.
namespace som {

template <typename T>
absl::StatusOr<MatrixSpan<const T>> ReadMatrix(const ContainerReader& file, const std::string& name,
                                               int64_t rows, int64_t cols) {
  SOM_ASSIGN_OR_RETURN(const std::span<const T> values, file.Array<T>(name));
  int64_t size = 0;
  if (__builtin_mul_overflow(rows, cols, &size) || size != std::ssize(values)) {
    return ContainerReader::Damaged(name);
  }
  return MatrixSpan<const T>(values.data(), rows, cols);
}

// Checks that `counts` cuts `total` items into groups, and leaves none over.
inline absl::StatusOr<std::span<const uint32_t>> ReadCounts(const ContainerReader& file,
                                                            const std::string& name, size_t total) {
  SOM_ASSIGN_OR_RETURN(const std::span<const uint32_t> counts, file.Array<uint32_t>(name));
  uint64_t sum = 0;
  for (const uint32_t count : counts) sum += count;
  if (sum != total) return ContainerReader::Damaged(name);
  return counts;
}

template <typename T>
absl::StatusOr<T> OrDataLoss(absl::StatusOr<T> result) {
  if (result.ok()) return result;
  return absl::DataLossError(absl::StrFormat("the file is damaged: %s", result.status().message()));
}

template <typename T>
absl::Status ReadVector(const ContainerReader& file, const std::string& name, std::vector<T>& out) {
  SOM_ASSIGN_OR_RETURN(const std::span<const T> values, file.Array<T>(name));
  out.assign(values.begin(), values.end());
  return absl::OkStatus();
}

void WriteFeatures(const FeatureSpace& space, ContainerWriter& file);
absl::StatusOr<FeatureSpace> ReadFeatures(const ContainerReader& file);

}  // namespace som
