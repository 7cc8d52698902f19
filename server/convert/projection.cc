#include "server/convert/projection.h"

#include <algorithm>
#include <cmath>

#include "server/convert/enums.h"
#include "server/convert/labels.h"
#include "server/convert/places.h"

namespace som::server {
namespace {

void AddClass(const Placer& placer, const Placement& placed, int32_t unit, v1::Projection& reply) {
  const UnitLabels& labels = placer.map().labels;
  const bool known = unit != kNoUnit;
  const Verdict verdict = known ? placed.verdicts[unit] : Verdict{.share = NAN};
  reply.add_label(known ? ShortLabel(labels.classes.names[verdict.label]) : "");
  reply.add_share(verdict.share);
  reply.add_support(verdict.support);
  reply.add_borrowed_from(verdict.source == unit ? kNoUnit : verdict.source);
  if (!placer.options().shares) return;
  const std::vector<double> shares = known ? ClassShares(labels, verdict.source)
                                           : std::vector<double>(labels.classes.names.size(), NAN);
  reply.mutable_shares()->Add(shares.begin(), shares.end());
}

void AddAnomalies(const Anomalies& found, int64_t begin, int64_t end, v1::Projection& reply) {
  for (int64_t row = begin; row < end; ++row) {
    reply.add_score(found.scores[row]);
    reply.add_anomaly(IsAnomaly(found.scores[row]));
  }
  const auto causes = found.causes.view().Slice(begin, end).values();
  const auto shares = found.shares.view().Slice(begin, end).values();
  reply.mutable_cause()->Add(causes.begin(), causes.end());
  reply.mutable_cause_share()->Add(shares.begin(), shares.end());
}

}  // namespace

absl::StatusOr<Placer> PlacerFor(const Projector& projector, const v1::ProjectRequest& request) {
  PlaceOptions options{.k = request.has_k() ? request.k() : 1,
                       .shares = request.shares(),
                       .trajectory = request.trajectory()};
  SOM_RETURN_IF_ERROR(ReadEnum(request.device(), options.device));
  if (request.has_anomalies()) {
    AnomalyOptions& anomalies = options.anomalies.emplace();
    if (request.anomalies().has_quantile()) anomalies.quantile = request.anomalies().quantile();
    if (request.anomalies().has_causes()) anomalies.causes = request.anomalies().causes();
  }
  return Placer::Create(projector, options);
}

absl::StatusOr<ResultFormat> FromApi(const v1::ResultFile& file) {
  std::optional<ResultFormat> format;
  SOM_RETURN_IF_ERROR(ReadEnum(file.format(), format));
  if (format) return *format;
  return ResultFormatOfName(file.name());
}

v1::Drift ToApi(const Drift& drift) {
  v1::Drift message;
  message.set_median(drift.median);
  message.set_training_median(drift.training_median);
  message.set_shift(drift.shift);
  message.set_anomalous(drift.anomalous);
  message.set_quantile(drift.quantile);
  return message;
}

int64_t RowBytes(const Placer& placer) {
  constexpr int64_t kVerdictBytes = 18;
  constexpr int64_t kNumberBytes = 4;
  constexpr int64_t kRealBytes = 8;
  const Map& map = placer.map();
  const PlaceOptions& options = placer.options();
  const std::vector<std::string>& classes = map.labels.classes.names;
  int64_t bytes = options.k * (kRealBytes + kNumberBytes * (map.grid.layers() > 1 ? 4 : 3));
  if (options.trajectory) bytes += kRealBytes;
  if (options.shares) bytes += kRealBytes * std::ssize(classes);
  if (!classes.empty()) bytes += kVerdictBytes + LabelBytes(classes);
  if (!map.clusters.empty()) bytes += kNumberBytes;
  if (options.anomalies) {
    bytes +=
        (kRealBytes + kNumberBytes) * (1 + options.anomalies->CausesAmong(map.codebook.cols()));
  }
  return bytes;
}

void ListClasses(const Placer& placer, v1::Projection& reply) {
  if (!placer.options().shares) return;
  for (const std::string& name : placer.map().labels.classes.names)
    reply.add_classes(ShortLabel(name));
}

void FillProjection(const Placer& placer, const Placement& placed, int64_t begin, int64_t end,
                    v1::Projection& reply) {
  const Map& map = placer.map();
  const PlaceOptions& options = placer.options();
  reply.set_k(options.k);
  for (const Match& match : placed.matches.view().Slice(begin, end).values()) {
    reply.add_unit(match.unit);
    AddPlace(map.grid, match.unit, reply);
    reply.add_distance(match.distance);
  }
  if (options.trajectory) {
    reply.mutable_step()->Add(placed.steps.begin() + begin, placed.steps.begin() + end);
  }
  for (int64_t row = begin; row < end; ++row) {
    const int32_t unit = placed.matches(row, 0).unit;
    if (!placed.verdicts.empty()) AddClass(placer, placed, unit, reply);
    if (!map.clusters.empty()) reply.add_cluster(unit == kNoUnit ? -1 : map.clusters[unit] + 1);
  }
  if (options.anomalies) AddAnomalies(placed.anomalies, begin, end, reply);
}

}  // namespace som::server
