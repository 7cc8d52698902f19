#pragma once

#include <limits>
#include <string>
#include <vector>

#include "core/io/formats.h"
#include "gmock/gmock.h"

namespace som::testing {

inline constexpr double kGap = std::numeric_limits<double>::quiet_NaN();

absl::StatusOr<Table> TryRead(const std::string& content, const ReadOptions& options = {},
                              const FeatureSpace* features = nullptr);

// Fails the test, and returns an empty table, if the file is refused.
Table Read(const std::string& content, const ReadOptions& options = {},
           const FeatureSpace* features = nullptr);

// The message with which the file is refused as invalid, or a word on what happened instead.
std::string Refusal(const std::string& content, const ReadOptions& options = {},
                    const FeatureSpace* features = nullptr);

// A whole table on one line: `name:role=cell|cell` for each column, with text cells in quotes.
std::string Show(const Table& table);

// What `write` sends to its sink.
std::string Written(absl::FunctionRef<absl::Status(ByteSink)> write);

// A 2x3 map of two features, the first far from the origin and the second not normalised.
Map SmallMap();

}  // namespace som::testing
