#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/plot/panel.h"

namespace som::plot {

struct SheetText {
  std::string title;
  std::string subtitle;
  std::string above_minor;  // Heads the minor panels.
};

// Panels in rows, under a title and above their keys. Minor panels come last, and smaller.
class Sheet {
 public:
  // `extent` is that of the tiling, in steps.
  Sheet(std::vector<Panel> panels, Size extent, const SheetText& text,
        std::optional<int32_t> across);

  Size size() const { return size_; }
  void Draw(Canvas& canvas, Palette palette) const;

 private:
  struct Slot {
    Panel panel;
    Box body;
  };
  struct Caption {
    std::string text;
    Point at;
    Font font;
    std::optional<Color> swatch;  // It goes before the text.
  };

  void AddMajor(std::vector<Panel> panels, std::optional<int32_t> across);
  void AddMinor(std::vector<Panel> panels, std::optional<int32_t> across);
  void AddRows(std::vector<Panel> panels, Size body, int64_t across);
  void AddKey(const Key& key);

  Size extent_;
  Size size_;  // Grows as parts are added.
  int64_t across_ = 1;
  std::vector<Slot> slots_;
  std::vector<Caption> captions_;
};

}  // namespace som::plot
