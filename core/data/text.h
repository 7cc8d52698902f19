#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "core/base/status.h"

// Text on its way into a table or a message.
namespace som {

// The length of the longest start of `bytes` that is valid UTF-8.
size_t ValidUtf8Length(std::string_view bytes);
inline bool IsUtf8(std::string_view bytes) { return ValidUtf8Length(bytes) == bytes.size(); }

struct Decoded {
  std::string text;       // UTF-8.
  bool complete = false;  // False: `text` stops at bytes that are not valid in the encoding.
};

// Fails only if iconv does not know `encoding`.
absl::StatusOr<Decoded> ToUtf8(std::string_view bytes, const std::string& encoding);

// Any bytes, fit for a message: in quotes, short, valid UTF-8 and free of control characters.
std::string Quote(std::string_view bytes);

// The shortest spelling that reads back as exactly `value`. Nothing for NaN.
void AppendNumber(double value, std::string& text);
// The shortest that gives `value` once it is rounded to float32.
void AppendNumber(float value, std::string& text);

// UTF-8 text in Unicode's composed form, in which é is one character and not two.
std::string Composed(std::string_view text);
// The same for texts that differ only in their Unicode form or letter case.
std::string Folded(std::string_view text);
// The same for column names that stand for each other. In a symbol the case is the meaning: T and
// t, or Co and CO, are different quantities.
std::string LooseName(std::string_view name);

// `text` with `_` for each blank, as formats that split on blanks need it.
std::string WithoutBlanks(std::string_view text);

}  // namespace som
