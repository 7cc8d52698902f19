#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/status.h"

// A text file cut into records, and a record into fields. All results are views of the file.
namespace som {

inline constexpr int64_t kMaxLineBytes = int64_t{128} << 20;

struct Syntax {
  char delimiter = ',';  // A space stands for any run of spaces and tabs.
  bool quotes = true;    // Whether a field in double quotes may hold delimiters and line ends.
};

using Records = std::span<const std::string_view>;

// The records that are not blank, without their line ends: LF, CRLF or CR.
absl::StatusOr<std::vector<std::string_view>> SplitRecords(std::string_view text, Syntax syntax);

// Only the first `count`, or fewer if they are long.
std::vector<std::string_view> FirstRecords(std::string_view text, Syntax syntax, size_t count);

// The line, counted from 1, on which `part` of `text` starts. Slow, and meant for messages.
int64_t LineOf(std::string_view text, std::string_view part);

// How many of `records` make a good share of parallel work.
int64_t RecordsPerBlock(Records records);

// Runs body(begin, end) on blocks of that size in parallel. Returns the earliest block's error.
absl::Status ForEachBlock(Records records, absl::FunctionRef<absl::Status(int64_t, int64_t)> body);

struct Field {
  std::string_view text;  // Without its padding and outer quotes. Inner quotes are still doubled.
  bool quoted = false;
  bool broken = false;  // Its quote is never closed, or more text follows the closing one.
};

class FieldReader {
 public:
  FieldReader(std::string_view record, Syntax syntax) : rest_(record), syntax_(syntax) {
    SkipPadding();
  }

  bool done() const { return done_; }
  Field Next();

  // What is left, from the start of the next field.
  std::string_view rest() const { return rest_; }

  // Moves on to the next field if the present one is just the first `size` bytes of rest().
  bool SkipIfField(size_t size) {
    if (size == rest_.size()) {
      done_ = true;
      rest_.remove_prefix(size);
      return true;
    }
    if (!IsDelimiter(rest_[size])) return false;
    rest_.remove_prefix(size + 1);
    SkipPadding();
    return true;
  }

  bool IsDelimiter(char c) const {
    return c == syntax_.delimiter || (c == '\t' && syntax_.delimiter == ' ');
  }

 private:
  bool IsPadding(char c) const { return c == ' ' || (c == '\t' && syntax_.delimiter != '\t'); }
  void SkipPadding() {
    while (!rest_.empty() && IsPadding(rest_.front())) rest_.remove_prefix(1);
    done_ = rest_.empty() && syntax_.delimiter == ' ';
  }

  std::string_view rest_;
  Syntax syntax_;
  bool done_ = false;
};

// Stops a little past the limit on columns.
std::vector<Field> SplitFields(std::string_view record, Syntax syntax);

// True if the record holds nothing but delimiters and padding.
bool IsBare(std::string_view record, Syntax syntax);

// Without spaces, tabs and no-break spaces at either end.
std::string_view Trim(std::string_view text);

}  // namespace som
