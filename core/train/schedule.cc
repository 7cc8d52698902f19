#include "core/train/schedule.h"

#include <algorithm>
#include <cmath>

#include "core/base/limits.h"
#include "core/base/parallel.h"

namespace som {
namespace {

// The Toolbox's epochs go with units / rows. On many rows that gives one of each, which leaves the
// map far from settled; on a few rows and a big map, hundreds of thousands.
constexpr EpochCounts kFewestEpochs{.rough = 5, .fine = 15};
constexpr EpochCounts kMostEpochs{.rough = 100, .fine = 400};
constexpr int64_t kMostSteps = int64_t{1} << 40;

double LongestSide(const Grid& grid) { return std::max({grid.rows(), grid.cols(), grid.layers()}); }

int64_t Stretch(int64_t epochs, TrainingLength length) {
  if (length == TrainingLength::kShort) return CeilDiv(epochs, 4);
  return length == TrainingLength::kLong ? 4 * epochs : epochs;
}

absl::Status CheckRate(const Phase& phase, const TrainOptions& options) {
  if (phase.rate && !(0 < *phase.rate && *phase.rate <= 1)) {
    return Invalid("a --phase rate must be above 0 and at most 1, not %g", *phase.rate);
  }
  if (!phase.decay_constant) return absl::OkStatus();
  const std::optional<RateDecay> decay = phase.decay ? phase.decay : options.rate_decay;
  if (decay != RateDecay::kExponential && decay != RateDecay::kHyperbolic) {
    return Invalid("only the exponential and hyperbolic decays of a --phase take a constant");
  }
  if (*phase.decay_constant > 0 && std::isfinite(*phase.decay_constant)) return absl::OkStatus();
  return Invalid("a --phase constant must be above 0, not %g", *phase.decay_constant);
}

absl::Status CheckPhase(const Phase& phase, const TrainOptions& options) {
  if (phase.steps == 0 && phase.epochs < 1) {
    return Invalid("a --phase needs at least 1 epoch or step, not %d", phase.epochs);
  }
  if (phase.steps != 0 && (phase.epochs != 0 || phase.steps < 0 || phase.steps > kMostSteps)) {
    return Invalid("a --phase has either epochs, or from 1 to %d steps", kMostSteps);
  }
  for (const double radius : {phase.radius_start, phase.radius_end}) {
    if (!(0 <= radius && radius <= kMaxUnits)) {
      return Invalid("a --phase radius must be from 0 to %d, not %g", kMaxUnits, radius);
    }
    if (radius != 0 && options.algorithm == Algorithm::kLvq) {
      return Invalid("--algorithm lvq moves only the winner; give its --phase the radius 0");
    }
  }
  if (options.algorithm.value_or(Algorithm::kBatch) != Algorithm::kBatch) {
    return CheckRate(phase, options);
  }
  if (phase.steps == 0 && !phase.rate && !phase.decay && !phase.decay_constant) {
    return absl::OkStatus();
  }
  return Invalid(
      "batch training takes all rows at once, so its --phase has no %s; use --algorithm sequential",
      phase.steps != 0 ? "steps" : "learning rate");
}

// The two phases of the algorithm or the preset at normal length, without their rates.
std::array<Phase, 2> StandardPhases(const TrainOptions& options, const Grid& grid, int64_t rows,
                                    bool ordered) {
  auto [rough, fine] = ToolboxPhases(grid, rows, ordered);
  rough.epochs = std::clamp(rough.epochs, kFewestEpochs.rough, kMostEpochs.rough);
  fine.epochs = std::clamp(fine.epochs, kFewestEpochs.fine, kMostEpochs.fine);
  const double side = LongestSide(grid);
  // Radius 1 would flatten a map as small as 3x3.
  fine.radius_end = options.preset == Preset::kZeroRadius ? 0 : std::min(1.0, side / 6);

  if (options.algorithm == Algorithm::kLvq) return {Phase{0, 0, 0}, Phase{fine.epochs, 0, 0}};
  if (options.algorithm == Algorithm::kNeuralGas) {
    const double start = grid.units() / 2.0;
    const double middle = std::min(2.0, start / 2);
    return {Phase{rough.epochs, start, middle}, Phase{fine.epochs, middle, 0}};
  }
  if (options.preset == Preset::kSompak) {
    return {Phase{rough.epochs, side, 1}, Phase{10 * rough.epochs, std::max(1.0, side / 4), 1}};
  }
  if (options.preset == Preset::kOrderingConvergence) {
    const int64_t epochs = std::max<int64_t>(10, rough.epochs);
    const double diameter = std::hypot(grid.rows(), grid.cols(), grid.layers() - 1);
    return {Phase{epochs, 0.6 * diameter, 1}, Phase{10 * epochs, 1, 1}};
  }
  return {rough, fine};
}

// For the first phase, and for the later ones.
struct StandardRates {
  std::array<double, 2> rates;
  RateDecay decay;
};

StandardRates RatesOf(const TrainOptions& options) {
  if (options.algorithm == Algorithm::kLvq) return {{0.05, 0.05}, RateDecay::kLinear};
  if (options.algorithm == Algorithm::kNeuralGas) return {{0.5, 0.2}, RateDecay::kPower};
  if (options.preset == Preset::kSompak) return {{0.05, 0.02}, RateDecay::kLinear};
  if (options.preset == Preset::kOrderingConvergence) return {{0.9, 0.01}, RateDecay::kPower};
  return {{0.5, 0.05}, RateDecay::kInv};
}

}  // namespace

std::array<Phase, 2> ToolboxPhases(const Grid& grid, int64_t rows, bool ordered) {
  const double start = std::ceil(LongestSide(grid) / (ordered ? 8 : 4));
  const double middle = std::max(1.0, start / 4);
  const double units_per_row = static_cast<double>(grid.units()) / rows;
  return {Phase{static_cast<int64_t>(std::ceil(10 * units_per_row)), start, middle},
          Phase{static_cast<int64_t>(std::ceil(40 * units_per_row)), middle, 1}};
}

absl::Status CheckSchedule(const TrainOptions& options) {
  double total = 0;
  if (const auto* counts = std::get_if<EpochCounts>(&options.schedule)) {
    if (counts->rough < 0 || counts->fine < 0) {
      return Invalid("--training %d,%d: a number of epochs cannot be negative", counts->rough,
                     counts->fine);
    }
    total = static_cast<double>(counts->rough) + static_cast<double>(counts->fine);
  } else if (const auto* phases = std::get_if<std::vector<Phase>>(&options.schedule)) {
    for (const Phase& phase : *phases) {
      SOM_RETURN_IF_ERROR(CheckPhase(phase, options));
      total += std::max<int64_t>(1, phase.epochs);
    }
    if (options.preset == Preset::kZeroRadius && !phases->empty() &&
        phases->back().radius_end != 0) {
      return Invalid("--preset zero-radius ends at radius 0, and the last --phase does not");
    }
  }
  if (total > kMaxEpochs) return Invalid("%.0f epochs are past the limit of %d", total, kMaxEpochs);
  return absl::OkStatus();
}

std::vector<Phase> ResolvePhases(const TrainOptions& options, const Grid& grid, int64_t rows,
                                 bool ordered) {
  auto [rough, fine] = StandardPhases(options, grid, rows, ordered);
  if (const auto* counts = std::get_if<EpochCounts>(&options.schedule)) {
    rough.epochs = counts->rough;
    fine.epochs = counts->fine;
  } else if (const auto* length = std::get_if<TrainingLength>(&options.schedule)) {
    rough.epochs = Stretch(rough.epochs, *length);
    fine.epochs = Stretch(fine.epochs, *length);
  }
  const auto* given = std::get_if<std::vector<Phase>>(&options.schedule);
  std::vector<Phase> phases = given ? *given : std::vector{rough, fine};

  if (options.algorithm.value_or(Algorithm::kBatch) != Algorithm::kBatch) {
    const StandardRates standard = RatesOf(options);
    for (size_t p = 0; p < phases.size(); ++p) {
      phases[p].rate = phases[p].rate.value_or(standard.rates[p > 0]);
      phases[p].decay = phases[p].decay.value_or(options.rate_decay.value_or(standard.decay));
    }
  }
  std::erase_if(phases, [](const Phase& phase) { return phase.epochs + phase.steps == 0; });
  return phases;
}

}  // namespace som
