#include "core/plot/lettering.h"

#include <cairo.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/data/text.h"

namespace som::plot {
namespace {

constexpr size_t kLongestLine = 600;  // Bytes.
constexpr double kMeasuredSize = 100;

// Cairo refuses a whole picture for one of Unicode's noncharacters.
bool IsPrintable(std::string_view character) {
  if (character.size() == 1) return character[0] >= ' ' && character[0] != 0x7f;
  uint32_t code = character[0] & 0x7f >> character.size();
  for (const char byte : character.substr(1)) code = code << 6 | (byte & 0x3f);
  return code >= 0xa0 && (code < 0xfdd0 || code > 0xfdef) && (code & 0xfffe) != 0xfffe;
}

// Where each character starts, and then the end.
std::vector<size_t> Boundaries(std::string_view text) {
  std::vector<size_t> boundaries;
  for (size_t i = 0; i <= text.size(); ++i) {
    if (i == text.size() || (text[i] & 0xc0) != 0x80) boundaries.push_back(i);
  }
  return boundaries;
}

using OwnedCairo = std::unique_ptr<cairo_t, decltype(&cairo_destroy)>;

OwnedCairo MakeRuler(bool bold) {
  cairo_surface_t* surface = cairo_image_surface_create(CAIRO_FORMAT_A8, 1, 1);
  OwnedCairo ruler(cairo_create(surface), cairo_destroy);
  cairo_surface_destroy(surface);
  SelectFont(ruler.get(), {.size = kMeasuredSize, .bold = bold});
  return ruler;
}

}  // namespace

void SelectFont(cairo_t* cairo, const Font& font) {
  // Without hinting, text has the same width at every scale and in every format.
  cairo_font_options_t* options = cairo_font_options_create();
  cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
  cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
  cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
  cairo_set_font_options(cairo, options);
  cairo_font_options_destroy(options);
  cairo_select_font_face(cairo, "DejaVu Sans", CAIRO_FONT_SLANT_NORMAL,
                         font.bold ? CAIRO_FONT_WEIGHT_BOLD : CAIRO_FONT_WEIGHT_NORMAL);
  cairo_set_font_size(cairo, font.size);
}

std::string OneLine(std::string_view text) {
  text = text.substr(0, ValidUtf8Length(text.substr(0, kLongestLine)));
  const std::vector<size_t> starts = Boundaries(text);
  std::string line;
  for (size_t i = 0; i + 1 < starts.size(); ++i) {
    const std::string_view character = text.substr(starts[i], starts[i + 1] - starts[i]);
    line += IsPrintable(character) ? character : " ";
  }
  return line;
}

double TextWidth(std::string_view text, const Font& font) {
  thread_local const std::array rulers = {MakeRuler(false), MakeRuler(true)};
  cairo_text_extents_t extents{};
  cairo_text_extents(rulers[font.bold ? 1 : 0].get(), OneLine(text).c_str(), &extents);
  return extents.x_advance * font.size / kMeasuredSize;
}

std::string Shortened(std::string_view text, const Font& font, double width, Cut cut) {
  std::string line = OneLine(text);
  if (TextWidth(line, font) <= width + 1e-6) return line;
  const std::vector<size_t> starts = Boundaries(line);
  const auto keeping = [&](size_t count) {
    const size_t tail = cut == Cut::kMiddle ? count * 2 / 5 : 0;
    std::string head = line.substr(0, starts[count - tail]);
    head.erase(head.find_last_not_of(" (") + 1);
    return head + "…" + line.substr(starts[starts.size() - 1 - tail]);
  };
  size_t fits = 0;
  for (size_t too_many = starts.size() - 1; fits + 1 < too_many;) {
    const size_t middle = (fits + too_many) / 2;
    (TextWidth(keeping(middle), font) <= width ? fits : too_many) = middle;
  }
  return keeping(fits);
}

std::string Grouped(int64_t number) {
  std::string digits = std::to_string(number);
  for (int64_t at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(at, ",");
  return digits;
}

std::string Counted(int64_t number, std::string_view noun) {
  return absl::StrCat(Grouped(number), " ", std::string(noun), number == 1 ? "" : "s");
}

}  // namespace som::plot
