// The panels that have axes.

#include <algorithm>
#include <numbers>

#include "absl/strings/str_cat.h"
#include "core/plot/cloud.h"
#include "core/plot/panel.h"
#include "core/plot/planes.h"

namespace som::plot {
namespace {

constexpr size_t kMostCurvePoints = 4'000;

// The room between neighbours, were the units spread evenly over the body.
double Spacing(const Subject& subject, const Box& body) {
  return std::sqrt(body.width * body.height / subject.units());
}

// Lines from each unit to its neighbours, and a marker on each. `sizes` are from 0 to 1, or empty.
void DrawNet(Canvas& canvas, const Subject& subject, const std::vector<Point>& places,
             const std::vector<double>& sizes, double spacing, bool across_seams) {
  const Grid& grid = subject.map.grid;
  std::vector<Segment> lines;
  for (int32_t unit = 0; unit < subject.units(); ++unit) {
    for (const Link& link : subject.tiling.LinksOf(unit)) {
      if (link.unit > unit && (across_seams || !link.seam))
        lines.push_back({places[unit], places[link.unit]});
    }
    const int32_t above = unit + grid.rows() * grid.cols();
    if (subject.map.ordered && above < subject.units())
      lines.push_back({places[unit], places[above]});
  }
  const double width = subject.tiling.is_chain() ? 0.9 : std::clamp(spacing / 55, 0.1, 0.6);
  canvas.Stroke(lines, {kInk, width});

  const double plain =
      subject.map.ordered ? std::min(spacing / 9, 4.0) : std::clamp(spacing / 6, 1.6, 5.0);
  if (sizes.empty() && plain < 1) return;
  for (size_t unit = 0; unit < places.size(); ++unit) {
    const double marker =
        sizes.empty() ? plain
                      : std::clamp(spacing / 5, 2.0, 8.0) * std::sqrt(0.04 + 0.96 * sizes[unit]);
    canvas.Disc({places[unit], marker, kInk}, marker > 2 ? 0.4 : 0);
  }
}

void DrawPoints(Canvas& canvas, const Axes& axes, const Cloud& cloud, const Box& body) {
  const size_t count = cloud.points.size();
  const double width =
      std::clamp(0.27 * std::sqrt(body.width * body.height / (count + 1)), 1.1, 4.2);
  std::vector<Spot> spots(count);
  for (size_t i = 0; i < count; ++i) {
    // Rows come sorted by class as a rule. In that order, the last class would bury the others.
    const size_t which = count % 7919 == 0 ? i : i * 7919 % count;
    spots[i] = {axes.Place(cloud.points[which]), width, Mix(kPaper, cloud.colors[which], 0.8)};
  }
  canvas.Spots(Outline::kDisc, spots);
}

// The map's own axes, on which Coordinates are a column, a row and a layer.
std::vector<Axis> GridAxes(const Grid& grid, double padding) {
  const double longest = std::max({grid.rows(), grid.cols(), grid.layers()});
  const auto axis = [&](const char* name, double last, double step) {
    return Axis{name,
                {-padding, last + padding, {}, true},
                std::max(0.15, (last + 2 * padding) * step / longest)};
  };
  std::vector<Axis> axes = {
      axis("column", grid.cols() - (grid.is_hexa() && grid.rows() > 1 ? 0.5 : 1), 1),
      axis("row", grid.rows() - 1, grid.is_hexa() ? std::numbers::sqrt3 / 2 : 1)};
  axes[1].reversed = true;
  if (grid.layers() > 1) axes.push_back(axis("layer", grid.layers() - 1, 1));
  return axes;
}

Coordinates OnGridAxes(const Grid& grid, int32_t unit) {
  const Cell cell = grid.CellOf(unit);
  return {grid.Position(unit)[0], 1.0 * cell.row, 1.0 * cell.layer};
}

// Paints a facet in `parts` x `parts` pieces, so that its colour follows its height.
void DrawFacet(Canvas& canvas, const Axes& axes, const std::array<Coordinates, 4>& corners,
               int parts, absl::FunctionRef<Color(double)> color_of) {
  const auto at = [&](double across, double down) {
    Coordinates place;
    for (size_t i = 0; i < place.size(); ++i) {
      place[i] = std::lerp(std::lerp(corners[0][i], corners[1][i], across / parts),
                           std::lerp(corners[3][i], corners[2][i], across / parts), down / parts);
    }
    return place;
  };
  const auto outline = [&](double x, double y, double side) {
    return std::array{axes.Place(at(x, y)), axes.Place(at(x + side, y)),
                      axes.Place(at(x + side, y + side)), axes.Place(at(x, y + side))};
  };
  for (int y = 0; y < parts; ++y) {
    for (int x = 0; x < parts; ++x) {
      const Color color = color_of(at(x + 0.5, y + 0.5)[2]);
      canvas.Fill(outline(x, y, 1), color);
      canvas.Stroke(outline(x, y, 1), {color, 0.35}, true);
    }
  }
  if (parts > 1) canvas.Stroke(outline(0, 0, parts), {kInk, std::min(0.4, 0.05 * parts)}, true);
}

// From the far side to the near one.
void DrawSurface(Canvas& canvas, const Subject& subject, const Axes& axes, const Scale& scale,
                 const std::vector<Coordinates>& nodes, double spacing) {
  const Grid& grid = subject.map.grid;
  std::vector<std::pair<double, int32_t>> facets;  // Each is named by its first corner.
  for (int32_t col = 0; col + 1 < grid.cols(); ++col) {
    for (int32_t row = 0; row + 1 < grid.rows(); ++row) {
      facets.emplace_back(axes.Nearness({1.0 * col, 1.0 * row, 0}), grid.UnitAt({row, col}));
    }
  }
  std::ranges::sort(facets);
  for (const auto& [nearness, unit] : facets) {
    const int32_t beside = unit + grid.rows();
    DrawFacet(canvas, axes, {nodes[unit], nodes[beside], nodes[beside + 1], nodes[unit + 1]},
              static_cast<int>(std::clamp(spacing / 3, 1.0, 10.0)),
              [&](double height) { return ColorAt(subject.palette, scale.ShareOf(height)); });
  }
}

}  // namespace

absl::StatusOr<Panel> MeshPanel(const Subject& subject, const Show& show,
                                const PlotOptions& options) {
  const bool with_rows = show.kind == Kind::kMesh;
  if (with_rows && !subject.context.rows) return NeedsRows("a mesh over data");
  SOM_ASSIGN_OR_RETURN(Cloud cloud, Cloud::Of(subject, show.columns, with_rows));
  Panel panel{.title = with_rows ? "Prototypes and data" : "Prototypes", .keys = {cloud.key}};
  std::vector<double> sizes;
  if (!options.marker_size.empty()) {
    SOM_ASSIGN_OR_RETURN(const int64_t feature, FindFeature(subject.map, options.marker_size));
    const Scale scale = FeatureScale(subject.map, feature);
    for (int32_t unit = 0; unit < subject.units(); ++unit) {
      sizes.push_back(scale.ShareOf(subject.map.codebook(unit, feature)));
    }
    panel.keys.push_back({"Marker area",
                          {{absl::StrCat(ValueName(subject.map, feature), ", from ",
                                         scale.Spell(scale.least), " to ", scale.Spell(scale.most)),
                            kInk}}});
  }
  if (with_rows && subject.context.rows->rows() > kMostPoints) {
    absl::StrAppend(&panel.title, " (", Counted(kMostPoints, "row"), ")");
  }
  panel.draw = [&subject, &options, cloud = std::move(cloud), sizes](Canvas& canvas,
                                                                     const Box& body) {
    const Axes axes(cloud.axes, body, options.view, Proportions::kValues);
    axes.Draw(canvas);
    DrawPoints(canvas, axes, cloud, body);
    std::vector<Point> places;
    places.reserve(cloud.prototypes.size());
    for (const Coordinates& prototype : cloud.prototypes) places.push_back(axes.Place(prototype));
    DrawNet(canvas, subject, places, sizes, Spacing(subject, body), true);
    return Footer{};
  };
  return panel;
}

absl::StatusOr<Panel> GridPanel(const Subject& subject, const PlotOptions& options) {
  SOM_RETURN_IF_ERROR(CheckOrdered(subject.map, "a grid"));
  return Panel{"Grid", [&subject, &options](Canvas& canvas, const Box& body) {
                 const Grid& grid = subject.map.grid;
                 const Axes axes(GridAxes(grid, 0.6), body, options.view, Proportions::kLengths);
                 axes.Draw(canvas);
                 std::vector<Point> places;
                 std::vector<Segment> stubs;
                 for (int32_t unit = 0; unit < subject.units(); ++unit) {
                   const Coordinates at = OnGridAxes(grid, unit);
                   places.push_back(axes.Place(at));
                   // Half of each link across a seam.
                   for (const Link& link : subject.tiling.LinksOf(unit)) {
                     if (!link.seam || subject.tiling.is_chain()) continue;
                     const double down = link.toward.y == 0 ? 0 : std::copysign(0.5, link.toward.y);
                     stubs.push_back({places.back(), axes.Place({at[0] + link.toward.x / 2,
                                                                 at[1] + down, at[2]})});
                   }
                 }
                 canvas.Stroke(stubs, {kSoftInk, 0.5, true});
                 DrawNet(canvas, subject, places, {}, Spacing(subject, body), false);
                 return Footer{};
               }};
}

absl::StatusOr<Panel> SurfacePanel(const Subject& subject, const Show& show,
                                   const PlotOptions& options) {
  const Grid& grid = subject.map.grid;
  SOM_ASSIGN_OR_RETURN(const UMatrices matrices,
                       UMatrices::Of(subject.map, {options.mode, show.columns}));
  if (grid.layers() > 1 || subject.tiling.is_chain()) {
    return Invalid(
        "a surface needs a flat map of at least 2x2, and this one is %s; show umatrix instead",
        ToString(grid.spec().size));
  }
  const std::vector<double> heights = matrices.OfUnits(grid);
  Scale scale;
  std::vector<Coordinates> nodes;
  for (int32_t unit = 0; unit < subject.units(); ++unit) {
    nodes.push_back(OnGridAxes(grid, unit));
    scale.Include(nodes.back()[2] = heights[unit]);
  }
  return Panel{DistanceTitle(subject.map, "Distance to neighbours", show.columns),
               [&subject, &options, nodes, scale](Canvas& canvas, const Box& body) {
                 std::vector<Axis> all = GridAxes(subject.map.grid, 0);
                 all.push_back({"distance", scale, 0.55});
                 const Axes axes(all, body, options.view);
                 axes.Draw(canvas);
                 DrawSurface(canvas, subject, axes, scale, nodes, Spacing(subject, body));
                 return Footer{.bar = scale};
               }};
}

absl::StatusOr<Panel> TrainingPanel(const Subject& subject) {
  const std::vector<EpochError>& history = subject.context.history;
  if (history.empty())
    return Invalid("the map has no training curve, since no epoch of its training is on record");
  return Panel{"Training", [&history, palette = subject.palette](Canvas& canvas, const Box& body) {
                 Scale errors{.least = 0};
                 for (const EpochError& epoch : history) errors.Include(1.06 * epoch.error);
                 const Scale epochs = Scale{0, history.size() - 1.0, {}, true}.Padded(0.03);
                 const Axes axes({{"epochs done", epochs}, {"quantization error", errors}}, body);
                 axes.Draw(canvas);
                 std::vector<Point> curve;
                 const size_t stride = 1 + history.size() / kMostCurvePoints;
                 for (size_t i = 0; i < history.size(); i += stride) {
                   curve.push_back(axes.Place({1.0 * i, history[i].error}));
                   if (i > 0 && history[i].phase != history[i - stride].phase) {
                     canvas.Line(axes.Place({1.0 * i, 0}), axes.Place({1.0 * i, errors.most}),
                                 {kUnclassified, 0.6, true});
                   }
                 }
                 canvas.Stroke(curve, {Accent(palette), 1.3});
                 for (size_t i = 0; curve.size() <= 40 && i < curve.size(); ++i) {
                   canvas.Disc({curve[i], 3, Accent(palette)}, 0.5);
                 }
                 return Footer{};
               }};
}

}  // namespace som::plot
