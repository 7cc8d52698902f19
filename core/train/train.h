#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <variant>
#include <vector>

#include "core/analysis/quality.h"
#include "core/base/status.h"
#include "core/data/table.h"
#include "core/map/map.h"
#include "core/train/checkpoints.h"
#include "core/train/options.h"

namespace som {

// What training starts from: nothing; a map, whose grid, normalisation and mask it keeps; or a
// codebook, with the normalisation fitted on the table.
using Start = std::variant<std::monostate, Map, Codebook>;

struct EpochRecord {
  int32_t phase = 0;  // From 0.
  double radius = 0;  // In the epoch's first step.
  // Of the codebook that the epoch began with, on at most 1,024 evenly spaced rows.
  double quantization_error = 0;
  std::optional<double> rate;    // In the epoch's first step. Batch training has none.
  std::optional<double> change;  // The most that any value moved. Measured if there is a tolerance.
  int64_t steps = 0;             // Since training began, by the end of the epoch.

  bool operator==(const EpochRecord&) const = default;
};

// Called after each epoch, and on going on from a checkpoint, on the thread that called Train.
using ProgressCallback =
    std::function<void(int64_t epochs_done, int64_t epochs_total, const EpochRecord& record)>;

struct TrainResult {
  Map map;
  // The options as they were applied: the schedule is a list of phases and the device is the one
  // used. `init` is unset after a Start, and `normalize` after a Start that is a map.
  TrainOptions resolved;
  std::vector<EpochRecord> history;
  Quality quality;  // On the training rows.
  Matches matches;  // Of the training rows, from which the quality and the labels come.
  std::vector<std::string> notes;  // What the user should know, such as a constant column.
};

// Sets the options that describe the map's grid, neighbourhood and measure.
void RecordMap(const Map& map, TrainOptions& options);

// Finds most bad options without reading the table's values, so it is quick. Train calls it too.
absl::Status CheckTraining(const Table& table, const TrainOptions& options, const Start& start);

// The same table, options and start give the same bytes at any thread count, and however often
// the training is stopped and goes on from its `checkpoints`.
absl::StatusOr<TrainResult> Train(const Table& table, const TrainOptions& options,
                                  const Start& start = {}, const ProgressCallback& progress = {},
                                  const std::stop_token& stop = {},
                                  Checkpoints* checkpoints = nullptr);

// A map with exactly these prototypes and no normalisation. Of `options`, it takes the grid, the
// neighbourhood, the metric and the mask, which win over what the codebook's file says.
absl::StatusOr<Map> ImportMap(const Codebook& codebook, const TrainOptions& options);

}  // namespace som
