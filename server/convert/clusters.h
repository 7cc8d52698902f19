#pragma once

#include <cstdint>

#include "core/analysis/summary.h"
#include "core/cluster/cluster.h"
#include "core/cluster/profile.h"
#include "som/v1/cluster_service.pb.h"

// Clusters and summaries, between the API and the core, which numbers clusters from 0.
namespace som::server {

absl::StatusOr<ClusterOptions> FromApi(const v1::ClusterUnitsRequest& request);
absl::StatusOr<SummaryOptions> FromApi(const v1::SummarizeRowsRequest& request);

v1::ClusterSummary ToApi(const Clustering& clustering, ClusterMethod method);

using Profiles = std::span<const ClusterProfile>;

// `counts_rows` is false if the profiles' weights are of units.
v1::Cluster ClusterAt(const Map& map, Profiles profiles, int32_t cluster, bool counts_rows);
v1::FeatureProfile FeatureAt(const Map& map, Profiles profiles, int32_t cluster, int64_t feature);

}  // namespace som::server
