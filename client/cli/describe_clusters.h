#pragma once

#include <string>

#include "client/cli/text.h"
#include "som/v1/cluster_service.pb.h"

namespace som::cli {

// The lines that a map's description has for its clusters.
void AddClusters(const v1::ClusterSummary& clusters, Lines& lines);

std::string DescribeProfiles(const v1::Profiles& profiles);

// `column 3` if it has no name.
std::string NameOf(const v1::FeatureProfile& feature);

}  // namespace som::cli
