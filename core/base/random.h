#pragma once

#include <cstdint>
#include <random>
#include <string>

namespace som {

// The same numbers from a seed with every standard library, which its distributions do not give.
class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  // In [0, 1).
  double Uniform() { return static_cast<double>(engine_() >> 11) * 0x1p-53; }

  // From 0 to count - 1.
  int64_t Below(int64_t count) { return static_cast<int64_t>(Uniform() * count); }

  // Restore makes the numbers go on as they would have after State. False if that is not one.
  std::string State() const;
  bool Restore(const std::string& state);

 private:
  std::mt19937_64 engine_;
};

}  // namespace som
