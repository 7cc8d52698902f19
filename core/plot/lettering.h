#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/plot/color.h"

struct _cairo;  // NOLINT(bugprone-reserved-identifier): Cairo's own name.

// Measures text, and makes it fit.
namespace som::plot {

struct Font {
  double size = 8;
  Color color = kInk;
  bool bold = false;
};

// For ticks, captions and keys.
inline constexpr Font kSmallFont{7.5, kSoftInk};

void SelectFont(_cairo* cairo, const Font& font);

// UTF-8 `text` as one line of bounded length, with blanks for the characters that are not for
// print.
std::string OneLine(std::string_view text);

double TextWidth(std::string_view text, const Font& font);

// Cuts `text` to `width`, with an ellipsis. That is at the end, or where numbered names need their
// last characters, in the middle.
enum class Cut { kEnd, kMiddle };
std::string Shortened(std::string_view text, const Font& font, double width, Cut cut = Cut::kEnd);

// "12,345", and "1 row" or "12,345 rows".
std::string Grouped(int64_t number);
std::string Counted(int64_t number, std::string_view noun);

}  // namespace som::plot
