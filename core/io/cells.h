#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/status.h"
#include "core/io/records.h"

// What the fields of a text file mean.
namespace som {

enum class CellKind {
  kNumber,
  kMissing,
  kInfinite,  // Spelt so, or too large for float64.
  kForeign,   // A number with the other decimal mark, or with its thousands marked.
  kWord,
};

struct Reading {
  CellKind kind = CellKind::kWord;
  double value = std::numeric_limits<double>::quiet_NaN();

  bool fits_numeric_column() const {
    return kind == CellKind::kNumber || kind == CellKind::kMissing;
  }
};

class CellReader {
 public:
  // `missing` adds to the usual markers. With `grouping`, 1,234.5 or 1.234,5 is a number.
  // As in a spreadsheet, $2 is 2, (2) is -2 and 5% is 0.05.
  explicit CellReader(char decimal_mark = '.', std::span<const std::string> missing = {},
                      bool grouping = false);

  Reading Read(std::string_view text) const;

  // Reads the next field, which is quickest if it is a plain number. Sets `field` if it is not.
  Reading Next(FieldReader& fields, Field& field) const;

  // Fills `values` from the next fields, more quickly than Next, and returns how many it
  // took. It stops before a field that is no bare number, or whose number T would change. It may
  // look past the record's end, up to `file_end`.
  template <typename T>
  size_t NextNumbers(FieldReader& fields, const char* file_end, std::span<T> values) const;

  bool IsUsersMarker(std::string_view text) const;
  bool IsUsersMarker(double value) const;

 private:
  char decimal_mark_;
  bool grouping_;
  std::vector<std::string> missing_texts_;
  std::vector<double> missing_numbers_;
};

// True for the likes of 1,234 and -12,345,678.9, where `separator` is the comma.
bool HasGroupedDigits(std::string_view text, char separator);

// The whole of `text` as a number from 0 up.
std::optional<int64_t> ParseCount(std::string_view text);

inline bool FitsFloat(double value) {
  return std::isnan(value) || (std::abs(value) <= std::numeric_limits<float>::max() &&
                               static_cast<float>(value) == value);
}

// The error for a field that a numeric column cannot hold. `advice` ends the message.
absl::Status NotANumber(int64_t line, const Field& field, CellKind kind, const std::string& column,
                        const std::string& advice = "");

}  // namespace som
