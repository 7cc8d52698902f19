#include "client/calls.h"
#include "som/v1/cluster_service.grpc.pb.h"

namespace som::client {
namespace {

using Clusters = v1::ClusterService::Stub;

template <typename Reply, typename Method, typename Request>
absl::StatusOr<Reply> ExchangeWhole(Clusters stub, Method method, const Request& request,
                                    const std::optional<Source>& rows) {
  Reply whole;
  SOM_RETURN_IF_ERROR(Exchange<Reply>(stub, method, request, rows, MergeInto(whole)));
  return whole;
}

}  // namespace

absl::StatusOr<v1::Profiles> Client::ClusterUnits(const v1::ClusterUnitsRequest& request,
                                                  const std::optional<Source>& rows) const {
  return ExchangeWhole<v1::Profiles>(Clusters(channel()), &Clusters::ClusterUnits, request, rows);
}

absl::StatusOr<v1::Profiles> Client::ProfileClusters(const v1::ProfileClustersRequest& request,
                                                     const std::optional<Source>& rows) const {
  return ExchangeWhole<v1::Profiles>(Clusters(channel()), &Clusters::ProfileClusters, request,
                                     rows);
}

absl::StatusOr<v1::UnitClusters> Client::ListUnitClusters(const std::string& map) const {
  return DownloadWhole<v1::UnitClusters>(Clusters(channel()), &Clusters::ListUnitClusters,
                                         Named<v1::MapName>(map));
}

absl::StatusOr<v1::Summary> Client::SummarizeRows(const v1::SummarizeRowsRequest& request,
                                                  const Source& rows) const {
  return ExchangeWhole<v1::Summary>(Clusters(channel()), &Clusters::SummarizeRows, request, rows);
}

}  // namespace som::client
