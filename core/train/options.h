#pragma once

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "core/base/enum_names.h"
#include "core/data/normalization.h"
#include "core/map/grid.h"
#include "core/map/neighborhood.h"
#include "core/search/device.h"
#include "core/search/measure.h"
#include "core/train/sizing.h"

namespace som {

// Batch updates the codebook once an epoch, and the others after each row. One update is a step.
enum class Algorithm { kBatch, kSequential, kNeuralGas, kLvq };
constexpr EnumNames<4> NamesOf(Algorithm) { return {"batch", "sequential", "neural-gas", "lvq"}; }

enum class Init { kLinear, kRandom, kSample, kMean, kMedian };
constexpr EnumNames<5> NamesOf(Init) { return {"linear", "random", "sample", "mean", "median"}; }

// Each row once an epoch, shuffled anew or as in the file; or drawn with replacement.
enum class Order { kShuffled, kFile, kRandom };
constexpr EnumNames<3> NamesOf(Order) { return {"shuffled", "file", "random"}; }

// How the learning rate falls within a phase. rates.h has the formulas.
enum class RateDecay {
  kLinear,
  kInv,
  kPower,
  kExponential,
  kHyperbolic,
  kReciprocal,
  kPowerLaw,
  kWins
};
constexpr EnumNames<8> NamesOf(RateDecay) {
  return {"linear", "inv", "power", "exponential", "hyperbolic", "reciprocal", "power-law", "wins"};
}

// A way to train from the literature: its phases, and its defaults for the other options.
enum class Preset { kToolbox, kZeroRadius, kOrderingConvergence, kSompak };
constexpr EnumNames<4> NamesOf(Preset) {
  return {"toolbox", "zero-radius", "ordering-convergence", "sompak"};
}

// The radius, in grid steps, runs evenly from its start in the first step to its end in the last.
// In neural gas it counts ranks, and falls by a constant factor.
struct Phase {
  int64_t epochs = 1;  // 0 if `steps` is given.
  double radius_start = 1;
  double radius_end = 1;
  // The rest is not for batch training.
  std::optional<double> rate;  // Above 0, at most 1. Default: the preset's.
  std::optional<RateDecay> decay;
  std::optional<double> decay_constant;  // Of the exponential and hyperbolic decays.
  int64_t steps = 0;

  bool operator==(const Phase&) const = default;
};

enum class TrainingLength { kShort, kNormal, kLong };
constexpr EnumNames<3> NamesOf(TrainingLength) { return {"short", "normal", "long"}; }

// The two default phases, with their default radii and these lengths. Either may be 0.
struct EpochCounts {
  int64_t rough = 0;
  int64_t fine = 0;
};

using Schedule = std::variant<TrainingLength, EpochCounts, std::vector<Phase>>;

// What is unset comes from the map or codebook that training starts from, or else is the default.
struct TrainOptions {
  std::optional<GridSize> size;                  // Default: from the rows and their spread.
  std::optional<Lattice> lattice;                // Default: hexa.
  std::optional<Shape> shape;                    // Default: sheet.
  std::optional<NeighborhoodKind> neighborhood;  // Default: gaussian.
  std::optional<NormalizeMethod> normalize;      // Default: var, but none for cosine.
  std::optional<Init> init;                      // Default: linear; sample for neural gas.
  std::vector<double> mask;                      // A weight a feature. Default: all ones.
  Schedule schedule = TrainingLength::kNormal;
  uint64_t seed = 0;
  Device device = Device::kAuto;

  std::optional<Algorithm> algorithm;  // Default: batch.
  std::optional<Preset> preset;        // Default: toolbox. It may change any default here.
  std::optional<Metric> metric;        // Default: euclidean.
  // Three ways to ask for about so many units, in place of `size`.
  std::optional<MapScale> scale;
  std::optional<int64_t> units;
  std::optional<int64_t> units_per_class;   // The classes are those of the first label column.
  std::optional<GridMetric> grid_distance;  // Default: euclidean.
  std::optional<double> ring_level;         // Of the double cylinder, from -1 to 1. Default: 0.5.
  std::optional<Order> order;               // Default: shuffled.
  std::optional<RateDecay> rate_decay;      // For the phases that name none. Default: inv.
  // A phase ends early once an epoch changes every value of the codebook by less than this.
  std::optional<double> tolerance;
  std::vector<int64_t> snapshots;  // Keeps the codebook after each of these numbers of steps.
  std::vector<NormalizeRule> normalize_rules;  // For their columns, in place of `normalize`.
};

}  // namespace som
