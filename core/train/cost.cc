#include "core/train/cost.h"

#include <algorithm>
#include <cmath>

#include "core/base/limits.h"
#include "core/base/parallel.h"
#include "core/train/checked_plan.h"
#include "core/train/choices.h"
#include "core/train/journal.h"
#include "core/train/live_codebook.h"
#include "core/train/schedule.h"

namespace som {
namespace {

constexpr double kMiB = 1 << 20;

struct Sizes {
  double rows;
  double features;
  double units;
  double epochs = 0;
  double steps = 0;  // Rows that are searched for, in all epochs.

  double row_bytes() const { return rows * features * sizeof(float); }
  double codebook_bytes() const { return units * features * sizeof(float); }
};

// The sides of an automatic size depend on the values, but its units hardly do.
absl::StatusOr<Grid> LikelyGrid(const Table& table, const TrainOptions& options, const Plan& plan) {
  if (plan.sized) return Grid::Create(plan.grid);
  SOM_ASSIGN_OR_RETURN(const int64_t units, WantedUnits(options, table));
  const auto side = static_cast<int32_t>(std::sqrt(units));
  return Grid::Create({.size = {side, static_cast<int32_t>(units / side)}});
}

bool UsesRowsInPlace(const Table& table, const TrainOptions& options, const Sizes& sizes) {
  const auto* floats = std::get_if<MatrixView>(&table.numbers());
  return floats != nullptr && floats->cols() == sizes.features &&
         options.normalize == NormalizeMethod::kNone && options.normalize_rules.empty();
}

// The rows as training sees them, and what is kept of each.
double RowMemory(const Table& table, const TrainOptions& options, const Plan& plan,
                 const Sizes& sizes) {
  const int copies = (UsesRowsInPlace(table, options, sizes) ? 0 : 1) +
                     (plan.measure.metric == Metric::kCosine ? 1 : 0);
  const size_t weights = 2 * sizeof(double) * table.ColumnsWith(Role::kWeight).size();
  const size_t labels = 16 * table.ColumnsWith(Role::kLabel).size();
  const size_t order_or_winner = sizeof(int64_t);
  return copies * sizes.row_bytes() +
         sizes.rows * (2 * sizeof(Match) + order_or_winner + weights + labels);
}

// The codebook, its copies, its encodings for the search, and what the allocator keeps of them.
double MapMemory(const TrainOptions& options, const Sizes& sizes) {
  constexpr double kPerUnit = 400;
  constexpr double kPerFeature = 1200;
  constexpr double kPerEpoch = 400;
  const size_t copies = 10 + options.snapshots.size() + (options.tolerance ? 1 : 0);
  return copies * sizes.codebook_bytes() + kPerUnit * sizes.units + kPerFeature * sizes.features +
         kPerEpoch * sizes.epochs;
}

double BatchMemory(const Sizes& sizes, int threads) {
  // Whether values are missing is not known yet, and that doubles the width of the sums.
  const double sums = sizes.units * RoundUp(2 * sizes.features, 8) * sizeof(int64_t);
  constexpr int kSmoothingArrays = 3;
  constexpr int kSpareArrays = 1;
  const double encodings = std::min(sizes.row_bytes() * 5 / 8 + 56 * kMiB,
                                    sizes.row_bytes() + sizes.rows * (64 + sizes.units / 64));
  return (1 + kSmoothingArrays + threads + kSpareArrays) * sums + encodings;
}

}  // namespace

absl::StatusOr<TrainingCost> EstimateTraining(const Table& table, const TrainOptions& options,
                                              const Start& start, int threads) {
  const TrainOptions resolved = WithDefaults(options, start);
  SOM_ASSIGN_OR_RETURN(const Plan plan, CheckedPlan(table, resolved, start));
  SOM_ASSIGN_OR_RETURN(const Grid grid, LikelyGrid(table, resolved, plan));
  const auto* map = std::get_if<Map>(&start);
  const int64_t features =
      map != nullptr ? map->features.dimension() : std::ssize(table.ColumnsWith(Role::kFeature));
  Sizes sizes{.rows = static_cast<double>(table.rows()),
              .features = static_cast<double>(features),
              .units = static_cast<double>(grid.units())};
  for (const Phase& phase : ResolvePhases(resolved, grid, table.rows(), /*ordered=*/true)) {
    sizes.steps += StepsOf(phase, table.rows());
  }
  sizes.epochs = std::min<double>(kMaxEpochs, std::ceil(sizes.steps / sizes.rows));

  // Even a tiny search costs this many features, or units.
  constexpr double kOverhead = 16;
  const double search = (sizes.units + kOverhead) * (sizes.features + kOverhead);
  double memory = (16 + 2 * threads) * kMiB + RowMemory(table, resolved, plan, sizes) +
                  MapMemory(resolved, sizes);
  TrainingCost cost{.work = 2 * sizes.rows * search};
  if (resolved.algorithm == Algorithm::kBatch) {
    memory += BatchMemory(sizes, threads);
    const double smoothing = 4.0 * (grid.rows() + grid.cols() + grid.layers());
    cost.work += (sizes.steps + sizes.epochs * smoothing) * search;
  } else {
    constexpr double kRowByRow = 10;
    cost.work += kRowByRow * sizes.steps * search;
    cost.parallel = LiveCodebook::UsesThreads(grid.units() * features);
  }
  cost.memory_bytes = static_cast<int64_t>(memory);
  return cost;
}

}  // namespace som
