#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/plot/canvas.h"
#include "core/plot/scale.h"
#include "core/plot/show.h"
#include "core/plot/subject.h"

namespace som::plot {

// What goes under a panel.
struct Footer {
  std::optional<Scale> bar;
  std::string caption;  // Only where there is no bar.
};

struct Panel {
  std::string title;
  // Draws within `body`. It may refer to the subject and the options that the panel was made from.
  std::function<Footer(Canvas& canvas, const Box& body)> draw;
  bool on_cells = false;    // It has the shape of the tiling. The others take any shape.
  double wanted_pitch = 0;  // Points a step at which the details of its cells can be read.
  bool minor = false;       // One of many that may be smaller than the rest of the sheet.
  std::vector<Key> keys;
};

// The kinds that are drawn on the map's cells. Only components are more than one panel.
absl::StatusOr<std::vector<Panel>> CellPanels(const Subject& subject, const Show& show,
                                              const PlotOptions& options);
// Prototypes, with the rows under them for Kind::kMesh.
absl::StatusOr<Panel> MeshPanel(const Subject& subject, const Show& show,
                                const PlotOptions& options);
absl::StatusOr<Panel> GridPanel(const Subject& subject, const PlotOptions& options);
absl::StatusOr<Panel> SurfacePanel(const Subject& subject, const Show& show,
                                   const PlotOptions& options);
absl::StatusOr<Panel> TrainingPanel(const Subject& subject);

// The error for a panel that needs rows, where there are none.
absl::Status NeedsRows(const std::string& what);

}  // namespace som::plot
