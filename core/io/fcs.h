#pragma once

#include <map>
#include <string>
#include <string_view>

#include "core/io/formats.h"

// The Flow Cytometry Standard's list-mode files.
namespace som {

bool IsFcs(std::string_view first_bytes);

// One row an event and one column a channel, in linear units. Time channels are ignored.
// Compensates if `options` ask for it, or if a map's `features` (which may be null) are
// compensated.
absl::StatusOr<Table> ReadFcs(std::string_view bytes, const ReadOptions& options,
                              const FeatureSpace* features);

// A file's first data set.
struct FcsSegments {
  std::map<std::string, std::string> keywords;  // The keys are in upper case.
  std::string_view data;                        // As far as the file has it.

  // Without padding. Empty if it is absent.
  std::string ValueOf(const std::string& key) const;
};
absl::StatusOr<FcsSegments> SplitFcs(std::string_view bytes);

// What the name of a compensated channel starts with, so that raw values are never taken for it.
inline constexpr std::string_view kCompensatedPrefix = "Comp-";

// Multiplies the events by the inverse of the `$SPILLOVER` in `text`, and renames its channels.
absl::Status Compensate(std::string_view text, std::span<Column> channels,
                        MatrixSpan<double> events);

}  // namespace som
