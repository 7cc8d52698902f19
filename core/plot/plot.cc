#include "core/plot/plot.h"

#include <algorithm>
#include <deque>

#include "absl/strings/str_cat.h"
#include "core/data/text.h"
#include "core/plot/planes.h"
#include "core/plot/sheet.h"

namespace som::plot {
namespace {

constexpr int64_t kOverviewPlanes = 24;
constexpr Size kOverviewBody{270, 380};  // The most that a panel grows to for its text.
constexpr double kPixelsPerPoint = 2;
constexpr int32_t kLeastWidth = 100;
// Meshes and surfaces cost far more a unit than cells do.
constexpr int64_t kMaxSheetNodes = 500'000;

// Where the prototypes say more than the grid does.
bool OverviewHasMesh(const Map& map) {
  const Grid& grid = map.grid;
  return grid.units() <= kMaxSheetNodes && (!map.ordered || map.codebook.cols() <= 2 ||
                                            std::max(grid.rows(), grid.cols()) == grid.units());
}

std::vector<Show> Overview(const Subject& subject, SheetText& text) {
  const Map& map = subject.map;
  const bool clustered = !map.clusters.empty();
  std::vector<Show> shows;
  if (OverviewHasMesh(map))
    shows.push_back({subject.context.rows ? Kind::kMesh : Kind::kPrototypes});
  if (UMatrices::Exist(map)) shows.push_back({Kind::kUMatrix});
  if (!subject.hits.empty()) shows.push_back({Kind::kHits, {Overlay::kHits}});
  if (!subject.labels.shown.codes.empty()) shows.push_back({Kind::kLabels, {Overlay::kLabels}});
  if (clustered) shows.push_back({Kind::kClusters, {Overlay::kBorders}});
  if (subject.context.history.size() > 1 && shows.size() < 4) shows.push_back({Kind::kTraining});

  Show& planes = shows.emplace_back(Show{Kind::kComponents});
  if (map.codebook.cols() > kOverviewPlanes) {
    for (const int64_t feature : MostVaried(map, kOverviewPlanes)) {
      planes.columns.push_back(FeatureKey(map, feature));
    }
    text.above_minor =
        absl::StrCat(kOverviewPlanes, " of the ", Counted(map.codebook.cols(), "column"));
  }
  return shows;
}

absl::StatusOr<std::vector<Show>> ParseShows(const PlotOptions& options) {
  const int64_t count =
      std::max<size_t>(1, options.show.size()) * std::max<size_t>(1, options.snapshots.size());
  if (count > kMaxShown) {
    return Invalid("--show and --snapshots ask for %d views, and a sheet holds %d", count,
                   kMaxShown);
  }
  std::vector<Show> shows;
  for (const std::string& text : options.show) {
    SOM_ASSIGN_OR_RETURN(shows.emplace_back(), ParseShow(text));
  }
  // Snapshots are kept to watch the mesh unfold.
  if (shows.empty() && !options.snapshots.empty()) shows.push_back({Kind::kMesh});
  return shows;
}

bool ShowsRows(const Show& show) {
  return show.kind == Kind::kMesh || show.Has(Overlay::kTrajectory);
}

// Whether it has a legend of its own, which a reader would also apply to coloured clusters.
bool ColorsCategories(const Subject& subject, const Show& show) {
  if (show.kind == Kind::kProfiles) return true;
  if (show.kind == Kind::kMesh) return subject.context.class_column.has_value();
  return !subject.classes.empty() && (show.kind == Kind::kLabels ||
                                      show.kind == Kind::kFrequencies || show.Has(Overlay::kHits));
}

absl::Status CheckOptions(const PlotOptions& options, const std::vector<Show>& shows) {
  if (options.width && (*options.width < kLeastWidth || *options.width > kMaxSide)) {
    return Invalid("--width must be from %d to %d, not %d", kLeastWidth, kMaxSide, *options.width);
  }
  if (options.across && *options.across < 1)
    return Invalid("--across must be at least 1, not %d", *options.across);
  if (!(std::abs(options.view.azimuth) <= 360 && std::abs(options.view.elevation) <= 90)) {
    return Invalid("--view needs an azimuth from -360 to 360 and an elevation from -90 to 90");
  }
  const auto has_markers = [](const Show& show) {
    return show.kind == Kind::kMesh || show.kind == Kind::kPrototypes;
  };
  if (!options.marker_size.empty() && std::ranges::none_of(shows, has_markers)) {
    return Invalid("--marker-size needs --show mesh or --show prototypes");
  }
  return absl::OkStatus();
}

absl::Status CheckAmount(const Map& map, const std::vector<Show>& shows, int64_t repeats) {
  int64_t panels = 0;
  int64_t nodes = 0;
  int64_t overlaid = 0;
  for (const Show& show : shows) {
    const int64_t planes = show.columns.empty() ? map.codebook.cols() : std::ssize(show.columns);
    const int64_t count = repeats * (show.kind == Kind::kComponents ? planes : 1);
    panels += count;
    if (!show.overlays.empty()) overlaid += count;
    if (show.kind >= Kind::kGrid) nodes += repeats * map.grid.units();
  }
  const int64_t most = std::min(kMaxPanels, kMaxSheetCells / map.grid.units());
  if (panels > most) {
    return Invalid(
        "that is %d panels, and a sheet of this map holds %d; choose columns, as in --show "
        "components:1,2,3",
        panels, most);
  }
  if (overlaid > most / 10) {
    return Invalid("%d panels have overlays, and on a sheet of this map %d can; show fewer",
                   overlaid, most / 10);
  }
  if (nodes > kMaxSheetNodes) {
    return Invalid(
        "the grids, meshes and surfaces have %d units in all, and a sheet holds %d; show fewer",
        nodes, kMaxSheetNodes);
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Panel>> PanelsOf(const Subject& subject, const Show& show,
                                            const PlotOptions& options) {
  if (IsOnCells(show.kind)) return CellPanels(subject, show, options);
  SOM_ASSIGN_OR_RETURN(Panel panel, show.kind == Kind::kTraining ? TrainingPanel(subject)
                                    : show.kind == Kind::kGrid   ? GridPanel(subject, options)
                                    : show.kind == Kind::kSurface
                                        ? SurfacePanel(subject, show, options)
                                        : MeshPanel(subject, show, options));
  return std::vector{std::move(panel)};
}

// Pixels or points of the file to one point of the sheet.
absl::StatusOr<double> ScaleOf(Size sheet, const PlotOptions& options) {
  const bool png = options.format == PictureFormat::kPng;
  double most = kMaxSide / std::max(sheet.width, sheet.height);
  if (png) most = std::min(most, std::sqrt(kMaxPixels / (sheet.width * sheet.height)));
  if (!options.width) {
    if (most < 1)
      return Invalid("the sheet would be too large to read; show fewer panels, or change --across");
    return std::min(most, png ? kPixelsPerPoint : 1);
  }
  if (*options.width > most * sheet.width) {
    return Invalid(
        "--width %d is too large: a picture has at most %d pixels, and %d a side; this one can be "
        "%d wide",
        *options.width, kMaxPixels, kMaxSide, static_cast<int>(most * sheet.width));
  }
  return *options.width / sheet.width;
}

}  // namespace

absl::StatusOr<PictureFormat> FormatOfFile(const std::string& name) {
  if (name.empty()) return PictureFormat::kPng;
  const size_t dot = name.rfind('.');
  if (dot != std::string::npos) {
    if (const auto format = EnumFromName<PictureFormat>(name.substr(dot + 1))) return *format;
  }
  return Invalid("%s does not end in .png, .svg or .pdf; rename it, or give --output-format",
                 Quote(name));
}

bool UsesRows(const Map& map, const PlotOptions& options) {
  const absl::StatusOr<std::vector<Show>> shows = ParseShows(options);
  if (!shows.ok()) return false;
  return !options.snapshots.empty() ||
         (shows->empty() ? OverviewHasMesh(map) : std::ranges::any_of(*shows, ShowsRows));
}

absl::Status Plot(const Projector& projector, const Context& context, const PlotOptions& options,
                  ByteSink sink) {
  SOM_ASSIGN_OR_RETURN(std::vector<Show> shows, ParseShows(options));
  SOM_RETURN_IF_ERROR(CheckOptions(options, shows));
  const Map& map = projector.map();
  for (Show& show : shows) {
    show.columns = WithoutPatterns(map, show.columns);
    if (std::ssize(show.columns) > kMaxPanels)
      return Invalid("--show names more than %d columns", kMaxPanels);
  }
  SOM_RETURN_IF_ERROR(CheckAmount(map, shows, std::max<size_t>(1, options.snapshots.size())));

  // Panels refer to these, so they must not move.
  std::deque<Projector> snapshots;
  std::deque<Subject> subjects;
  // What is on record is of the finished map, so a snapshot counts the rows itself.
  const Context earlier{
      .history = context.history, .rows = context.rows, .class_column = context.class_column};
  for (const int64_t step : options.snapshots) {
    SOM_ASSIGN_OR_RETURN(Map snapshot, AtSnapshot(map, step));
    SOM_ASSIGN_OR_RETURN(Subject subject, Subject::Of(snapshots.emplace_back(std::move(snapshot)),
                                                      earlier, options.palette, true));
    subjects.push_back(std::move(subject));
  }
  if (subjects.empty()) {
    SOM_ASSIGN_OR_RETURN(Subject subject,
                         Subject::Of(projector, context, options.palette, UsesRows(map, options)));
    subjects.push_back(std::move(subject));
  }

  SheetText text{.title = options.title.value_or(context.name)};
  if (!options.title) text.subtitle = subjects[0].Description();
  const bool overview = shows.empty();
  if (overview) shows = Overview(subjects[0], text);
  std::vector<Panel> panels;
  for (size_t i = 0; i < subjects.size(); ++i) {
    const auto has_legend = [&](const Show& show) { return ColorsCategories(subjects[i], show); };
    if (std::ranges::any_of(shows, has_legend)) subjects[i].cluster_palette = Palette::kGrey;
    for (const Show& show : shows) {
      SOM_ASSIGN_OR_RETURN(std::vector<Panel> more, PanelsOf(subjects[i], show, options));
      for (Panel& panel : more) {
        if (!options.snapshots.empty())
          absl::StrAppend(&panel.title, ", step ", Grouped(options.snapshots[i]));
        if (overview) {
          panel.minor = show.kind == Kind::kComponents && std::ssize(shows) + std::ssize(more) > 7;
          // Labels are read by region before the whole sheet grows for them.
          const Size extent = subjects[i].tiling.extent();
          const double most =
              std::min(kOverviewBody.width / extent.width, kOverviewBody.height / extent.height);
          panel.wanted_pitch =
              most < 0.75 * panel.wanted_pitch ? 0 : std::min(most, panel.wanted_pitch);
        }
        panels.push_back(std::move(panel));
      }
    }
  }
  const Sheet sheet(std::move(panels), subjects[0].tiling.extent(), text, options.across);
  SOM_ASSIGN_OR_RETURN(const double scale, ScaleOf(sheet.size(), options));
  return Canvas::Render(
      options.format, sheet.size(), scale,
      [&](Canvas& canvas) { sheet.Draw(canvas, options.palette); }, sink);
}

}  // namespace som::plot
