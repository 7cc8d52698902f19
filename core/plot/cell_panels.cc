// The panels that colour a map's cells, and put overlays on them.

#include <algorithm>
#include <cctype>
#include <numeric>

#include "absl/strings/str_cat.h"
#include "core/plot/overlays.h"
#include "core/plot/panel.h"
#include "core/plot/planes.h"

namespace som::plot {
namespace {

// More component planes than these make way for the other panels.
constexpr size_t kMostMajorPlanes = 8;
constexpr double kLeastPitchForGaps = 11;

using Ground = std::function<Footer(Stage&)>;

// Large cells stand a little apart, so that each can be seen.
void FillCells(Stage& stage, absl::FunctionRef<Color(int32_t)> color_of) {
  const double pitch = stage.place.pitch;
  const double gap = pitch < kLeastPitchForGaps ? 0 : std::min(0.06 * pitch, 1.0);
  std::vector<Spot> cells(stage.subject.units());
  for (size_t unit = 0; unit < cells.size(); ++unit) {
    cells[unit] = {stage.At(unit), pitch - gap, stage.grounds.emplace_back(color_of(unit))};
  }
  stage.canvas.Spots(stage.subject.tiling.outline(), cells);
}

Footer FillValues(Stage& stage, const Scale& scale, absl::FunctionRef<double(int32_t)> value_of) {
  FillCells(stage, [&](int32_t unit) {
    return ColorAt(stage.subject.palette, scale.ShareOf(value_of(unit)));
  });
  return {.bar = scale};
}

Footer FillUMatrix(const Stage& stage, const UMatrices::AllCells& cells) {
  const Subject& subject = stage.subject;
  const Scale scale = DistanceScale(cells.distances);
  std::vector<Spot> spots(cells.centers.size());
  for (size_t i = 0; i < spots.size(); ++i) {
    spots[i] = {stage.place(cells.centers[i]), stage.place.pitch / 2,
                ColorAt(subject.palette, scale.ShareOf(cells.distances[i]))};
  }
  stage.canvas.Spots(subject.tiling.outline(), spots);
  return {.bar = scale};
}

// Tells the units' own cells of a U-matrix from those between them.
void DotUnits(const Stage& stage) {
  if (stage.place.pitch < 12) return;
  for (int32_t unit = 0; unit < stage.subject.units(); ++unit) {
    stage.canvas.Disc({stage.At(unit), std::min(2.0, 0.08 * stage.place.pitch), kInk}, 0.35);
  }
}

void NameLayers(const Stage& stage) {
  const Subject& subject = stage.subject;
  if (subject.map.grid.layers() == 1 || !subject.map.ordered) return;
  for (int32_t layer = 0; layer < subject.map.grid.layers(); ++layer) {
    const Box room = subject.tiling.AboveLayer(layer);
    const double height = room.height * stage.place.pitch;
    const Font font{std::min(kSmallFont.size, 0.75 * height), kSoftInk};
    if (font.size < 4.5) return;
    const std::string name = absl::StrCat("layer ", layer);
    const bool fits = TextWidth(name, font) <= room.width * stage.place.pitch;
    stage.canvas.Text(fits ? name : std::to_string(layer),
                      {stage.place({room.left, room.bottom()}) - Point{0, 0.7 * font.size}}, font);
  }
}

void NameClusters(const Stage& stage) {
  std::vector<std::string> names;
  for (const Key::Entry& entry :
       ClusterKey(stage.subject.map, stage.subject.cluster_palette).entries)
    names.push_back(entry.text);
  NameRegions(stage, stage.subject.map.clusters, names);
}

absl::Status CheckOverlays(const Subject& subject, const Show& show) {
  if (show.Has(Overlay::kBorders)) SOM_RETURN_IF_ERROR(CheckClustered(subject.map));
  if (show.Has(Overlay::kHits) && subject.hits.empty()) return NeedsRows("hits");
  if (show.Has(Overlay::kTrajectory) && !subject.context.rows) return NeedsRows("a trajectory");
  if ((show.Has(Overlay::kLabels) && subject.labels.shown.codes.empty()) ||
      (show.Has(Overlay::kFrequencies) &&
       std::ranges::none_of(subject.labels.votes, [](int64_t votes) { return votes > 0; }))) {
    return Invalid(
        "no rows have given the map labels to draw; give a SOURCE that has labels, and name their "
        "column with --label");
  }
  return absl::OkStatus();
}

std::string DrawOverlay(const Stage& stage, Overlay overlay) {
  switch (overlay) {
    case Overlay::kBorders:
      DrawBorders(stage);
      return "";
    case Overlay::kHits:
      return DrawHits(stage);
    case Overlay::kTrajectory:
      return DrawTrajectory(stage);
    default:
      return DrawLabels(stage, overlay == Overlay::kFrequencies);
  }
}

Panel MakePanel(const Subject& subject, const Show& show, std::string title, Ground ground) {
  Panel panel{.title = std::move(title), .on_cells = true};
  panel.draw = [&subject, kind = show.kind, overlays = show.overlays, ground = std::move(ground)](
                   Canvas& canvas, const Box& body) {
    const bool colored =
        kind <= Kind::kComponents || (kind == Kind::kClusters && overlays.size() > 1);
    Stage stage{canvas, subject, subject.tiling.Fit(body), colored};
    Footer footer = ground(stage);
    NameLayers(stage);
    for (const Overlay overlay : overlays) {
      const std::string caption = DrawOverlay(stage, overlay);
      if (footer.caption.empty()) footer.caption = caption;
    }
    if (kind == Kind::kClusters && overlays.back() < Overlay::kLabels) NameClusters(stage);
    return footer;
  };
  const bool tinted = show.kind == Kind::kLabels || show.kind == Kind::kFrequencies;
  if (tinted || (show.Has(Overlay::kHits) && subject.votes_are_hits)) {
    panel.keys.push_back(subject.classes.key());
  }
  return panel;
}

absl::StatusOr<std::vector<int64_t>> FeaturesOf(const Map& map, const Show& show) {
  std::vector<int64_t> features(show.columns.empty() ? map.codebook.cols() : 0);
  std::iota(features.begin(), features.end(), 0);
  for (const std::string& name : show.columns) {
    SOM_ASSIGN_OR_RETURN(features.emplace_back(), FindFeature(map, name));
  }
  return features;
}

absl::StatusOr<Panel> DistancePanel(const Subject& subject, const Show& show, UMatrixMode mode) {
  SOM_ASSIGN_OR_RETURN(const UMatrices matrices, UMatrices::Of(subject.map, {mode, show.columns}));
  if (show.kind == Kind::kDistances) {
    return MakePanel(subject, show,
                     DistanceTitle(subject.map, "Distance to neighbours", show.columns),
                     [values = matrices.OfUnits(subject.map.grid)](Stage& stage) {
                       return FillValues(stage, DistanceScale(values),
                                         [&](int32_t unit) { return values[unit]; });
                     });
  }
  const bool bare = show.overlays.empty() || show.overlays == std::vector{Overlay::kBorders};
  return MakePanel(subject, show, DistanceTitle(subject.map, "U-matrix", show.columns),
                   [cells = matrices.Cells(subject.tiling), bare](Stage& stage) {
                     Footer footer = FillUMatrix(stage, cells);
                     if (bare) DotUnits(stage);
                     return footer;
                   });
}

Panel ClusterPanel(const Subject& subject, const Show& show) {
  const Key key = ClusterKey(subject.map, subject.cluster_palette);
  return MakePanel(subject, show, "Clusters", [key](Stage& stage) {
    FillCells(stage,
              [&](int32_t unit) { return key.entries[stage.subject.map.clusters[unit]].color; });
    return Footer{.caption = Counted(key.entries.size(), "cluster")};
  });
}

// The kinds whose cells are only a background.
Panel PlainPanel(const Subject& subject, const Show& show, const std::vector<int64_t>& features) {
  const Kind kind = show.kind;
  std::string title = kind == Kind::kFrequencies ? "Label frequencies" : NameOf(kind);
  title[0] = std::toupper(title[0]);
  Panel panel = MakePanel(subject, show, title, [kind, features](Stage& stage) {
    const bool tinted = kind == Kind::kLabels || kind == Kind::kFrequencies;
    FillCells(stage, [&](int32_t unit) { return tinted ? stage.subject.Tint(unit) : kBlank; });
    return Footer{.caption = kind == Kind::kProfiles ? DrawProfiles(stage, features) : ""};
  });
  if (kind == Kind::kProfiles) {
    panel.wanted_pitch = features.size() > kMostBars ? 44 : 28;
    panel.keys.push_back(ProfileKey(subject, features));
  }
  return panel;
}

}  // namespace

absl::Status NeedsRows(const std::string& what) {
  return Invalid("drawing %s needs rows, and the map's training rows are not at hand; give SOURCE",
                 what);
}

absl::StatusOr<std::vector<Panel>> CellPanels(const Subject& subject, const Show& show,
                                              const PlotOptions& options) {
  SOM_RETURN_IF_ERROR(CheckOverlays(subject, show));
  const Map& map = subject.map;
  SOM_ASSIGN_OR_RETURN(const std::vector<int64_t> features, FeaturesOf(map, show));
  std::vector<Panel> panels;
  if (show.kind == Kind::kComponents) {
    for (const int64_t feature : features) {
      panels.push_back(
          MakePanel(subject, show, ValueName(map, feature), [&map, feature](Stage& stage) {
            return FillValues(stage, FeatureScale(map, feature),
                              [&](int32_t unit) { return map.codebook(unit, feature); });
          }));
      panels.back().minor = features.size() > kMostMajorPlanes;
    }
  } else if (show.kind < Kind::kComponents) {
    SOM_ASSIGN_OR_RETURN(panels.emplace_back(), DistancePanel(subject, show, options.mode));
  } else {
    panels.push_back(show.kind == Kind::kClusters ? ClusterPanel(subject, show)
                                                  : PlainPanel(subject, show, features));
  }
  if (show.Has(Overlay::kLabels) || show.Has(Overlay::kFrequencies)) {
    panels[0].wanted_pitch =
        std::max(panels[0].wanted_pitch, PitchForLabels(subject, show.Has(Overlay::kFrequencies)));
  }
  return panels;
}

}  // namespace som::plot
