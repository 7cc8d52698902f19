#pragma once

#include <cstdint>
#include <memory>

#include "core/map/map.h"
#include "core/train/live_codebook.h"

namespace som {

// What sets the row-by-row algorithms apart: which units a row moves, and how far.
class Rule {
 public:
  virtual ~Rule() = default;

  // Sets every pull of the codebook, to which `row` has been presented. Returns the winner.
  virtual int32_t Pull(int64_t row, double radius, double rate, LiveCodebook& codebook) = 0;

  virtual bool Repels() const { return false; }
  virtual bool LearnsFrom(int64_t /*row*/) const { return true; }
};

// The winner and its neighbours on the map's grid move toward the row.
std::unique_ptr<Rule> MakeKohonenRule(const Map& map);

// The k-th nearest unit, counted from 0, moves with the weight exp(-k / radius).
std::unique_ptr<Rule> MakeNeuralGasRule();

}  // namespace som
