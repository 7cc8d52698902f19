#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/base/enum_names.h"
#include "core/base/matrix.h"
#include "core/data/table.h"

// docs/normalization.md gives each method's formula and parameters.
namespace som {

enum class NormalizeMethod { kNone, kVar, kRange, kLog, kLogistic, kHistD, kHistC, kArcsinh };
constexpr EnumNames<8> NamesOf(NormalizeMethod) {
  return {"none", "var", "range", "log", "logistic", "histD", "histC", "arcsinh"};
}

// A method that is yet to be fitted.
struct NormalizeChoice {
  NormalizeMethod method = NormalizeMethod::kNone;
  double cofactor = 5;  // Of arcsinh.
};

// A chain of methods for some features, which are given by name or by column number from 1.
struct NormalizeRule {
  std::vector<std::string> columns;  // Empty: those that no other rule names.
  std::vector<NormalizeChoice> chain;
};

// One fitted method.
struct NormalizeStep {
  NormalizeMethod method = NormalizeMethod::kNone;
  std::vector<double> parameters;

  bool operator==(const NormalizeStep&) const = default;
};

// What is done to one column, first step first. Missing values stay missing, and no other value
// becomes NaN in either direction, however far it is from those that were fitted.
using Normalization = std::vector<NormalizeStep>;

// True if every step has the parameters that its method needs, and they can be used.
bool IsValid(const Normalization& steps);

void Normalize(const Normalization& steps, std::span<double> values);
double Denormalize(const Normalization& steps, double value);

// Fits `chain` to the known values in each of the columns `slots` of `numbers`. A column whose
// values overflow gets a result that is not valid.
std::vector<Normalization> FitNormalizations(const Numbers& numbers, std::span<const int64_t> slots,
                                             std::span<const NormalizeChoice> chain);

// Writes the columns `slots` of `numbers` to `out`, each through its normalisation and then rounded
// to float32. Returns false if some value came out infinite.
bool NormalizeColumns(const Numbers& numbers, std::span<const int64_t> slots,
                      std::span<const Normalization> normalizations, MatrixSpan<float> out);

}  // namespace som
