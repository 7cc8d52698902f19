#include "core/plot/sheet.h"

#include <algorithm>
#include <cmath>

#include "core/base/parallel.h"

namespace som::plot {
namespace {

constexpr double kMargin = 16;
constexpr double kGutter = 22;
constexpr double kAboveBody = 17;  // For the panel's title.
constexpr double kBelowBody = 38;  // For its footer.
constexpr double kLeastWidth = 88;
// A sheet of so few panels leaves each the room for a caption.
constexpr size_t kMostCaptioned = 12;
constexpr double kCaptionWidth = 130;
constexpr Size kLeastChart{200, 160};
// Cells grow for their text only while the panel's longer side stays within this.
constexpr double kLongestSide = 720;
constexpr double kSwatch = 7.5;
constexpr Font kTitleFont{13, kInk, true};
constexpr Font kNoteFont{8.5, kSoftInk};

// The side of a square with the area that each of `count` panels gets.
double SideFor(size_t count) { return std::max(kLeastWidth, 560 / std::sqrt(count + 1.6)); }

Size BodyFor(Size extent, double side, double wanted_pitch) {
  const double longest = std::max(extent.width, extent.height);
  double pitch =
      std::min({side / std::sqrt(extent.width * extent.height), 2 * side / longest, 64.0});
  // Names that are cut a little still serve.
  if (0.7 * wanted_pitch * longest <= kLongestSide) {
    pitch = std::max(pitch, std::min(wanted_pitch, kLongestSide / longest));
  }
  return {std::max(kLeastWidth, pitch * extent.width), pitch * extent.height};
}

// So that the sheet is a little wider than high, and its last row nearly full.
int64_t BestAcross(int64_t count, Size body) {
  const auto fault = [&](int64_t across) {
    const int64_t rows = CeilDiv(count, across);
    const double aspect =
        across * (body.width + kGutter) / (rows * (body.height + kAboveBody + kBelowBody));
    return std::abs(std::log(aspect / 1.45)) + 2.5 * (rows * across - count) / count;
  };
  int64_t best = 1;
  for (int64_t across = 2; across <= count; ++across) {
    if (fault(across) < fault(best)) best = across;
  }
  return best;
}

void DrawColorBar(Canvas& canvas, const Scale& scale, Palette palette, Box bar) {
  if (scale.clipped) {
    const Point tip{bar.right(), bar.center().y};
    bar.width -= 1.5 * bar.height;
    canvas.Fill(
        std::array{Point{bar.right() - 0.3, bar.top}, tip, Point{bar.right() - 0.3, bar.bottom()}},
        ColorAt(palette, 1));
  }
  canvas.Ramp(bar, palette);
  for (const Tick& tick : TicksOf(scale, bar.width)) {
    const double x = bar.left + tick.share * bar.width;
    const double half = TextWidth(tick.text, kSmallFont) / 2;
    canvas.Line({x, bar.bottom()}, {x, bar.bottom() + 2.5}, {kSoftInk, 0.5});
    canvas.Text(
        tick.text,
        {{std::max(bar.left + half, std::min(x, bar.right() - half)), bar.bottom() + 8}, 0.5},
        kSmallFont);
  }
}

// Shrinks the font a little before it cuts the text.
void DrawFitted(Canvas& canvas, const std::string& text, Point at, Font font, double width,
                Cut cut) {
  font.size = std::clamp(font.size * width / (TextWidth(text, font) + 1e-9),
                         std::min(font.size - 1, 7.5), font.size);
  canvas.Text(Shortened(text, font, width, cut), {at}, font);
}

}  // namespace

Sheet::Sheet(std::vector<Panel> panels, Size extent, const SheetText& text,
             std::optional<int32_t> across)
    : extent_(extent), size_{0, kMargin} {
  std::vector<Key> keys;
  std::vector<Panel> major;
  std::vector<Panel> minor;
  const bool all_minor = std::ranges::all_of(panels, &Panel::minor);
  for (Panel& panel : panels) {
    for (const Key& key : std::exchange(panel.keys, {})) {
      if (!key.entries.empty() && std::ranges::find(keys, key) == keys.end()) keys.push_back(key);
    }
    (panel.minor && !all_minor ? minor : major).push_back(std::move(panel));
  }

  if (!text.title.empty()) size_.height += text.subtitle.empty() ? 24 : 38;
  // Above minor panels, a few major ones make one row.
  const bool one_row = !minor.empty() && major.size() <= 5;
  const std::optional<int32_t> major_across = one_row ? across.value_or(major.size()) : across;
  AddMajor(std::move(major), major_across);
  if (!minor.empty()) {
    if (!text.above_minor.empty()) {
      captions_.push_back({text.above_minor, {kMargin, size_.height + 5}, kNoteFont});
      size_.height += 20;
    }
    AddMinor(std::move(minor), across);
  }
  if (!text.title.empty()) {
    size_.width =
        std::max(size_.width, std::min(TextWidth(text.subtitle, kNoteFont), 400.0) + 2 * kMargin);
    captions_.push_back({text.title, {kMargin, kMargin + 6}, kTitleFont});
    captions_.push_back({text.subtitle, {kMargin, kMargin + 21}, kNoteFont});
  }
  for (const Key& key : keys) AddKey(key);
  size_ = {std::ceil(size_.width), std::ceil(size_.height + (keys.empty() ? 2 : 8))};
}

void Sheet::AddMajor(std::vector<Panel> panels, std::optional<int32_t> across) {
  const double side = SideFor(panels.size());
  Size body{1.2 * side, 1.08 * side};
  if (std::ranges::any_of(panels, &Panel::on_cells)) {
    body = BodyFor(extent_, side,
                   std::ranges::max_element(panels, {}, &Panel::wanted_pitch)->wanted_pitch);
  }
  if (panels.size() <= kMostCaptioned) body.width = std::max(body.width, kCaptionWidth);
  if (!std::ranges::all_of(panels, &Panel::on_cells))
    body.height = std::max(body.height, kLeastChart.height);
  const int64_t count = std::ssize(panels);
  AddRows(std::move(panels), body,
          across ? std::min<int64_t>(*across, count) : BestAcross(count, body));
}

// As wide in all as the major panels, unless there are too many for that.
void Sheet::AddMinor(std::vector<Panel> panels, std::optional<int32_t> across) {
  const int64_t count = std::ssize(panels);
  const double room = size_.width - 2 * kMargin + kGutter;
  const double tallest = slots_[0].body.height;
  const auto body_at = [&](int64_t columns) {
    const double width = std::max(kLeastWidth, room / columns - kGutter);
    return Size{width, std::min(tallest, width * extent_.height / extent_.width)};
  };
  const auto fault = [&](int64_t columns) {
    const int64_t rows = CeilDiv(count, columns);
    const double height = rows * (body_at(columns).height + kAboveBody + kBelowBody);
    const double width = columns * (body_at(columns).width + kGutter);
    return std::abs(std::log(height / (0.45 * width))) +
           3 * std::log(width / room) / std::sqrt(rows) +
           2.0 * (rows * columns - count) / (rows * columns);
  };
  int64_t best = across_;
  for (int64_t columns = across_ + 1; !across && columns <= count; ++columns) {
    if (fault(columns) < fault(best)) best = columns;
  }
  AddRows(std::move(panels), body_at(best), best);
}

void Sheet::AddRows(std::vector<Panel> panels, Size body, int64_t across) {
  const int64_t count = std::ssize(panels);
  // Beside a tall map, a chart is wider than the map, and no taller than suits it.
  const double chart_width =
      std::max({body.width, kLeastChart.width, std::min(0.6 * body.height, 300.0)});
  const Size chart{chart_width, std::min(body.height, 1.7 * chart_width)};
  std::vector<double> widths(across, body.width);
  for (int64_t i = 0; i < count; ++i) {
    if (!panels[i].on_cells) widths[i % across] = chart.width;
  }
  const double step = kAboveBody + body.height + kBelowBody;
  double left = 0;
  for (int64_t i = 0; i < count; ++i) {
    if (i % across == 0) {
      left = kMargin;
      size_.height += step;
    }
    const Size own = panels[i].on_cells ? body : chart;
    slots_.push_back(
        {std::move(panels[i]), {left, size_.height - step + kAboveBody, own.width, own.height}});
    left += widths[i % across] + kGutter;
    size_.width = std::max(size_.width, left - kGutter + kMargin);
  }
  across_ = across;
}

void Sheet::AddKey(const Key& key) {
  constexpr double kLine = 13;
  const double right = size_.width - kMargin;
  Point at{kMargin, size_.height + 3};
  const auto add = [&](const std::string& whole, const Font& font, std::optional<Color> swatch) {
    const double indent = swatch ? kSwatch + 4 : 0;
    const std::string text = Shortened(whole, font, std::min(260.0, right - kMargin - indent));
    const double width = indent + TextWidth(text, font);
    if (at.x > kMargin && at.x + width > right) at = {kMargin, at.y + kLine};
    captions_.push_back({text, at + Point{indent, 0}, font, swatch});
    at.x += width + 12;
  };
  add(key.title, {8, kInk, true}, std::nullopt);
  for (const Key::Entry& entry : key.entries) add(entry.text, {8, kInk}, entry.color);
  size_.height = at.y + kLine - 1;
}

void Sheet::Draw(Canvas& canvas, Palette palette) const {
  for (const auto& [panel, body] : slots_) {
    const double room = body.width + kGutter / 2;
    DrawFitted(canvas, panel.title, {body.left, body.top - 10}, {body.width < 130 ? 8.5 : 10, kInk},
               room, Cut::kMiddle);
    const Footer footer = panel.draw(canvas, body);
    const double pitch = std::min(body.width / extent_.width, body.height / extent_.height);
    const double below = panel.on_cells ? body.top + pitch * extent_.height : body.bottom();
    if (footer.bar) {
      const double width =
          std::max(kLeastWidth, panel.on_cells ? pitch * extent_.width : body.width);
      DrawColorBar(canvas, *footer.bar, palette,
                   {body.left, below + 7, width, body.width < 130 ? 4.0 : 6.0});
    } else {
      DrawFitted(canvas, footer.caption, {body.left, below + 11}, kSmallFont, room, Cut::kEnd);
    }
  }
  for (const Caption& caption : captions_) {
    if (caption.swatch)
      canvas.Disc({caption.at - Point{kSwatch / 2 + 4, 0}, kSwatch, *caption.swatch});
    DrawFitted(canvas, caption.text, caption.at, caption.font, size_.width - kMargin - caption.at.x,
               Cut::kEnd);
  }
}

}  // namespace som::plot
