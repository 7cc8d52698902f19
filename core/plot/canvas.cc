#include "core/plot/canvas.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <cairo.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <numbers>

namespace som::plot {
namespace {

// Images within a vector file have 300 dots an inch.
constexpr double kVectorDensity = 300.0 / 72;
constexpr int64_t kMostShapesAtOnce = 12'000;
// Shapes narrower than this many points of the file look no sharper than their image.
constexpr double kTinyWidth = 4;
constexpr int64_t kMostTinyShapes = 2'000;
// Cairo's time for one stroke grows faster than its segments.
constexpr size_t kSegmentsAtOnce = 64;
constexpr double kCapitalHeight = 0.73;

using Surface = std::unique_ptr<cairo_surface_t, decltype(&cairo_surface_destroy)>;

// Cairo is C, so no exception may pass through it.
struct Output {
  std::string bytes;

  static cairo_status_t Write(void* self, const unsigned char* data, unsigned int length) noexcept {
    try {
      static_cast<Output*>(self)->bytes.append(reinterpret_cast<const char*>(data), length);
      return CAIRO_STATUS_SUCCESS;
    } catch (const std::bad_alloc&) {
      return CAIRO_STATUS_NO_MEMORY;
    }
  }
};

absl::Status Check(cairo_status_t status) {
  if (status == CAIRO_STATUS_SUCCESS) return absl::OkStatus();
  return {status == CAIRO_STATUS_NO_MEMORY ? absl::StatusCode::kResourceExhausted
                                           : absl::StatusCode::kInternal,
          std::string("drawing failed: ") + cairo_status_to_string(status)};
}

// `pixels` backs a PNG. They are ours, so that a limit on the process's memory counts them.
cairo_surface_t* CreateSurface(PictureFormat format, int width, int height, Output& output,
                               Buffer<uint32_t>& pixels) {
  if (format == PictureFormat::kPdf) {
    return cairo_pdf_surface_create_for_stream(Output::Write, &output, width, height);
  }
  if (format == PictureFormat::kSvg) {
    cairo_surface_t* svg =
        cairo_svg_surface_create_for_stream(Output::Write, &output, width, height);
    cairo_svg_surface_set_document_unit(svg, CAIRO_SVG_UNIT_PT);
    return svg;
  }
  pixels.resize(int64_t{width} * height);
  return cairo_image_surface_create_for_data(reinterpret_cast<unsigned char*>(pixels.data()),
                                             CAIRO_FORMAT_RGB24, width, height, 4 * width);
}

}  // namespace

std::vector<Point> Corners(const Box& box) {
  return {{box.left, box.top},
          {box.right(), box.top},
          {box.right(), box.bottom()},
          {box.left, box.bottom()}};
}

absl::Status Canvas::Render(PictureFormat format, Size size, double scale,
                            absl::FunctionRef<void(Canvas&)> draw, ByteSink sink) {
  Output output;
  Buffer<uint32_t> pixels;
  const Surface surface(CreateSurface(format, std::lround(size.width * scale),
                                      std::ceil(size.height * scale), output, pixels),
                        cairo_surface_destroy);
  const std::unique_ptr<cairo_t, decltype(&cairo_destroy)> cairo(cairo_create(surface.get()),
                                                                 cairo_destroy);
  const bool is_vector = format != PictureFormat::kPng;
  // Embedded images may have as many pixels in all as a PNG.
  const double most_density = std::sqrt(kMaxPixels / (size.width * size.height));
  Canvas canvas(cairo.get(), is_vector, scale,
                is_vector ? std::min(kVectorDensity, most_density) : scale);
  canvas.Use(kPaper);
  cairo_paint(cairo.get());
  cairo_scale(cairo.get(), scale, scale);
  cairo_set_line_join(cairo.get(), CAIRO_LINE_JOIN_ROUND);
  draw(canvas);
  SOM_RETURN_IF_ERROR(Check(cairo_status(cairo.get())));
  if (!is_vector) {
    SOM_RETURN_IF_ERROR(
        Check(cairo_surface_write_to_png_stream(surface.get(), Output::Write, &output)));
  }
  cairo_surface_finish(surface.get());
  SOM_RETURN_IF_ERROR(Check(cairo_surface_status(surface.get())));
  return sink(output.bytes);
}

void Canvas::Trace(std::span<const Point> path) {
  cairo_new_sub_path(cairo_);
  for (const Point point : path) cairo_line_to(cairo_, point.x, point.y);
}

void Canvas::Use(Color color) {
  cairo_set_source_rgb(cairo_, color.Channel(0), color.Channel(1), color.Channel(2));
}

void Canvas::Use(const Pen& pen) {
  constexpr double kDash = 2.5;
  Use(pen.color);
  cairo_set_line_width(cairo_, pen.width);
  cairo_set_line_cap(cairo_, pen.width >= 1 ? CAIRO_LINE_CAP_ROUND : CAIRO_LINE_CAP_BUTT);
  cairo_set_dash(cairo_, &kDash, pen.dashed ? 1 : 0, 0);
}

void Canvas::Fill(std::span<const Point> polygon, Color color) {
  Use(color);
  Trace(polygon);
  cairo_fill(cairo_);
}

void Canvas::Fill(const Box& box, Color color) { Fill(Corners(box), color); }

void Canvas::Stroke(std::span<const Point> path, const Pen& pen, bool closed) {
  Use(pen);
  Trace(path);
  if (closed) cairo_close_path(cairo_);
  cairo_stroke(cairo_);
}

void Canvas::Stroke(std::span<const Segment> segments, const Pen& pen) {
  Use(pen);
  for (size_t i = 0; i < segments.size(); ++i) {
    Trace(std::array{segments[i].from, segments[i].to});
    if ((i + 1) % kSegmentsAtOnce == 0 || i + 1 == segments.size()) cairo_stroke(cairo_);
  }
}

void Canvas::Line(Point from, Point to, const Pen& pen) { Stroke(std::array{from, to}, pen); }

void Canvas::Disc(const Spot& spot, double edge) {
  if (edge > 0) Disc({spot.at, spot.width + 2 * edge, kPaper});
  Use(spot.color);
  cairo_new_sub_path(cairo_);
  cairo_arc(cairo_, spot.at.x, spot.at.y, spot.width / 2, 0, 2 * std::numbers::pi);
  cairo_fill(cairo_);
}

void Canvas::Spots(Outline outline, std::span<const Spot> spots) {
  const auto is_tiny = [&](const Spot& spot) { return spot.width * scale_ < kTinyWidth; };
  if (!is_vector_ || std::ssize(spots) > std::min(kMostShapesAtOnce, shapes_left_) ||
      std::ranges::count_if(spots, is_tiny) > kMostTinyShapes) {
    return Paint(Rasterize(outline, spots, density_));
  }
  shapes_left_ -= std::ssize(spots);
  for (const Spot& spot : spots) {
    // Viewers let the paper show between shapes that only touch, so these overlap a little.
    const double width = spot.width + std::min(0.4, 0.12 * spot.width);
    outline == Outline::kDisc ? Disc(spot) : Fill(Corners(outline, spot.at, width), spot.color);
  }
}

void Canvas::Paint(Pixels pixels) {
  if (pixels.argb.empty()) return;
  const Surface image(cairo_image_surface_create_for_data(
                          reinterpret_cast<unsigned char*>(pixels.argb.data()), CAIRO_FORMAT_ARGB32,
                          pixels.width, pixels.height, 4 * pixels.width),
                      cairo_surface_destroy);
  cairo_save(cairo_);
  cairo_scale(cairo_, 1 / density_, 1 / density_);
  cairo_set_source_surface(cairo_, image.get(), pixels.left, pixels.top);
  cairo_rectangle(cairo_, pixels.left, pixels.top, pixels.width, pixels.height);
  cairo_fill(cairo_);
  cairo_restore(cairo_);
  // A vector file that still refers to the pixels takes its copy now.
  cairo_surface_finish(image.get());
}

void Canvas::Ramp(const Box& box, Palette palette) {
  cairo_pattern_t* ramp = cairo_pattern_create_linear(box.left, 0, box.right(), 0);
  for (int level = 0; level < kLevels; level += 15) {
    const Color color = ColorOfLevel(palette, level);
    cairo_pattern_add_color_stop_rgb(ramp, level / (kLevels - 1.0), color.Channel(0),
                                     color.Channel(1), color.Channel(2));
  }
  cairo_set_source(cairo_, ramp);
  cairo_pattern_destroy(ramp);
  cairo_rectangle(cairo_, box.left, box.top, box.width, box.height);
  cairo_fill(cairo_);
}

void Canvas::Text(std::string_view text, const TextPlace& place, const Font& font) {
  const std::string line = OneLine(text);
  const Point start{-place.anchor * TextWidth(line, font), kCapitalHeight * font.size / 2};
  cairo_save(cairo_);
  cairo_translate(cairo_, place.at.x, place.at.y);
  cairo_rotate(cairo_, place.angle);
  SelectFont(cairo_, font);
  if (place.halo) {
    Use(Pen{kPaper, 0.3 * font.size});
    cairo_move_to(cairo_, start.x, start.y);
    cairo_text_path(cairo_, line.c_str());
    cairo_stroke(cairo_);
  }
  Use(font.color);
  cairo_move_to(cairo_, start.x, start.y);
  cairo_show_text(cairo_, line.c_str());
  cairo_new_path(cairo_);
  cairo_restore(cairo_);
}

void Canvas::Within(std::span<const Point> polygon, absl::FunctionRef<void()> draw) {
  cairo_save(cairo_);
  Trace(polygon);
  cairo_clip(cairo_);
  draw();
  cairo_restore(cairo_);
}

}  // namespace som::plot
