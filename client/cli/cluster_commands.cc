#include <cmath>
#include <optional>

#include "client/cli/describe_clusters.h"
#include "client/cli/figures.h"
#include "client/cli/output.h"
#include "client/cli/places.h"
#include "client/cli/shared_options.h"

namespace som::cli {
namespace {

using OptionalRows = std::optional<client::Source>;

std::string FeaturesCsv(const v1::Profiles& profiles) {
  std::string csv = "cluster,column,mean,mean_elsewhere,contrast\n";
  for (const v1::FeatureProfile& feature : profiles.features()) {
    AppendCell(csv, feature.cluster(), ',');
    AppendText(csv, NameOf(feature), ',');
    AppendFigure(csv, feature.has_mean() ? feature.mean() : NAN, ',');
    AppendFigure(csv, feature.has_mean_elsewhere() ? feature.mean_elsewhere() : NAN, ',');
    AppendCell(csv, feature.contrast(), '\n');
  }
  return csv;
}

std::string UnitsCsv(const v1::UnitClusters& units) {
  std::string csv = PlaceHeader(units) + "cluster\n";
  for (int unit = 0; unit < units.cluster_size(); ++unit) {
    AppendPlace(units, unit, unit, csv);
    AppendCell(csv, units.cluster(unit), '\n');
  }
  return csv;
}

// MAP, an optional SOURCE, and the other options that the two commands share.
template <typename Request>
const RowArguments& AddMapAndRows(const Command& command, Request& request) {
  auto& rows = command.Keep<RowArguments>();
  AddMapArgument(command, *request.mutable_map());
  command.Flag("--all-columns", "Print every feature of each cluster, as CSV",
               [&request] { request.set_every_feature(true); });
  AddDevice(command, request);
  AddRows(command, {"SOURCE", "", "Files or a dataset, in place of the training rows' hits"}, rows)
      .Required(false)
      .Repeatable();
  return rows;
}

absl::Status ShowProfiles(
    const Session& session, const RowArguments& rows,
    absl::FunctionRef<absl::StatusOr<v1::Profiles>(const OptionalRows&)> call) {
  const auto show = [&](const OptionalRows& source) {
    return Show(session, call(source), [](const v1::Profiles& profiles) {
      return profiles.features().empty() ? DescribeProfiles(profiles) : FeaturesCsv(profiles);
    });
  };
  return rows.paths.empty() ? show(std::nullopt) : rows.Use(show);
}

void DeclareCluster(const Command& command) {
  auto& request = command.Keep<v1::ClusterUnitsRequest>();
  command.Field({"-k,--k", "K", "How many (default: the best from 2 to 30)"}, request, "k");
  command.Field({"--method", "", "Default: ward"}, request, "method");
  const RowArguments& rows = AddMapAndRows(command, request);
  command.Examples({"som cluster iris", "som cluster sales --k 6 --method connected",
                    "som cluster iris iris.csv --all-columns"});
  command.Run([&](const Session& session) {
    return ShowProfiles(session, rows, [&](const OptionalRows& source) {
      return session.client.ClusterUnits(request, source);
    });
  });
}

void DeclareProfile(const Command& command) {
  auto& request = command.Keep<v1::ProfileClustersRequest>();
  bool& units = command.Keep<bool>();
  const RowArguments& rows = AddMapAndRows(command, request);
  command.Flag("--units", "Print each unit's cluster instead, as CSV", units);
  command.Examples({"som profile sales", "som profile sales 2026.csv --all-columns"});
  command.Run([&](const Session& session) {
    if (units && (!rows.paths.empty() || request.every_feature())) {
      return Invalid("--units takes neither a SOURCE nor --all-columns");
    }
    if (units) return Show(session, session.client.ListUnitClusters(request.map()), UnitsCsv);
    return ShowProfiles(session, rows, [&](const OptionalRows& source) {
      return session.client.ProfileClusters(request, source);
    });
  });
}

}  // namespace

void AddClusterCommands(const Command& som) {
  DeclareCluster(som.Subcommand("cluster", "Give each unit a cluster, as a new revision"));
  DeclareProfile(som.Subcommand("profile", "Say what sets each of a map's clusters apart"));
}

}  // namespace som::cli
