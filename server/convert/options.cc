#include "server/convert/options.h"

#include "server/convert/enums.h"

namespace som::server {
namespace {

absl::StatusOr<Phase> ReadPhase(const v1::Phase& message) {
  Phase phase{.epochs = message.epochs(),
              .radius_start = message.radius_start(),
              .radius_end = message.radius_end(),
              .steps = message.steps()};
  if (message.has_rate()) phase.rate = message.rate();
  if (message.has_decay_constant()) phase.decay_constant = message.decay_constant();
  SOM_RETURN_IF_ERROR(ReadEnum(message.decay(), phase.decay));
  return phase;
}

absl::Status ReadSchedule(const v1::TrainOptions& message, Schedule& schedule) {
  if (message.has_epochs()) {
    schedule = EpochCounts{message.epochs().rough(), message.epochs().fine()};
  } else if (message.has_phases()) {
    auto& phases = schedule.emplace<std::vector<Phase>>();
    for (const v1::Phase& phase : message.phases().phases()) {
      SOM_ASSIGN_OR_RETURN(phases.emplace_back(), ReadPhase(phase));
    }
  } else {
    std::optional<TrainingLength> length;
    SOM_RETURN_IF_ERROR(ReadEnum(message.length(), length));
    if (length) schedule = *length;
  }
  return absl::OkStatus();
}

// Only a resolved schedule is written, and that is a list of phases.
void WriteSchedule(const Schedule& schedule, v1::TrainOptions& message) {
  const auto* phases = std::get_if<std::vector<Phase>>(&schedule);
  if (phases == nullptr) return;
  for (const Phase& phase : *phases) {
    v1::Phase& added = *message.mutable_phases()->add_phases();
    added.set_epochs(phase.epochs);
    added.set_radius_start(phase.radius_start);
    added.set_radius_end(phase.radius_end);
    if (phase.rate) added.set_rate(*phase.rate);
    added.set_decay(ApiEnum<v1::RateDecay>(phase.decay));
    if (phase.decay_constant) added.set_decay_constant(*phase.decay_constant);
    if (phase.steps > 0) added.set_steps(phase.steps);
  }
}

absl::Status ReadMethod(const v1::TrainOptions& message, TrainOptions& options) {
  SOM_RETURN_IF_ERROR(ReadEnum(message.algorithm(), options.algorithm));
  SOM_RETURN_IF_ERROR(ReadEnum(message.preset(), options.preset));
  SOM_RETURN_IF_ERROR(ReadEnum(message.metric(), options.metric));
  SOM_RETURN_IF_ERROR(ReadEnum(message.grid_distance(), options.grid_distance));
  SOM_RETURN_IF_ERROR(ReadEnum(message.order(), options.order));
  SOM_RETURN_IF_ERROR(ReadEnum(message.rate_decay(), options.rate_decay));
  if (message.has_ring_level()) options.ring_level = message.ring_level();
  if (message.has_tolerance()) options.tolerance = message.tolerance();
  options.snapshots.assign(message.snapshots().begin(), message.snapshots().end());
  return absl::OkStatus();
}

void WriteMethod(const TrainOptions& options, v1::TrainOptions& message) {
  message.set_algorithm(ApiEnum<v1::Algorithm>(options.algorithm));
  message.set_preset(ApiEnum<v1::Preset>(options.preset));
  message.set_metric(ApiEnum<v1::Metric>(options.metric));
  message.set_grid_distance(ApiEnum<v1::GridDistance>(options.grid_distance));
  message.set_order(ApiEnum<v1::Order>(options.order));
  message.set_rate_decay(ApiEnum<v1::RateDecay>(options.rate_decay));
  if (options.ring_level) message.set_ring_level(*options.ring_level);
  if (options.tolerance) message.set_tolerance(*options.tolerance);
  message.mutable_snapshots()->Add(options.snapshots.begin(), options.snapshots.end());
}

absl::StatusOr<NormalizeRule> ReadRule(const v1::NormalizeRule& message) {
  NormalizeRule rule{.columns = {message.columns().begin(), message.columns().end()}};
  for (const v1::NormalizeStep& step : message.chain()) {
    NormalizeChoice& choice = rule.chain.emplace_back();
    if (step.method() == v1::NORMALIZE_UNSPECIFIED) return Invalid("--normalize needs a method");
    SOM_RETURN_IF_ERROR(ReadEnum(step.method(), choice.method));
    if (!step.has_cofactor()) continue;
    if (choice.method != NormalizeMethod::kArcsinh) {
      return Invalid("--normalize: only arcsinh has a cofactor, not %s", NameOf(choice.method));
    }
    choice.cofactor = step.cofactor();
  }
  return rule;
}

void WriteRule(const NormalizeRule& rule, v1::NormalizeRule& message) {
  message.mutable_columns()->Add(rule.columns.begin(), rule.columns.end());
  for (const auto& [method, cofactor] : rule.chain) {
    v1::NormalizeStep& step = *message.add_chain();
    step.set_method(ApiEnum<v1::Normalize>(method));
    if (method == NormalizeMethod::kArcsinh) step.set_cofactor(cofactor);
  }
}

absl::StatusOr<char> OneCharacter(const char* option, const std::string& text) {
  if (text.size() == 1) return text[0];
  return Invalid("%s must be one ASCII character, not \"%s\"", option, text);
}

}  // namespace

absl::StatusOr<TrainOptions> FromApi(const v1::TrainOptions& message) {
  TrainOptions options;
  if (message.has_size()) {
    GridSize& size = options.size.emplace(GridSize{message.size().rows(), message.size().cols()});
    if (message.size().has_layers()) size.layers = message.size().layers();
  }
  SOM_RETURN_IF_ERROR(ReadEnum(message.scale(), options.scale));
  if (message.has_units()) options.units = message.units();
  if (message.has_units_per_class()) options.units_per_class = message.units_per_class();
  SOM_RETURN_IF_ERROR(ReadEnum(message.lattice(), options.lattice));
  SOM_RETURN_IF_ERROR(ReadEnum(message.shape(), options.shape));
  SOM_RETURN_IF_ERROR(ReadEnum(message.neighborhood(), options.neighborhood));
  SOM_RETURN_IF_ERROR(ReadEnum(message.normalize(), options.normalize));
  for (const v1::NormalizeRule& rule : message.normalize_rules()) {
    SOM_ASSIGN_OR_RETURN(options.normalize_rules.emplace_back(), ReadRule(rule));
  }
  SOM_RETURN_IF_ERROR(ReadEnum(message.init(), options.init));
  SOM_RETURN_IF_ERROR(ReadEnum(message.device(), options.device));
  SOM_RETURN_IF_ERROR(ReadMethod(message, options));
  SOM_RETURN_IF_ERROR(ReadSchedule(message, options.schedule));
  options.mask.assign(message.mask().begin(), message.mask().end());
  if (message.has_seed()) options.seed = message.seed();
  return options;
}

v1::TrainOptions ToApi(const TrainOptions& options) {
  v1::TrainOptions message;
  if (options.size) {
    message.mutable_size()->set_rows(options.size->rows);
    message.mutable_size()->set_cols(options.size->cols);
    if (options.size->layers != 1) message.mutable_size()->set_layers(options.size->layers);
  }
  message.set_lattice(ApiEnum<v1::Lattice>(options.lattice));
  message.set_shape(ApiEnum<v1::Shape>(options.shape));
  message.set_neighborhood(ApiEnum<v1::Neighborhood>(options.neighborhood));
  message.set_normalize(ApiEnum<v1::Normalize>(options.normalize));
  for (const NormalizeRule& rule : options.normalize_rules) {
    WriteRule(rule, *message.add_normalize_rules());
  }
  message.set_init(ApiEnum<v1::Init>(options.init));
  message.set_device(ApiEnum<v1::Device>(options.device));
  WriteMethod(options, message);
  WriteSchedule(options.schedule, message);
  message.mutable_mask()->Add(options.mask.begin(), options.mask.end());
  message.set_seed(options.seed);
  return message;
}

absl::StatusOr<ReadOptions> FromApi(const v1::ReadOptions& message) {
  ReadOptions options;
  SOM_RETURN_IF_ERROR(ReadEnum(message.format(), options.format));
  if (message.has_header()) options.header = message.header();
  if (message.has_delimiter()) {
    SOM_ASSIGN_OR_RETURN(options.delimiter, OneCharacter("--delimiter", message.delimiter()));
  }
  if (message.has_decimal_mark()) {
    SOM_ASSIGN_OR_RETURN(options.decimal_mark, OneCharacter("--decimal", message.decimal_mark()));
  }
  if (message.has_encoding()) options.encoding = message.encoding();
  options.missing.assign(message.missing().begin(), message.missing().end());
  options.compensate = message.compensate();
  return options;
}

RoleChoices FromApi(const v1::RoleChoices& message) {
  return {.labels = {message.labels().begin(), message.labels().end()},
          .id = message.id(),
          .weight = message.weight(),
          .ignore = {message.ignore().begin(), message.ignore().end()},
          .features = {message.features().begin(), message.features().end()},
          .only = {message.only().begin(), message.only().end()},
          .one_hot = {message.one_hot().begin(), message.one_hot().end()}};
}

absl::StatusOr<Format> FromApi(const v1::FileKind& message) {
  if (message.format() == v1::FORMAT_UNSPECIFIED && !message.name().empty()) {
    return FormatOfName(message.name());
  }
  Format format = Format::kCsv;
  SOM_RETURN_IF_ERROR(ReadEnum(message.format(), format));
  return format;
}

}  // namespace som::server
