#include "core/train/schedule.h"

#include <algorithm>
#include <cmath>

#include "core/base/limits.h"
#include "core/base/parallel.h"

namespace som {
namespace {

// The Toolbox's epochs go with units / rows. On many rows that gives one of each, which leaves the
// map far from settled; on a few rows and a big map, hundreds of thousands.
constexpr EpochCounts kFewestEpochs{.rough = 5, .fine = 15};
constexpr EpochCounts kMostEpochs{.rough = 100, .fine = 400};

double LongestSide(const Grid& grid) { return std::max({grid.rows(), grid.cols(), grid.layers()}); }

int64_t Stretch(int64_t epochs, TrainingLength length) {
  if (length == TrainingLength::kShort) return CeilDiv(epochs, 4);
  return length == TrainingLength::kLong ? 4 * epochs : epochs;
}

}  // namespace

std::array<Phase, 2> ToolboxPhases(const Grid& grid, int64_t rows, bool ordered) {
  const double start = std::ceil(LongestSide(grid) / (ordered ? 8 : 4));
  const double middle = std::max(1.0, start / 4);
  const double units_per_row = static_cast<double>(grid.units()) / rows;
  return {Phase{static_cast<int64_t>(std::ceil(10 * units_per_row)), start, middle},
          Phase{static_cast<int64_t>(std::ceil(40 * units_per_row)), middle, 1}};
}

absl::Status Validate(const Schedule& schedule) {
  double total = 0;
  if (const auto* counts = std::get_if<EpochCounts>(&schedule)) {
    if (counts->rough < 0 || counts->fine < 0) {
      return Invalid("--training %d,%d: a number of epochs cannot be negative", counts->rough,
                     counts->fine);
    }
    total = static_cast<double>(counts->rough) + static_cast<double>(counts->fine);
  } else if (const auto* phases = std::get_if<std::vector<Phase>>(&schedule)) {
    for (const Phase& phase : *phases) {
      if (phase.epochs < 1)
        return Invalid("a --phase needs at least 1 epoch, not %d", phase.epochs);
      for (const double radius : {phase.radius_start, phase.radius_end}) {
        if (!(0 <= radius && radius <= kMaxUnits)) {
          return Invalid("a --phase radius must be from 0 to %d, not %g", kMaxUnits, radius);
        }
      }
      total += phase.epochs;
    }
  }
  if (total > kMaxEpochs) return Invalid("%.0f epochs are past the limit of %d", total, kMaxEpochs);
  return absl::OkStatus();
}

std::vector<Phase> ResolvePhases(const Schedule& schedule, const Grid& grid, int64_t rows,
                                 bool ordered) {
  if (const auto* phases = std::get_if<std::vector<Phase>>(&schedule)) return *phases;

  auto [rough, fine] = ToolboxPhases(grid, rows, ordered);
  // Radius 1 would flatten a map as small as 3x3.
  fine.radius_end = std::min(1.0, LongestSide(grid) / 6);
  if (const auto* counts = std::get_if<EpochCounts>(&schedule)) {
    rough.epochs = counts->rough;
    fine.epochs = counts->fine;
  } else {
    const TrainingLength length = std::get<TrainingLength>(schedule);
    rough.epochs =
        Stretch(std::clamp(rough.epochs, kFewestEpochs.rough, kMostEpochs.rough), length);
    fine.epochs = Stretch(std::clamp(fine.epochs, kFewestEpochs.fine, kMostEpochs.fine), length);
  }
  std::vector<Phase> phases = {rough, fine};
  std::erase_if(phases, [](const Phase& phase) { return phase.epochs == 0; });
  return phases;
}

double RadiusAt(const Phase& phase, int64_t epoch) {
  if (epoch == 0) return phase.radius_start;
  const int64_t last = phase.epochs - 1;
  return phase.radius_end + (phase.radius_start - phase.radius_end) * (last - epoch) / last;
}

}  // namespace som
