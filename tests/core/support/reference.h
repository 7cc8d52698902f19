#pragma once

#include <string>
#include <vector>

#include "core/base/matrix.h"
#include "core/data/table.h"
#include "core/map/map.h"
#include "nlohmann/json.hpp"

// The SOM Toolbox's known answers in tests/data.
namespace som::testing {

using Json = nlohmann::json;

Json ReferenceFile(const std::string& topic);

// The cases of a topic that we must match, of which there must be `expected_count`.
std::vector<Json> ReferenceCases(const std::string& topic, int expected_count);

// A list of rows, or of numbers as one column. `null` becomes NaN.
MatrixOf<double> ToMatrix(const Json& rows);

// The data or codebook that a case names.
MatrixOf<double> NamedMatrix(const std::string& name);

// A case's `data`, with its `weights` as a weight column if it has any.
Table TableOf(const Json& test_case);

// From a case's `msize`, `lattice` and `shape`.
Grid GridOf(const Json& test_case);

// A map without normalisation, from the codebook that the case names under `key`, its grid (a chain
// if it has none), its `mask` and its `neigh`.
Map MapOf(const Json& test_case, const std::string& key = "codebook");

// Expects each value within tolerance * max(1, |expected|), and NaN where NaN is expected.
void ExpectClose(MatrixSpan<const double> actual, MatrixSpan<const double> expected,
                 double tolerance);
void ExpectClose(MatrixView actual, MatrixSpan<const double> expected, double tolerance);

}  // namespace som::testing
