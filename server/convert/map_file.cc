#include "server/convert/map_file.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "core/base/limits.h"
#include "core/train/tune.h"
#include "server/convert/options.h"
#include "server/convert/summaries.h"
#include "server/store/names.h"

namespace som::server {
namespace {

constexpr size_t kLongestSummary = 1 << 20;

bool IsCount(double value, double limit) {
  return 0 <= value && value <= limit && value == std::floor(value);
}

absl::StatusOr<v1::History> ReadHistory(std::span<const double> figures) {
  constexpr int64_t kMostEpochs = 4 * kMaxEpochs;  // Phases that count steps are not held to it.
  v1::History history;
  for (; !figures.empty(); figures = figures.subspan(MapRecord::kEpochFigures)) {
    if (history.epochs_size() == kMostEpochs || !IsCount(figures[0], kMaxEpochs) ||
        !IsCount(figures[1], 0x1p53) ||
        std::ranges::any_of(figures.first(MapRecord::kEpochFigures),
                            [](double figure) { return std::isinf(figure); })) {
      return Invalid("the file is damaged: epoch %d cannot be", history.epochs_size() + 1);
    }
    EpochRecord epoch{.phase = static_cast<int32_t>(figures[0]),
                      .radius = figures[2],
                      .quantization_error = figures[4],
                      .steps = static_cast<int64_t>(figures[1])};
    if (!std::isnan(figures[3])) epoch.rate = figures[3];
    if (!std::isnan(figures[5])) epoch.change = figures[5];
    *history.add_epochs() = ToApi(epoch);
  }
  return history;
}

// Whether the summary is of this map, as far as clients rely on that.
bool Describes(const v1::Map& summary, const Map& map) {
  const v1::Tuning& tuning = summary.tuning();
  return summary.columns().feature_count() == map.features.dimension() &&
         summary.columns().count() >= map.features.dimension() &&
         summary.clusters().count() == CountClusters(map) && 0 <= summary.empty_rows() &&
         summary.empty_rows() <= summary.rows() &&
         (!summary.has_tuning() ||
          (0 <= tuning.chosen() && tuning.chosen() < tuning.trials_size() &&
           tuning.trials_size() <= kMaxTrials));
}

absl::StatusOr<v1::Map> ReadSummary(const std::string& bytes, const Map& map) {
  // The core library saves a map without one.
  if (bytes.empty()) return SummarizeBare(map);
  v1::Map summary;
  if (bytes.size() > kLongestSummary || !summary.ParseFromString(bytes) ||
      !Describes(summary, map) || !CheckName("map", summary.name()).ok()) {
    return Invalid("the file is damaged: its summary is not of its map");
  }
  SOM_ASSIGN_OR_RETURN(const TrainOptions options, FromApi(summary.options()));
  if (options.size != map.grid.spec().size || options.lattice != map.grid.spec().lattice ||
      options.shape != map.grid.spec().shape || options.metric != map.measure.metric) {
    return Invalid("the file is damaged: its options are not those of its map");
  }
  summary.DiscardUnknownFields();
  summary.set_imported_from(ReferenceTo({summary.name(), summary.revision()}));
  summary.clear_name();
  summary.clear_revision();
  summary.clear_tags();
  summary.clear_job();
  return summary;
}

}  // namespace

absl::Status WriteMapFile(const Map& map, const Past& past, ByteSink sink) {
  v1::Map summary = past.summary;
  summary.clear_tags();
  MapRecord record{.summary = summary.SerializeAsString(),
                   .hits = {past.hits.hits().begin(), past.hits.hits().end()}};
  constexpr double kNone = std::numeric_limits<double>::quiet_NaN();
  for (const v1::Epoch& epoch : past.history.epochs()) {
    record.epochs.insert(record.epochs.end(),
                         {static_cast<double>(epoch.phase()), static_cast<double>(epoch.steps()),
                          epoch.radius(), epoch.has_rate() ? epoch.rate() : kNone,
                          epoch.quantization_error(), epoch.has_change() ? epoch.change() : kNone});
  }
  return SaveMap(map, sink, record);
}

absl::StatusOr<WholeRevision> ReadMapFile(const Bytes& bytes) {
  MapRecord record;
  absl::StatusOr<Map> map = LoadMap(bytes, &record);
  // DATA_LOSS would speak of the server's own data.
  if (absl::IsDataLoss(map.status())) return Invalid("%s; export it again", map.status().message());
  WholeRevision file;
  SOM_ASSIGN_OR_RETURN(file.map, std::move(map));
  SOM_ASSIGN_OR_RETURN(file.past.summary, ReadSummary(record.summary, file.map));
  SOM_ASSIGN_OR_RETURN(file.past.history, ReadHistory(record.epochs));
  file.past.hits.mutable_hits()->Add(record.hits.begin(), record.hits.end());
  return file;
}

}  // namespace som::server
