#include "core/train/rules.h"

#include <algorithm>
#include <cmath>

#include "core/train/grid_pulls.h"

namespace som {
namespace {

class KohonenRule final : public Rule {
 public:
  explicit KohonenRule(const Map& map)
      : pulls_(map.grid, map.neighborhood), repels_(map.neighborhood.Repels()) {}

  int32_t Pull(int64_t /*row*/, double radius, double rate, LiveCodebook& codebook) override {
    const int32_t winner = codebook.Nearest(1)[0];
    pulls_.Set(winner, radius, rate, codebook.pulls());
    return winner;
  }

  bool Repels() const override { return repels_; }

 private:
  GridPulls pulls_;
  bool repels_;
};

class NeuralGasRule final : public Rule {
 public:
  int32_t Pull(int64_t /*row*/, double radius, double rate, LiveCodebook& codebook) override {
    const auto reached = static_cast<int64_t>(kFaintExponent * radius) + 1;
    const std::span<const int32_t> nearest = codebook.Nearest(std::min(reached, codebook.units()));
    const std::span<float> pulls = codebook.pulls();
    std::ranges::fill(pulls, 0.0F);
    const double fall = std::exp(-1 / radius);
    for (const int32_t unit : nearest) {
      pulls[unit] = static_cast<float>(rate);
      rate *= fall;
    }
    return nearest[0];
  }
};

}  // namespace

std::unique_ptr<Rule> MakeKohonenRule(const Map& map) { return std::make_unique<KohonenRule>(map); }

std::unique_ptr<Rule> MakeNeuralGasRule() { return std::make_unique<NeuralGasRule>(); }

}  // namespace som
