#include "core/train/choices.h"

#include <algorithm>
#include <cmath>

#include "core/base/limits.h"
#include "core/train/lvq.h"

namespace som {
namespace {

template <typename T>
void Default(std::optional<T>& option, T value) {
  if (!option) option = value;
}

absl::Status CheckSize(const TrainOptions& options, const Table& table) {
  const int wishes =
      options.scale.has_value() + options.units.has_value() + options.units_per_class.has_value();
  if (wishes + options.size.has_value() > 1) {
    return Invalid("--size, --units and --units-per-class each set the size; give one of them");
  }
  for (const auto& [count, name] :
       {std::pair(options.units, "--units"), {options.units_per_class, "--units-per-class"}}) {
    if (count && !(1 <= *count && *count <= kMaxUnits)) {
      return Invalid("%s must be from 1 to %d, not %d", name, kMaxUnits, *count);
    }
  }
  if (options.units_per_class && table.ColumnsWith(Role::kLabel).empty()) {
    return Invalid("--units-per-class needs classes; name their column with --label");
  }
  return absl::OkStatus();
}

absl::Status CheckAlgorithm(const TrainOptions& options, const Start& start, const Table& table) {
  const Algorithm algorithm = *options.algorithm;
  const std::string name = NameOf(algorithm);
  if (algorithm == Algorithm::kBatch) {
    if (options.preset == Preset::kSompak) {
      return Invalid("SOM_PAK has no batch training; leave out --algorithm or --preset sompak");
    }
    if (options.order || options.rate_decay) {
      return Invalid(
          "batch training takes all rows at once, so it has no %s; use --algorithm sequential",
          options.order ? "--order" : "--rate-decay");
    }
  } else if (options.device == Device::kCuda) {
    return Invalid("--device cuda does batch training only; run --algorithm %s with --device cpu",
                   name);
  }
  if (UsesGrid(algorithm)) return absl::OkStatus();

  const bool fresh = std::holds_alternative<std::monostate>(start);
  for (const auto& [given, option] :
       {std::pair(options.neighborhood.has_value(), "--neighborhood"),
        {options.ring_level.has_value(), "--ring-level"},
        {options.grid_distance.has_value(), "--grid-distance"},
        {options.preset.has_value(), "--preset"},
        {fresh && options.shape.value_or(Shape::kSheet) != Shape::kSheet, "--shape"}}) {
    if (!given) continue;
    return Invalid("--algorithm %s pays no heed to neighbours on the grid; leave out %s", name,
                   option);
  }
  return algorithm == Algorithm::kLvq ? CheckLvq(start, table) : absl::OkStatus();
}

}  // namespace

TrainOptions WithDefaults(TrainOptions options, const Start& start) {
  const bool sompak = options.preset == Preset::kSompak;
  const bool classic = sompak || options.preset == Preset::kOrderingConvergence;
  Default(options.algorithm, classic ? Algorithm::kSequential : Algorithm::kBatch);
  if (UsesGrid(*options.algorithm)) Default(options.preset, Preset::kToolbox);
  if (options.algorithm != Algorithm::kBatch) {
    Default(options.order, sompak ? Order::kFile : Order::kShuffled);
  }
  if (std::holds_alternative<std::monostate>(start)) {
    if (classic && UsesGrid(*options.algorithm)) {
      Default(options.neighborhood, NeighborhoodKind::kBubble);
      Default(options.init, sompak ? Init::kRandom : Init::kMean);
    }
    Default(options.init, UsesGrid(*options.algorithm) ? Init::kLinear : Init::kSample);
  }
  if (!std::holds_alternative<Map>(start)) {
    // Centring the columns would change the angles between rows.
    Default(options.normalize,
            options.metric == Metric::kCosine ? NormalizeMethod::kNone : NormalizeMethod::kVar);
  }
  std::ranges::sort(options.snapshots);
  options.snapshots.erase(std::unique(options.snapshots.begin(), options.snapshots.end()),
                          options.snapshots.end());
  return options;
}

absl::Status CheckChoices(const TrainOptions& options, const Start& start, const Table& table) {
  if (options.init && !std::holds_alternative<std::monostate>(start)) {
    return Invalid("--init and --init-from both say how to start; give one of them");
  }
  if (options.tolerance && !(*options.tolerance >= 0 && std::isfinite(*options.tolerance))) {
    return Invalid("--tolerance must be a number from 0 up, not %g", *options.tolerance);
  }
  if (std::ssize(options.snapshots) > kMaxSnapshots) {
    return Invalid("%d --snapshots are past the limit of %d", options.snapshots.size(),
                   kMaxSnapshots);
  }
  if (!options.snapshots.empty() && options.snapshots.front() < 0) {
    return Invalid("--snapshots counts steps from 0, so %d is not one", options.snapshots.front());
  }
  SOM_RETURN_IF_ERROR(CheckSize(options, table));
  return CheckAlgorithm(options, start, table);
}

}  // namespace som
