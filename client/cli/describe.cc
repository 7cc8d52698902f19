#include "client/cli/describe.h"

#include <algorithm>
#include <map>
#include <vector>

#include "absl/strings/str_join.h"
#include "client/cli/describe_clusters.h"
#include "client/cli/describe_tuning.h"
#include "client/cli/normalize_option.h"
#include "client/cli/text.h"
#include "proto/conventions.h"

namespace som::cli {
namespace {

using v1::WordFor;

constexpr int64_t kListed = 8;

// "a, b, c and 7 more", of `count` in all.
std::string FirstFew(std::vector<std::string> items, int64_t count) {
  if (std::ssize(items) > kListed) items.resize(kListed);
  const int64_t rest = count - std::ssize(items);
  return absl::StrJoin(items, ", ") + (rest > 0 ? " and " + Grouped(rest) + " more" : "");
}

void AddRoles(const v1::ColumnSummary& columns, Lines& lines) {
  std::map<v1::Role, std::vector<std::string>> names;
  for (const v1::Column& column : columns.first()) {
    const std::string name =
        column.name().empty() ? absl::StrFormat("column %d", column.number()) : column.name();
    names[column.role()].push_back(column.text() ? name + " (text)" : name);
  }
  int64_t told = 0;
  for (const auto& [role, listed] : names) {
    const bool features = role == v1::ROLE_FEATURE;
    const int64_t count = features ? columns.feature_count() : std::ssize(listed);
    lines.push_back({features ? "features" : WordFor(role), FirstFew(listed, count)});
    told += count;
  }
  if (told < columns.count()) {
    lines.push_back({"", "and " + Count(columns.count() - told, "more non-feature column")});
  }
}

// After neural gas, the units' places mean nothing.
bool HasGrid(const v1::Map& map) {
  return map.has_topographic_error() || !map.has_quantization_error();
}

std::string SizeOf(const v1::Map& map) {
  const v1::GridSize& size = map.options().size();
  if (!HasGrid(map)) {
    return Count(int64_t{size.rows()} * size.cols() * std::max(size.layers(), 1), "unit");
  }
  return SizeText(size);
}

std::string DescribePhase(const v1::Phase& phase) {
  std::string text =
      phase.has_steps() ? Count(phase.steps(), "step") : Count(phase.epochs(), "epoch");
  absl::StrAppendFormat(&text, " at radius %.3g to %.3g", phase.radius_start(), phase.radius_end());
  if (!phase.has_rate()) return text;
  return absl::StrFormat("%s (rate %.3g, %s)", text, phase.rate(), WordFor(phase.decay()));
}

void AddTraining(const v1::Map& map, Lines& lines) {
  const v1::TrainOptions& options = map.options();
  if (const std::string scaling = DescribeNormalization(options); !scaling.empty()) {
    lines.push_back({"normalisation", scaling});
  }
  std::vector<std::string> facts = {WordFor(options.algorithm())};
  if (options.preset() > v1::PRESET_TOOLBOX) facts.push_back(WordFor(options.preset()) + " preset");
  if (options.order() != v1::ORDER_UNSPECIFIED)
    facts.push_back(WordFor(options.order()) + " order");
  facts.push_back(map.init_from().empty() ? WordFor(options.init()) + " start"
                                          : "from " + map.init_from());
  if (options.neighborhood() != v1::NEIGHBORHOOD_UNSPECIFIED) {
    facts.push_back(WordFor(options.neighborhood()) + " neighbourhood");
  }
  facts.push_back(absl::StrFormat("seed %d, on %s", options.seed(), WordFor(options.device())));
  lines.push_back({"training", absl::StrJoin(facts, ", ")});

  std::vector<std::string> phases;
  for (const v1::Phase& phase : options.phases().phases()) phases.push_back(DescribePhase(phase));
  if (!phases.empty()) lines.push_back({"schedule", FirstFew(phases, std::ssize(phases))});
  std::vector<std::string> steps;
  for (const int64_t step : options.snapshots()) steps.push_back(std::to_string(step));
  if (!steps.empty()) lines.push_back({"snapshots", FirstFew(steps, std::ssize(steps))});
}

std::string DescribeGrid(const v1::Map& map) {
  if (!HasGrid(map)) return "none, " + SizeOf(map);
  const v1::TrainOptions& options = map.options();
  std::string grid =
      SizeOf(map) + " " + WordFor(options.lattice()) + " " + WordFor(options.shape());
  if (options.grid_distance() <= v1::GRID_DISTANCE_EUCLIDEAN) return grid;
  return grid + ", " + WordFor(options.grid_distance()) + " distance";
}

// A Map has the same figures as a Quality.
template <typename Figures>
std::string RowsOf(const Figures& figures) {
  return Count(figures.rows(), "row") +
         (figures.empty_rows() > 0 ? ", " + Grouped(figures.empty_rows()) + " empty" : "");
}

template <typename Figures>
void AddErrors(const Figures& figures, Lines& lines) {
  lines.push_back(
      {"quantization error", absl::StrFormat("%s (median %s)", Figure(figures.quantization_error()),
                                             Figure(figures.median_quantization_error()))});
  if (!figures.has_topographic_error()) return;
  lines.push_back({"topographic error", Figure(figures.topographic_error())});
}

void AddLabels(const v1::Map& map, Lines& lines) {
  const v1::LabelSummary& labels = map.labels();
  if (std::ranges::count(map.columns().first(), v1::ROLE_LABEL, &v1::Column::role) > 1) {
    const std::string column = labels.column().empty() ? "the first label column" : labels.column();
    lines.push_back({"classes from", column + " (--label picks another column)"});
  } else if (!labels.column().empty()) {
    lines.push_back({"classes from", labels.column()});
  }
  const auto& classes = labels.first_classes();
  lines.push_back({"classes", FirstFew({classes.begin(), classes.end()}, labels.class_count())});
  lines.push_back(
      {"labelled", Count(labels.units(), "unit") +
                       (labels.has_purity() ? ", purity " + Figure(labels.purity()) : "")});
}

std::string DescribeConfusion(const v1::Score& score) {
  constexpr int kWidest = 20;
  if (score.classes().empty()) return "";
  if (score.classes_size() > kWidest) return "\nThe confusion matrix is in the output of --json.\n";
  Lines lines = {{"true \\ predicted"}};
  for (int truth = 0; truth < score.classes_size(); ++truth) {
    lines[0].push_back(score.classes(truth));
    lines.push_back({score.classes(truth)});
    for (const int64_t rows : score.confusion(truth).predicted())
      lines.back().push_back(Grouped(rows));
  }
  return "\n" + Aligned(lines);
}

std::string EpochsOf(const v1::Job& job) {
  const v1::Progress& progress = job.progress();
  if (progress.epochs_total() == 0) return "-";
  return absl::StrFormat("%d/%d", progress.epochs_done(), progress.epochs_total());
}

std::string MapOf(const v1::Job& job) {
  return job.has_result() ? RevisionName(job.result()) : job.spec().map();
}

double SecondsOf(const google::protobuf::Timestamp& time) {
  return static_cast<double>(time.seconds()) + time.nanos() * 1e-9;
}

}  // namespace

std::string RevisionName(const v1::Map& map) {
  return absl::StrFormat("%s@%d", map.name(), map.revision());
}

std::string DescribeDataset(const v1::Dataset& dataset) {
  Lines lines = {
      {"dataset", dataset.name()},
      {"size", Count(dataset.rows(), "row") + ", " + Count(dataset.columns().count(), "column") +
                   ", " + Count(dataset.size_bytes(), "byte")}};
  AddRoles(dataset.columns(), lines);
  lines.push_back({"created", LocalTime(dataset.create_time())});
  for (const std::string& note : dataset.notes()) lines.push_back({"note", note});
  return Aligned(lines);
}

std::string DescribeDatasets(const v1::ListDatasetsResponse& list) {
  Lines lines = {{"NAME", "ROWS", "COLUMNS", "FEATURES", "CREATED"}};
  for (const v1::Dataset& dataset : list.datasets()) {
    lines.push_back({dataset.name(), Grouped(dataset.rows()), Grouped(dataset.columns().count()),
                     Grouped(dataset.columns().feature_count()), LocalTime(dataset.create_time())});
  }
  return Aligned(lines);
}

std::string DescribeJob(const v1::Job& job) {
  Lines lines = {{"job", std::to_string(job.id())},
                 {"state", WordFor(job.state())},
                 {"map", MapOf(job)},
                 {"dataset", job.dataset()},
                 {"epochs", EpochsOf(job)},
                 {"created", LocalTime(job.create_time())}};
  if (job.progress().has_seconds_left()) {
    lines.push_back({"time left", Duration(job.progress().seconds_left())});
  }
  if (job.has_start_time() && job.has_end_time()) {
    lines.push_back({"ran for", Duration(SecondsOf(job.end_time()) - SecondsOf(job.start_time()))});
  }
  if (job.has_result()) {
    lines.push_back({"device", WordFor(job.result().options().device())});
    AddErrors(job.result(), lines);
  }
  if (job.has_error()) lines.push_back({"error", job.error().message()});
  return Aligned(lines);
}

std::string DescribeJobs(const v1::ListJobsResponse& list) {
  Lines lines = {{"JOB", "STATE", "EPOCHS", "MAP", "DATASET", "CREATED"}};
  for (const v1::Job& job : list.jobs()) {
    lines.push_back({std::to_string(job.id()), WordFor(job.state()), EpochsOf(job), MapOf(job),
                     job.dataset(), LocalTime(job.create_time())});
  }
  return Aligned(lines);
}

std::string DescribeMap(const v1::Map& map) {
  const bool trained = map.has_quantization_error();
  Lines lines = {{"map", RevisionName(map) + (trained ? "" : ", imported")}};
  if (!map.imported_from().empty()) lines.push_back({"imported from", map.imported_from()});
  if (!map.tags().empty()) lines.push_back({"tags", absl::StrJoin(map.tags(), ", ")});
  if (trained) lines.push_back({"dataset", map.dataset() + ", " + RowsOf(map)});
  AddRoles(map.columns(), lines);
  if (const auto& mask = map.options().mask(); !mask.empty()) {
    std::vector<std::string> weights;
    for (const double weight : mask) weights.push_back(absl::StrFormat("%g", weight));
    lines.push_back({"mask", FirstFew(weights, map.columns().feature_count())});
  }
  if (map.options().metric() > v1::METRIC_EUCLIDEAN) {
    lines.push_back({"metric", WordFor(map.options().metric())});
  }
  lines.push_back({"grid", DescribeGrid(map)});
  if (trained) {
    AddTraining(map, lines);
    AddErrors(map, lines);
  }
  if (map.has_labels()) AddLabels(map, lines);
  if (map.has_clusters()) AddClusters(map.clusters(), lines);
  for (const std::string& note : map.notes()) lines.push_back({"note", note});
  return Aligned(lines) + (map.has_tuning() ? "\n" + DescribeTuning(map.tuning()) : "");
}

std::string DescribeMaps(const v1::ListMapsResponse& list) {
  Lines lines = {{"MAP", "SIZE", "FEATURES", "QE", "TE", "CREATED", "TAGS"}};
  for (const v1::Map& map : list.maps()) {
    const bool trained = map.has_quantization_error();
    lines.push_back({RevisionName(map), SizeOf(map), Grouped(map.columns().feature_count()),
                     trained ? Figure(map.quantization_error()) : "-",
                     map.has_topographic_error() ? Figure(map.topographic_error()) : "-",
                     LocalTime(map.create_time()), absl::StrJoin(map.tags(), ",")});
  }
  return Aligned(lines);
}

std::string DescribeQuality(const v1::Quality& quality) {
  Lines lines = {{"measured on", RowsOf(quality)}};
  AddErrors(quality, lines);
  const v1::Score& score = quality.score();
  if (quality.has_accuracy()) {
    lines.push_back({"accuracy", absl::StrFormat("%s (%s of %s)", Figure(quality.accuracy()),
                                                 Grouped(score.correct()),
                                                 Count(score.rows(), "labelled row"))});
  }
  if (score.borrowed() > 0) {
    lines.push_back({"on unlabelled units",
                     Count(score.borrowed(), "row") + ", given the nearest labelled unit's class"});
  }
  if (score.rows() > 0 && score.unknown() == score.rows()) {
    lines.push_back(
        {"note", "no row's label is among the map's classes; name their column with --label"});
  }
  for (const std::string& note : quality.notes()) lines.push_back({"note", note});
  return Aligned(lines) + DescribeConfusion(score);
}

std::string DescribeColumns(const v1::Columns& columns) {
  const bool masked = !columns.columns().empty() && columns.columns(0).has_mask();
  Lines lines = {{"COLUMN", "ROLE", "KIND", "NAME", masked ? "MASK" : ""}};
  for (const v1::Column& column : columns.columns()) {
    lines.push_back({std::to_string(column.number()), WordFor(column.role()),
                     column.text() ? "text" : "number", column.name(),
                     masked ? absl::StrFormat("%g", column.mask()) : ""});
  }
  return Aligned(lines);
}

std::string DescribeHistory(const v1::History& history) {
  Lines lines = {{"EPOCH", "PHASE", "STEPS", "RADIUS", "RATE", "QE", "CHANGE"}};
  for (const v1::Epoch& epoch : history.epochs()) {
    lines.push_back(
        {std::to_string(lines.size()), std::to_string(epoch.phase() + 1), Grouped(epoch.steps()),
         Figure(epoch.radius()), epoch.has_rate() ? Figure(epoch.rate()) : "-",
         Figure(epoch.quantization_error()), epoch.has_change() ? Figure(epoch.change()) : "-"});
  }
  return Aligned(lines);
}

}  // namespace som::cli
