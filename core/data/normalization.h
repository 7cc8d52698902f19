#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/base/enum_names.h"
#include "core/base/matrix.h"
#include "core/data/table.h"

namespace som {

enum class NormalizeMethod { kNone, kVar };
constexpr EnumNames<2> NamesOf(NormalizeMethod) { return {"none", "var"}; }

// One fitted method. `var` has the mean and the standard deviation as its parameters.
struct NormalizeStep {
  NormalizeMethod method = NormalizeMethod::kNone;
  std::vector<double> parameters;

  bool operator==(const NormalizeStep&) const = default;
};

// What is done to one column, first step first. Missing values stay missing.
using Normalization = std::vector<NormalizeStep>;

// True if every step has the parameters that its method needs, and they can be used.
bool IsValid(const Normalization& steps);

double Normalize(const Normalization& steps, double value);
double Denormalize(const Normalization& steps, double value);

// Fits `method` to the known values in each of the columns `slots` of `numbers`.
std::vector<Normalization> FitNormalizations(const Numbers& numbers, std::span<const int64_t> slots,
                                             NormalizeMethod method);

// The columns `slots` of `numbers`, each through its normalisation and then rounded to float32.
Matrix NormalizeColumns(const Numbers& numbers, std::span<const int64_t> slots,
                        std::span<const Normalization> normalizations);

// The same, into `out`. Returns false if some value came out infinite.
bool NormalizeColumnsInto(const Numbers& numbers, std::span<const int64_t> slots,
                          std::span<const Normalization> normalizations, MatrixSpan<float> out);

}  // namespace som
