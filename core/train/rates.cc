#include "core/train/rates.h"

#include <algorithm>
#include <cmath>

namespace som {

double RadiusAt(const Phase& phase, int64_t step, int64_t last) {
  if (step == 0) return phase.radius_start;
  return phase.radius_end + (phase.radius_start - phase.radius_end) * (last - step) / last;
}

PhaseClock::PhaseClock(const Phase& phase, int64_t steps, const TrainOptions& options)
    : phase_(phase),
      steps_(steps),
      sompak_(options.preset == Preset::kSompak),
      geometric_(options.algorithm == Algorithm::kNeuralGas) {}

double PhaseClock::Radius(int64_t step) const {
  if (!geometric_) return RadiusAt(phase_, step, sompak_ ? steps_ : steps_ - 1);
  // No factor leads to 0. At this radius the runner-up's pull is e^-100, which is as good.
  constexpr double kLeast = 0.01;
  const double start = std::max(kLeast, phase_.radius_start);
  const double end = std::max(kLeast, phase_.radius_end);
  return start * std::pow(end / start, step / std::max(1.0, steps_ - 1.0));
}

double PhaseClock::Rate(int64_t step) const {
  const double rate = *phase_.rate;
  const auto steps = static_cast<double>(steps_);
  const double t = step + 1.0;
  switch (*phase_.decay) {
    case RateDecay::kLinear:
      return rate * (steps - (sompak_ ? step : t)) / steps;
    case RateDecay::kInv:
      return rate / (1 + (sompak_ ? 100 * step / steps : 99 * step / std::max(1.0, steps - 1)));
    case RateDecay::kPower:
      return rate * std::pow(0.005 / rate, step / steps);
    case RateDecay::kExponential:
      return rate * std::exp(-phase_.decay_constant.value_or(std::log(100) / steps) * t);
    case RateDecay::kHyperbolic:
      return rate / (1 + t / phase_.decay_constant.value_or(steps / 100));
    case RateDecay::kReciprocal:
      return rate / t;
    case RateDecay::kPowerLaw:
      return rate * std::pow(t, -rate);
    case RateDecay::kWins:
      break;
  }
  return rate;
}

}  // namespace som
