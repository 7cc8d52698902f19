#include "server/convert/clusters.h"

#include <algorithm>
#include <cmath>

#include "server/convert/enums.h"
#include "server/convert/labels.h"
#include "server/convert/summaries.h"

namespace som::server {

absl::StatusOr<ClusterOptions> FromApi(const v1::ClusterUnitsRequest& request) {
  ClusterOptions options;
  SOM_RETURN_IF_ERROR(ReadEnum(request.method(), options.method));
  if (request.has_k()) options.k = request.k();
  return options;
}

absl::StatusOr<SummaryOptions> FromApi(const v1::SummarizeRowsRequest& request) {
  SummaryOptions options{.columns = {request.columns().begin(), request.columns().end()},
                         .per = request.per(),
                         .rows_only = request.rows_only()};
  SOM_RETURN_IF_ERROR(ReadEnum(request.by(), options.by));
  for (int i = 0; i < request.statistics_size(); ++i) {
    std::optional<Statistic> statistic;
    SOM_RETURN_IF_ERROR(ReadEnum(request.statistics(i), statistic));
    if (!statistic) return Invalid("a statistic is count, mean, median or shares");
    options.statistics.push_back(*statistic);
  }
  return options;
}

v1::ClusterSummary ToApi(const Clustering& clustering, ClusterMethod method) {
  v1::ClusterSummary message;
  message.set_count(std::ranges::max(clustering.clusters) + 1);
  message.set_method(ApiEnum<v1::ClusterMethod>(method));
  if (clustering.silhouette) message.set_silhouette(*clustering.silhouette);
  message.mutable_silhouettes()->Add(clustering.silhouettes.begin(), clustering.silhouettes.end());
  return message;
}

v1::Cluster ClusterAt(const Map& map, Profiles profiles, int32_t cluster, bool counts_rows) {
  const ClusterProfile& profile = profiles[cluster];
  int64_t total = 0;
  for (const ClusterProfile& each : profiles) total += each.weight;
  v1::Cluster message;
  message.set_cluster(cluster + 1);
  message.set_units(profile.units);
  if (counts_rows) message.set_rows(profile.weight);
  if (total > 0) message.set_share(static_cast<double>(profile.weight) / total);
  if (profile.leading_class != kNoClass) {
    message.set_label(ShortLabels({&map.labels.classes.names[profile.leading_class], 1})[0]);
    message.set_purity(profile.purity);
  }
  for (const int64_t feature : profile.distinctive) {
    *message.add_distinctive() = FeatureAt(map, profiles, cluster, feature);
  }
  return message;
}

v1::FeatureProfile FeatureAt(const Map& map, Profiles profiles, int32_t cluster, int64_t feature) {
  const FeatureProfile& profile = profiles[cluster].features[feature];
  v1::FeatureProfile message;
  message.set_cluster(cluster + 1);
  message.set_feature(feature + 1);
  message.set_name(FeatureOf(map, feature).name());
  if (!std::isnan(profile.mean)) message.set_mean(profile.mean);
  if (!std::isnan(profile.mean_elsewhere)) message.set_mean_elsewhere(profile.mean_elsewhere);
  message.set_contrast(profile.contrast);
  return message;
}

}  // namespace som::server
