#include "core/train/rules.h"

#include <algorithm>
#include <cmath>
#include <utility>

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

class LvqRule final : public Rule {
 public:
  LvqRule(std::vector<int32_t> unit_classes, std::vector<int32_t> row_classes)
      : unit_classes_(std::move(unit_classes)), row_classes_(std::move(row_classes)) {}

  int32_t Pull(int64_t row, double /*radius*/, double rate, LiveCodebook& codebook) override {
    const int32_t winner = codebook.Nearest(1)[0];
    const std::span<float> pulls = codebook.pulls();
    std::ranges::fill(pulls, 0.0F);
    pulls[winner] = static_cast<float>(unit_classes_[winner] == row_classes_[row] ? rate : -rate);
    return winner;
  }

  bool Repels() const override { return true; }
  bool LearnsFrom(int64_t row) const override { return row_classes_[row] >= 0; }

 private:
  std::vector<int32_t> unit_classes_;
  std::vector<int32_t> row_classes_;
};

}  // namespace

std::unique_ptr<Rule> MakeKohonenRule(const Map& map) { return std::make_unique<KohonenRule>(map); }

std::unique_ptr<Rule> MakeNeuralGasRule() { return std::make_unique<NeuralGasRule>(); }

std::unique_ptr<Rule> MakeLvqRule(std::vector<int32_t> unit_classes,
                                  std::vector<int32_t> row_classes) {
  return std::make_unique<LvqRule>(std::move(unit_classes), std::move(row_classes));
}

}  // namespace som
