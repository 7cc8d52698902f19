#include "server/convert/summaries.h"

#include <chrono>
#include <cmath>

#include "google/protobuf/util/time_util.h"
#include "server/convert/enums.h"
#include "server/convert/options.h"
#include "server/store/names.h"

namespace som::server {
namespace {

constexpr int kListedColumns = 50;
constexpr int kListedMask = 1000;
constexpr int kListedNotes = 20;
constexpr size_t kLongestColumnName = 200;
constexpr size_t kLongestNote = 2000;

// Rows that go on training a map may have its features in another order, or without their names.
void OrderFeatures(const FeatureSpace& space, const Table& table, v1::ColumnSummary& summary) {
  const absl::StatusOr<std::vector<int64_t>> matched = MatchColumns(space, table);
  if (!matched.ok() || space.names.empty()) return;
  size_t feature = 0;
  for (v1::Column& column : *summary.mutable_first()) {
    if (column.role() != v1::ROLE_FEATURE) continue;
    column = ToApi(Column{.name = space.names.at(feature)}, matched->at(feature));
    ++feature;
  }
}

// Takes from the map itself what the options may leave open.
v1::Map Summarize(const Map& map, TrainOptions options, const Table& table) {
  RecordMap(map, options);
  v1::Map summary;
  *summary.mutable_options() = ToApi(options);
  Abridge(*summary.mutable_options());
  *summary.mutable_columns() = server::Summarize(table.columns());
  OrderFeatures(map.features, table, *summary.mutable_columns());
  return summary;
}

}  // namespace

google::protobuf::Timestamp Now() {
  // TimeUtil's own clock has whole seconds.
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return google::protobuf::util::TimeUtil::MillisecondsToTimestamp(now /
                                                                   std::chrono::milliseconds(1));
}

v1::Column ToApi(const Column& column, int64_t index) {
  v1::Column message;
  message.set_number(index + 1);
  message.set_name(Shorten(column.name, kLongestColumnName));
  message.set_role(ApiEnum<v1::Role>(column.role));
  message.set_text(column.text);
  return message;
}

v1::Column FeatureOf(const Map& map, int64_t index) {
  const std::vector<std::string>& names = map.features.names;
  v1::Column column = ToApi(Column{.name = names.empty() ? "" : names[index]}, index);
  if (!map.measure.mask.empty()) column.set_mask(map.measure.mask[index]);
  return column;
}

v1::ColumnSummary Summarize(std::span<const Column> columns) {
  v1::ColumnSummary summary;
  int features = 0;
  int others = 0;
  for (int64_t i = 0; i < std::ssize(columns); ++i) {
    int& seen = columns[i].role == Role::kFeature ? features : others;
    // Later calls take the id and the weight from here.
    const bool is_single = columns[i].role == Role::kId || columns[i].role == Role::kWeight;
    if (++seen <= kListedColumns || is_single) *summary.add_first() = ToApi(columns[i], i);
  }
  summary.set_count(features + others);
  summary.set_feature_count(features);
  return summary;
}

v1::Epoch ToApi(const EpochRecord& record) {
  v1::Epoch message;
  message.set_phase(record.phase);
  message.set_radius(record.radius);
  message.set_quantization_error(record.quantization_error);
  if (record.rate) message.set_rate(*record.rate);
  if (record.change) message.set_change(*record.change);
  message.set_steps(record.steps);
  return message;
}

v1::Quality ToApi(const Quality& quality) {
  v1::Quality message;
  message.set_rows(quality.rows);
  message.set_empty_rows(quality.empty_rows);
  message.set_quantization_error(quality.quantization_error);
  message.set_median_quantization_error(quality.median_quantization_error);
  if (!std::isnan(quality.topographic_error))
    message.set_topographic_error(quality.topographic_error);
  return message;
}

void Abridge(v1::TrainOptions& options) {
  if (options.mask_size() > kListedMask) options.mutable_mask()->Truncate(kListedMask);
  const auto keep_first = [](auto& list) {
    if (list.size() > kListedColumns) list.erase(list.begin() + kListedColumns, list.end());
  };
  keep_first(*options.mutable_normalize_rules());
  for (v1::NormalizeRule& rule : *options.mutable_normalize_rules()) {
    keep_first(*rule.mutable_columns());
  }
}

v1::Map SummarizeImport(const Map& map, const Table& codebook) {
  v1::Map summary = Summarize(map, {.normalize = NormalizeMethod::kNone}, codebook);
  summary.mutable_options()->clear_seed();
  summary.mutable_options()->clear_device();
  return summary;
}

absl::StatusOr<v1::Map> SummarizeBare(const Map& map) {
  SOM_ASSIGN_OR_RETURN(const Table codebook,
                       Table::FromMatrix(map.codebook.view(), nullptr, map.features.names));
  v1::Map summary = SummarizeImport(map, codebook);
  summary.mutable_options()->clear_normalize();
  if (!map.clusters.empty()) summary.mutable_clusters()->set_count(CountClusters(map));
  return summary;
}

v1::Map SummarizeTraining(const TrainResult& result, const Table& table, const v1::Job& job) {
  v1::Map summary = Summarize(result.map, result.resolved, table);
  const v1::JobSpec& spec = job.spec();
  summary.set_name(spec.map());
  summary.set_job(job.id());
  summary.set_dataset(job.dataset());
  summary.set_init_from(spec.has_init_map() ? spec.init_map() : spec.init_codebook().file_name());
  summary.set_rows(result.quality.rows);
  summary.set_empty_rows(result.quality.empty_rows);
  summary.set_quantization_error(result.quality.quantization_error);
  summary.set_median_quantization_error(result.quality.median_quantization_error);
  if (result.map.ordered) summary.set_topographic_error(result.quality.topographic_error);
  for (const std::string& note : result.notes) {
    if (summary.notes_size() == kListedNotes) {
      summary.add_notes(absl::StrFormat("and %d more", result.notes.size() - kListedNotes));
      break;
    }
    summary.add_notes(Shorten(note, kLongestNote));
  }
  return summary;
}

}  // namespace som::server
