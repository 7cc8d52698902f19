#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/plot/lettering.h"
#include "core/plot/spots.h"

namespace som::plot {

struct Pen {
  Color color = kInk;
  double width = 0.6;
  bool dashed = false;
};

struct Segment {
  Point from;
  Point to;
};

struct TextPlace {
  Point at;           // Half way up the capitals.
  double anchor = 0;  // How far along the text `at` is: 0 at its start, 1 at its end.
  double angle = 0;   // Clockwise, in radians.
  bool halo = false;  // An edge in the paper's colour, for text on top of a drawing.
};

// What is drawn on a canvas looks the same in every format. Only this and lettering know Cairo.
class Canvas {
 public:
  // Writes the picture of `size` points that `draw` makes, at `scale` pixels or points to the
  // point.
  static absl::Status Render(PictureFormat format, Size size, double scale,
                             absl::FunctionRef<void(Canvas&)> draw, ByteSink sink);

  void Fill(std::span<const Point> polygon, Color color);
  void Fill(const Box& box, Color color);
  void Stroke(std::span<const Point> path, const Pen& pen, bool closed = false);
  void Stroke(std::span<const Segment> segments, const Pen& pen);
  void Line(Point from, Point to, const Pen& pen);
  // With a white edge of `edge` points, if that is above 0.
  void Disc(const Spot& spot, double edge = 0);
  // Opaque. Where they would swell a vector file, they go into it as an image.
  void Spots(Outline outline, std::span<const Spot> spots);
  // From left to right.
  void Ramp(const Box& box, Palette palette);
  void Text(std::string_view text, const TextPlace& place, const Font& font);

  // Runs `draw` so that nothing shows outside `polygon`.
  void Within(std::span<const Point> polygon, absl::FunctionRef<void()> draw);

 private:
  Canvas(_cairo* cairo, bool is_vector, double scale, double density)
      : cairo_(cairo), is_vector_(is_vector), scale_(scale), density_(density) {}
  void Trace(std::span<const Point> path);
  void Use(Color color);
  void Use(const Pen& pen);
  void Paint(Pixels pixels);

  _cairo* cairo_;
  bool is_vector_;
  double scale_;
  double density_;  // Pixels a point, of the picture or of the images in it.
  int64_t shapes_left_ = 150'000;
};

std::vector<Point> Corners(const Box& box);

}  // namespace som::plot
