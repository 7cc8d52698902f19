#pragma once

#include <cstdint>

#include "core/train/options.h"

namespace som {

// The radius on the straight line from the phase's start at step 0 to its end at step `last`.
double RadiusAt(const Phase& phase, int64_t step, int64_t last);

// A resolved phase of T steps, each of one row. Steps are counted from 0.
class PhaseClock {
 public:
  PhaseClock(const Phase& phase, int64_t steps, const TrainOptions& options);

  double Radius(int64_t step) const;

  // With a the phase's rate, C its constant and t = step + 1:
  //   linear       a (T - t) / T
  //   inv          a / (1 + 99 (t - 1) / (T - 1))
  //   power        a (0.005 / a)^((t - 1) / T)
  //   exponential  a exp(-C t)          C = ln(100) / T unless it is given
  //   hyperbolic   a C / (C + t)        C = T / 100 unless it is given
  //   reciprocal   a / t
  //   power-law    a t^-a
  //   wins         a, which the caller divides by each unit's wins
  // SOM_PAK's radius, linear and inv stop one step short of their end, and so do its preset's.
  double Rate(int64_t step) const;

 private:
  Phase phase_;
  int64_t steps_;
  bool sompak_;
  bool geometric_;
};

}  // namespace som
