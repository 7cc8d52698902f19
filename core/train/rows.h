#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/base/random.h"
#include "core/data/feature_space.h"
#include "core/io/container.h"
#include "core/train/options.h"

// Which rows training sees, in what form and in what order.
namespace som {

// The rows that have a value, and a weight above 0.
std::vector<int64_t> RowsThatCount(const Samples& samples);

// Under the cosine metric only a row's direction may count in a mean. Lengths are measured with the
// mask, scaled to a largest weight of 1. A row of length 0 has no direction and becomes empty.
// Gaps are taken to hold the share of a row's squared length that their columns' mean squares have.
Samples ToUnitLength(const Samples& samples, std::span<const double> mask);

// An endless series of rows.
class RowOrder {
 public:
  RowOrder(std::vector<int64_t> rows, Order order, uint64_t seed);

  int64_t rows() const { return std::ssize(rows_); }

  // Gives the next rows. How the series is cut into calls does not change it.
  void Fill(std::span<int64_t> next);

  // Drops the rest of the epoch.
  void Restart() { place_ = 0; }

  // Its part of a checkpoint, of a table with `table_rows`.
  void Save(ContainerWriter& file) const;
  absl::Status Restore(const ContainerReader& file, int64_t table_rows);

 private:
  std::vector<int64_t> rows_;
  Order order_;
  Random random_;
  int64_t place_ = 0;
};

}  // namespace som
