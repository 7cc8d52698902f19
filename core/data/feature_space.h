#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/base/matrix.h"
#include "core/base/status.h"
#include "core/data/normalization.h"
#include "core/data/table.h"

namespace som {

// Normalised rows, as the kernels take them. NaN is a missing value.
struct Samples {
  MatrixView rows;
  std::vector<double> weights;        // One a row, none negative. Empty: all ones.
  std::shared_ptr<const void> owner;  // Keeps `rows` alive.
};

// The columns that a map was trained on, and how raw values become the map's.
struct FeatureSpace {
  std::vector<std::string> names;             // One a feature, or empty if they have no names.
  std::vector<Normalization> normalizations;  // One a feature.

  int64_t dimension() const { return std::ssize(normalizations); }
  bool operator==(const FeatureSpace&) const = default;
};

// The space of the table's feature columns, each fitted with its rule's chain or else `method`.
absl::StatusOr<FeatureSpace> FitFeatureSpace(const Table& table, NormalizeMethod method,
                                             std::span<const NormalizeRule> rules = {});

// Finds what FitFeatureSpace would say against the rules, without reading any value.
absl::Status CheckRules(const Table& table, std::span<const NormalizeRule> rules);

// The table's column for each feature: by name, or by position when either side has no names.
// Names must be equal, or else have the same LooseName. One-hot features must have been added.
absl::StatusOr<std::vector<int64_t>> MatchColumns(const FeatureSpace& space, const Table& table);

// The table's raw rows as the map sees them. Shares the table's memory where nothing changes.
// Messages count rows as if `rows_before` stood above the table.
absl::StatusOr<Samples> ToSamples(const FeatureSpace& space, const Table& raw,
                                  int64_t rows_before = 0);

MatrixOf<double> ToOriginalUnits(const FeatureSpace& space, MatrixView normalized);

}  // namespace som
