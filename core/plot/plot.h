#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/analysis/projector.h"
#include "core/analysis/umatrix.h"
#include "core/base/enum_names.h"
#include "core/base/status.h"
#include "core/data/table.h"
#include "core/io/bytes.h"

// Pictures of a map, which docs/pictures.md describes. Link somd::plot for them.
namespace som::plot {

inline constexpr int64_t kMaxPanels = 1'000;
inline constexpr int64_t kMaxShown = 64;  // Entries of `show`, times snapshots.
inline constexpr int64_t kMaxDrawnUnits = 1'000'000;
inline constexpr int64_t kMaxSheetCells = 100'000'000;  // Units times panels.
inline constexpr int64_t kMaxSide = 16'000;
inline constexpr int64_t kMaxPixels = 64'000'000;

enum class PictureFormat { kPng, kSvg, kPdf };
constexpr EnumNames<3> NamesOf(PictureFormat) { return {"png", "svg", "pdf"}; }

enum class Palette { kViridis, kGrey, kDiverging };
constexpr EnumNames<3> NamesOf(Palette) { return {"viridis", "grey", "diverging"}; }

// In degrees. At azimuth 0 the first axis runs to the right; elevation 90 is from above.
struct View {
  double azimuth = -37.5;
  double elevation = 28;
};

struct PlotOptions {
  // Each is KIND[+OVERLAY...][:COLUMN,...]. Empty: an overview.
  std::vector<std::string> show;
  PictureFormat format = PictureFormat::kPng;
  Palette palette = Palette::kViridis;
  std::optional<std::string> title;  // Unset: the map's name and size.
  std::optional<int32_t> width;      // Pixels of a PNG, or else points.
  std::optional<int32_t> across;     // Panels in a row.
  std::string marker_size;           // The feature that sizes the markers of a mesh.
  View view;
  UMatrixMode mode = UMatrixMode::kMedian;
  std::vector<int64_t> snapshots;  // Every panel is drawn for each of these steps.
};

struct ReportOptions {
  Palette palette = Palette::kViridis;
  std::optional<std::string> title;  // Unset: the map's name.
  std::optional<int64_t> max_rows;   // Unset: 20,000, or fewer of wide rows.
};

struct EpochError {
  int32_t phase = 0;
  double error = 0;  // Of the codebook that the epoch began with.
};

// What is known beside the map. Any of it may be empty.
struct Context {
  std::string name;
  std::vector<int64_t> training_hits;  // One a unit.
  std::vector<EpochError> history;
  std::optional<Table> rows;
  std::optional<int64_t> class_column;  // Of `rows`.
  // True: `rows` only supply points. Hits and labels are those on record.
  bool rows_are_training = false;
};

// The format that a file's name ends in, or PNG for an empty name.
absl::StatusOr<PictureFormat> FormatOfFile(const std::string& name);

// Whether the picture would show single rows, so that it is worth fetching the training rows.
bool UsesRows(const Map& map, const PlotOptions& options);

// Both are safe to call from many threads, and write nothing if the options are refused.
absl::Status Plot(const Projector& projector, const Context& context, const PlotOptions& options,
                  ByteSink sink);
absl::Status Report(const Projector& projector, const Context& context,
                    const ReportOptions& options, ByteSink sink);

}  // namespace som::plot
