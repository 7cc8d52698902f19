#include "server/convert/tuning.h"

#include "server/convert/enums.h"

namespace som::server {
namespace {

GridSize FromApi(const v1::GridSize& size) {
  return {size.rows(), size.cols(), size.has_layers() ? size.layers() : 1};
}

absl::StatusOr<TrialSize> FromApi(const v1::TrialSize& size) {
  if (size.has_grid()) return FromApi(size.grid());
  if (size.has_units()) return int64_t{size.units()};
  if (size.scale() == v1::MAP_SCALE_UNSPECIFIED) {
    return Invalid("a size to try needs a grid, a scale or a number of units");
  }
  MapScale scale{};
  SOM_RETURN_IF_ERROR(ReadEnum(size.scale(), scale));
  return scale;
}

}  // namespace

absl::StatusOr<TuneOptions> FromApi(const v1::TuneOptions& message) {
  TuneOptions options{.radii = {message.radii().begin(), message.radii().end()}};
  for (const v1::TrialSize& size : message.sizes()) {
    SOM_ASSIGN_OR_RETURN(options.sizes.emplace_back(), FromApi(size));
  }
  if (message.has_seeds()) options.seeds = message.seeds();
  if (message.has_holdout()) options.holdout = message.holdout();
  if (message.has_max_topographic_error()) {
    options.max_topographic_error = message.max_topographic_error();
  }
  return options;
}

absl::StatusOr<std::vector<Trial>> FromApi(const ApiTrials& messages) {
  std::vector<Trial> trials;
  for (const v1::Trial& message : messages) {
    trials.push_back({.size = FromApi(message.size()),
                      .radius = message.radius(),
                      .seed = message.seed(),
                      .quantization_error = message.quantization_error(),
                      .topographic_error = message.topographic_error(),
                      .training_quantization_error = message.training_quantization_error()});
    SOM_RETURN_IF_ERROR(ReadEnum(message.init(), trials.back().init));
  }
  return trials;
}

ApiTrials ToApi(const std::vector<Trial>& trials) {
  ApiTrials messages;
  for (const Trial& trial : trials) {
    v1::Trial& message = *messages.Add();
    message.mutable_size()->set_rows(trial.size.rows);
    message.mutable_size()->set_cols(trial.size.cols);
    if (trial.size.layers != 1) message.mutable_size()->set_layers(trial.size.layers);
    message.set_radius(trial.radius);
    message.set_seed(trial.seed);
    message.set_init(ApiEnum<v1::Init>(trial.init));
    message.set_quantization_error(trial.quantization_error);
    message.set_topographic_error(trial.topographic_error);
    message.set_training_quantization_error(trial.training_quantization_error);
    message.set_on_front(IsOnFront(trial, trials));
  }
  return messages;
}

v1::Tuning ToApi(const Tuning& tuning, const TuneOptions& options) {
  v1::Tuning message;
  *message.mutable_trials() = ToApi(tuning.trials);
  message.set_chosen(tuning.chosen);
  message.set_held_out_rows(tuning.held_out_rows);
  message.set_max_topographic_error(options.max_topographic_error);
  return message;
}

}  // namespace som::server
