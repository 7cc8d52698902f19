#include "core/plot/axes.h"

#include <algorithm>
#include <numbers>

namespace som::plot {
namespace {

constexpr Font kNameFont{8, kInk};
constexpr double kTickLength = 3;
constexpr Pen kRulePen{{0xe4e7eb}, 0.5};
constexpr Pen kAxisPen{kSoftInk, 0.6};

double WidestOf(const std::vector<Tick>& ticks) {
  double widest = 0;
  for (const Tick& tick : ticks) widest = std::max(widest, TextWidth(tick.text, kSmallFont));
  return widest;
}

Coordinates With(Coordinates shares, size_t axis, double share) {
  shares[axis] = share;
  return shares;
}

}  // namespace

Axes::Axes(std::vector<Axis> axes, const Box& box, View view, Proportions proportions)
    : axes_(std::move(axes)) {
  const bool solid = axes_.size() == 3;
  const double turn = solid ? view.azimuth * std::numbers::pi / 180 : 0;
  const double tilt = (solid ? view.elevation : 90) * std::numbers::pi / 180;
  along_ = {Point{std::cos(turn), std::sin(turn) * std::sin(tilt)},
            Point{std::sin(turn), -std::cos(turn) * std::sin(tilt)}, Point{0, -std::cos(tilt)}};
  toward_eye_ = {std::sin(turn) * std::cos(tilt), -std::cos(turn) * std::cos(tilt), std::sin(tilt)};
  for (size_t i = 0; i < 3; ++i) {
    const double length = i < axes_.size() ? axes_[i].length : 0;
    along_[i] = along_[i] * length;
    toward_eye_[i] *= length;
  }
  const double left = 20 + WidestOf(TicksOf(axes_.back().scale, box.height - 40, true));
  const double right = solid ? 26 : 6;
  // The names along the bottom run on into the room of the footer.
  FitInto({box.left + left, box.top + 2, box.width - left - right, box.height - (solid ? 26 : 2)},
          solid || proportions == Proportions::kLengths);
  if (!solid && proportions == Proportions::kValues) EvenOutScales();
}

void Axes::EvenOutScales() {
  const auto per_point = [&](size_t i) {
    return (axes_[i].scale.most - axes_[i].scale.least) / Length(along_[i]);
  };
  const size_t finer = per_point(0) < per_point(1) ? 0 : 1;
  const double ratio = per_point(1 - finer) / per_point(finer);
  if (ratio < 1.6) axes_[finer].scale = axes_[finer].scale.Padded((ratio - 1) / 2);
}

void Axes::FitInto(const Box& box, bool to_scale) {
  Point least;
  Size extent;
  for (const Point axis : along_) {
    least = least + Point{std::min(0.0, axis.x), std::min(0.0, axis.y)};
    extent = {extent.width + std::abs(axis.x), extent.height + std::abs(axis.y)};
  }
  Point zoom{box.width / extent.width, box.height / extent.height};
  if (to_scale) zoom.x = zoom.y = std::min(zoom.x, zoom.y);
  for (Point& axis : along_) axis = {axis.x * zoom.x, axis.y * zoom.y};
  const double spare = axes_.size() == 3 ? box.height - extent.height * zoom.y : 0;
  origin_ = {box.left - least.x * zoom.x, box.top + spare / 2 - least.y * zoom.y};
}

Coordinates Axes::SharesOf(const Coordinates& values) const {
  Coordinates shares{};
  for (size_t i = 0; i < axes_.size(); ++i) {
    const double share = axes_[i].scale.ShareOf(values[i]);
    shares[i] = axes_[i].reversed ? 1 - share : share;
  }
  return shares;
}

Point Axes::PlaceShares(const Coordinates& shares) const {
  return origin_ + along_[0] * shares[0] + along_[1] * shares[1] + along_[2] * shares[2];
}

double Axes::NearnessOfShares(const Coordinates& shares) const {
  return toward_eye_[0] * shares[0] + toward_eye_[1] * shares[1] + toward_eye_[2] * shares[2];
}

std::vector<Tick> Axes::TicksAlong(size_t axis) const {
  const Point along = along_[axis];
  const bool upright = std::abs(along.y) > 0.8 * std::abs(along.x);
  std::vector<Tick> ticks =
      TicksOf(axes_[axis].scale, std::abs(upright ? along.y : along.x), upright);
  if (axes_[axis].reversed) {
    for (Tick& tick : ticks) tick.share = 1 - tick.share;
  }
  return ticks;
}

void Axes::DrawScale(Canvas& canvas, size_t axis, Coordinates corner, Point outward) const {
  const Point along = along_[axis];
  if (Length(along) < 12) return;  // It points at the eye.
  const Point start = PlaceShares(With(corner, axis, 0));
  Point normal = Point{-along.y, along.x} * (1 / Length(along));
  if (normal.x * outward.x + normal.y * outward.y < 0) normal = normal * -1;
  canvas.Line(start, start + along, kAxisPen);

  const std::vector<Tick> ticks = TicksAlong(axis);
  const double anchor = std::clamp(0.5 - 0.8 * normal.x, 0.0, 1.0);
  for (const Tick& tick : ticks) {
    const Point at = start + along * tick.share;
    canvas.Line(at, at + normal * kTickLength, kAxisPen);
    canvas.Text(tick.text, {at + Point{5.5 * normal.x, 9 * normal.y}, anchor}, kSmallFont);
  }
  const double clear = 13 + std::abs(normal.x) * WidestOf(ticks) + std::abs(normal.y) * 9;
  const double angle =
      std::abs(along.x) < 1e-6 ? -std::numbers::pi / 2 : std::atan(along.y / along.x);
  canvas.Text(Shortened(axes_[axis].name, kNameFont, std::max(60.0, Length(along)), Cut::kMiddle),
              {start + along * 0.5 + normal * clear, 0.5, angle}, kNameFont);
}

void Axes::DrawFlat(Canvas& canvas) const {
  for (size_t axis = 0; axis < 2; ++axis) {
    for (const Tick& tick : TicksAlong(axis)) {
      const Point at = origin_ + along_[axis] * tick.share;
      canvas.Line(at, at + along_[1 - axis], kRulePen);
    }
  }
  DrawScale(canvas, 0, {}, {0, 1});
  DrawScale(canvas, 1, {}, {-1, 0});
}

void Axes::DrawSolid(Canvas& canvas) const {
  Coordinates far{};
  for (size_t axis = 0; axis < 3; ++axis) far[axis] = toward_eye_[axis] < 0 ? 1 : 0;
  // The three walls that meet in the far corner.
  for (size_t wall = 0; wall < 3; ++wall) {
    const size_t a = (wall + 1) % 3;
    const size_t b = (wall + 2) % 3;
    const Point corner = PlaceShares(With({}, wall, far[wall]));
    const std::array outline = {corner, corner + along_[a], corner + along_[a] + along_[b],
                                corner + along_[b]};
    canvas.Fill(outline, {wall == 2 ? 0xf5f6f8U : 0xfafbfcU});
    canvas.Stroke(outline, {kRule, 0.5}, true);
    for (const auto& [axis, other] : {std::pair(a, b), std::pair(b, a)}) {
      for (const Tick& tick : TicksAlong(axis)) {
        const Point at = corner + along_[axis] * tick.share;
        canvas.Line(at, at + along_[other], kRulePen);
      }
    }
  }
  const Point center = PlaceShares({0.5, 0.5, 0.5});
  for (size_t axis = 0; axis < 2; ++axis) {
    const Coordinates near_edge = With(far, 1 - axis, 1 - far[1 - axis]);
    DrawScale(canvas, axis, near_edge, PlaceShares(With(near_edge, axis, 0.5)) - center);
  }
  DrawScale(canvas, 2, {along_[0].x < 0 ? 1.0 : 0.0, along_[1].x < 0 ? 1.0 : 0.0, 0}, {-1, 0});
}

void Axes::Draw(Canvas& canvas) const { axes_.size() == 3 ? DrawSolid(canvas) : DrawFlat(canvas); }

}  // namespace som::plot
