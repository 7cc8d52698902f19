#include "client/cli/describe_clusters.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "absl/strings/str_join.h"
#include "client/cli/describe.h"
#include "proto/conventions.h"

namespace som::cli {
namespace {

// Three digits, or as many as it takes to tell the two apart.
std::string Contrasted(const v1::FeatureProfile& feature) {
  const double size = std::max(std::abs(feature.mean()), std::abs(feature.mean_elsewhere()));
  const double gap = std::abs(feature.mean() - feature.mean_elsewhere());
  const double needed =
      std::floor(std::log10(size)) + 1 - std::min(0.0, std::floor(std::log10(gap)) - 1);
  const int digits = size >= 1 && gap > 0 ? static_cast<int>(std::clamp(needed, 3.0, 12.0)) : 3;
  return absl::StrFormat("%s %.*g vs %.*g", NameOf(feature), digits, feature.mean(), digits,
                         feature.mean_elsewhere());
}

}  // namespace

std::string NameOf(const v1::FeatureProfile& feature) {
  return feature.name().empty() ? absl::StrFormat("column %d", feature.feature()) : feature.name();
}

void AddClusters(const v1::ClusterSummary& clusters, Lines& lines) {
  std::string text = Grouped(clusters.count());
  if (clusters.method() != v1::CLUSTER_METHOD_UNSPECIFIED)
    text += " by " + v1::WordFor(clusters.method());
  if (const int tried = clusters.silhouettes_size(); tried > 1) {
    absl::StrAppendFormat(&text, ", chosen from 2 to %d", tried + 1);
  }
  if (clusters.has_silhouette())
    absl::StrAppendFormat(&text, "; silhouette %.2f", clusters.silhouette());
  lines.push_back({"clusters", text});
  if (clusters.has_silhouette() && clusters.silhouette() < 0.5) {
    lines.push_back({"note", "these are not clearly apart: they may be slices of one cloud"});
  }
}

std::string DescribeProfiles(const v1::Profiles& profiles) {
  const bool labelled = std::ranges::any_of(profiles.clusters(), &v1::Cluster::has_purity);
  Lines lines = {{"CLUSTER", "ROWS", "SHARE", "UNITS", "CLASS", "SET APART BY (MEAN VS THE REST)"}};
  for (const v1::Cluster& cluster : profiles.clusters()) {
    std::vector<std::string> features;
    for (const v1::FeatureProfile& feature : cluster.distinctive())
      features.push_back(Contrasted(feature));
    lines.push_back({std::to_string(cluster.cluster()),
                     cluster.has_rows() ? Grouped(cluster.rows()) : "-",
                     absl::StrFormat("%.1f%%", 100 * cluster.share()), Grouped(cluster.units()),
                     cluster.has_purity()
                         ? absl::StrFormat("%s (%.0f%%)", cluster.label(), 100 * cluster.purity())
                         : "-",
                     features.empty() ? "-" : absl::StrJoin(features, ", ")});
  }
  for (auto& cells : lines) {
    if (!labelled) cells.erase(cells.end() - 2);
  }
  Lines head = {{"map", RevisionName(profiles.map())}};
  AddClusters(profiles.map().clusters(), head);
  head.push_back(
      {"means", profiles.of_rows()
                    ? "of the rows"
                    : "of the prototypes, which training smooths; a SOURCE gives the rows'"});
  if (profiles.map().options().metric() == v1::METRIC_COSINE) {
    head.push_back({"values", "are directions (rows scaled to length 1), not in original units"});
  }
  return Aligned(head) + "\n" + Aligned(lines);
}

}  // namespace som::cli
