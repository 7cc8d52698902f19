#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <stop_token>
#include <variant>
#include <vector>

#include "core/base/status.h"
#include "core/data/table.h"
#include "core/train/options.h"

// A search for a map's size, last radius and seed, judged on held-out rows.
namespace som {

inline constexpr int64_t kMaxTrials = 100;

// A number is about so many units.
using TrialSize = std::variant<GridSize, MapScale, int64_t>;

// Every combination of a size, a radius and a seed is one trial.
struct TuneOptions {
  std::vector<TrialSize> sizes;  // Default: the training options' own, or else the three scales.
  std::vector<double> radii;     // At which training ends. Default: 0.5, 1 and 2.
  // How many, counting up from the training options' seed. Where training would draw no random
  // numbers, the further ones have a random start. Default: 2, or 1 if a linear start is asked for.
  std::optional<int32_t> seeds;
  double holdout = 0.2;  // The share of the rows that trials do not train on.
  double max_topographic_error = 0.1;
};

struct Trial {
  GridSize size;
  double radius = 0;
  uint64_t seed = 0;
  Init init = Init::kLinear;
  double quantization_error = 0;  // On the held-out rows, as is the next.
  double topographic_error = 0;
  double training_quantization_error = 0;

  bool operator==(const Trial&) const = default;
};

struct Tuning {
  std::vector<Trial> trials;
  int32_t chosen = 0;  // As ChooseTrial has it.
  int64_t held_out_rows = 0;
  TrainOptions options;  // The chosen trial's, for training on all the rows.
};

// Called before the first trial and after each, with those that have ended. An error ends the
// search.
using TrialCallback = std::function<absl::Status(const std::vector<Trial>& ended, int64_t total)>;

// The options once for each size that a search tries.
std::vector<TrainOptions> SizesToTry(const TrainOptions& options, std::vector<TrialSize> sizes);

// The least quantization error of the trials within the limit, or if none is, the least topographic
// error. Ties go to the lesser other error, and then to the first.
int32_t ChooseTrial(const std::vector<Trial>& trials, double max_topographic_error);

// Whether no other trial is as good in both errors and better in one.
bool IsOnFront(const Trial& trial, const std::vector<Trial>& trials);

// Finds most bad options without reading the table's values. Tune calls it too.
absl::Status CheckTuning(const Table& table, const TrainOptions& options, const TuneOptions& tune);

// `ended` are the first trials of an earlier call with the same arguments, which are not repeated.
absl::StatusOr<Tuning> Tune(const Table& table, const TrainOptions& options,
                            const TuneOptions& tune, std::vector<Trial> ended = {},
                            const TrialCallback& report = {}, const std::stop_token& stop = {});

}  // namespace som
