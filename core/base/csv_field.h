#pragma once

#include <charconv>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"

// Text as a field of a CSV file. All inline, so that clients need not link the core.
namespace som {

// What R and pandas write for a gap in a text column.
inline bool IsMissingText(std::string_view text) { return text == "NA" || text == "NaN"; }

// Apostrophes in front count too, so that taking one off again always gives the text back.
inline bool StartsLikeFormula(std::string_view text) {
  const size_t first = text.find_first_not_of('\'');
  return first != std::string_view::npos &&
         std::string_view("=+-@\t\r").find(text[first]) != std::string_view::npos;
}

inline bool IsSignedNumber(std::string_view text) {
  if (text.size() < 2 || (text[0] != '-' && text[0] != '+')) return false;
  if (!absl::ascii_isdigit(text[1]) && text[1] != '.') return false;
  double value = 0;
  const char* end = text.data() + text.size();
  return std::from_chars(text.data() + 1, end, value).ptr == end;
}

// Other delimiters than the comma count too: a spreadsheet that split there could find a formula.
inline bool NeedsQuotes(std::string_view text) {
  for (const char c : text) {
    if (c == ',' || c == ';' || c == '|' || c == '\t' || c == '"' || c == '\r' || c == '\n') {
      return true;
    }
  }
  const auto padded_with = [&](std::string_view blank) {
    return text.starts_with(blank) || text.ends_with(blank);
  };
  return padded_with(" ") || padded_with("\xC2\xA0") || IsMissingText(text);
}

// Appends `text`: quoted where need be, and behind an apostrophe if a spreadsheet would run it.
inline void AppendCsvField(std::string_view text, std::string& line) {
  const bool quoted = NeedsQuotes(text);
  if (quoted) line += '"';
  if (StartsLikeFormula(text) && !IsSignedNumber(text)) line += '\'';
  if (!quoted) {
    line += text;
    return;
  }
  for (const char c : text) line.append(c == '"' ? 2 : 1, c);
  line += '"';
}

}  // namespace som
