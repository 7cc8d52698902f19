#include <optional>
#include <utility>

#include "core/analysis/quality.h"
#include "server/api/query.h"
#include "server/api/services.h"
#include "server/convert/clusters.h"
#include "server/convert/labels.h"
#include "server/convert/places.h"
#include "som/v1/cluster_service.grpc.pb.h"

namespace som::server {
namespace {

// The most that each takes in a message.
constexpr int64_t kFeatureBytes = 256;
constexpr int64_t kClusterBytes = 2048;
constexpr int64_t kPlaceBytes = 20;
constexpr int64_t kLineBytes = 48;

template <typename Reply, typename Request>
using Stream = grpc::ServerReaderWriter<Reply, Request>;

// What weighs a map's units: the request's rows, or else what is on record of the training's.
struct Evidence {
  std::vector<int64_t> hits;
  std::optional<Table> table;
  Matches matches;
};

absl::Status SendProfiles(const Map& map, const v1::Map& summary, const Evidence& evidence,
                          bool every_feature, Writer<v1::Profiles>& writer) {
  SOM_ASSIGN_OR_RETURN(const std::vector<ClusterProfile> profiles,
                       evidence.table ? ProfileClusters(map, *evidence.table, evidence.matches)
                                      : ProfileClusters(map, evidence.hits));
  v1::Profiles first;
  *first.mutable_map() = summary;
  first.set_of_rows(evidence.table.has_value());
  SOM_RETURN_IF_ERROR(Send(writer, first));
  const auto add_clusters = [&](int64_t begin, int64_t end, v1::Profiles& chunk) {
    for (int64_t i = begin; i < end; ++i) {
      *chunk.add_clusters() = ClusterAt(map, profiles, i, !evidence.hits.empty());
    }
  };
  SOM_RETURN_IF_ERROR(SendChunks(writer, std::ssize(profiles), kClusterBytes, add_clusters));
  if (!every_feature) return absl::OkStatus();
  const int64_t features = map.features.dimension();
  const auto add_features = [&](int64_t begin, int64_t end, v1::Profiles& chunk) {
    for (int64_t i = begin; i < end; ++i) {
      *chunk.add_features() = FeatureAt(map, profiles, i / features, i % features);
    }
  };
  return SendChunks(writer, std::ssize(profiles) * features, kFeatureBytes, add_features);
}

absl::Status SendSummary(const Grid& grid, const Summary& summary, Writer<v1::Summary>& writer) {
  const std::vector<std::string> names = ShortLabels(summary.names);
  const auto add_names = [&](int64_t begin, int64_t end, v1::Summary& chunk) {
    chunk.mutable_names()->Add(names.begin() + begin, names.begin() + end);
  };
  SOM_RETURN_IF_ERROR(SendChunks(writer, std::ssize(names), LabelBytes(names), add_names));
  const std::vector<std::string> groups = ShortLabels(summary.groups);
  const auto add_lines = [&](int64_t begin, int64_t end, v1::Summary& chunk) {
    for (int64_t line = begin; line < end; ++line) {
      if (!groups.empty()) chunk.add_group(groups[line / summary.places]);
      const int32_t place = line % summary.places;
      if (summary.by == SummaryLevel::kCluster) {
        chunk.add_cluster(place + 1);
      } else {
        chunk.add_unit(place);
        AddPlace(grid, place, chunk);
      }
      chunk.add_rows(summary.rows[line]);
      chunk.add_share(summary.shares[line]);
    }
  };
  SOM_RETURN_IF_ERROR(
      SendChunks(writer, std::ssize(summary.rows), kLineBytes + LabelBytes(groups), add_lines));
  const std::span<const double> figures = summary.figures.values();
  const auto add_figures = [&](int64_t begin, int64_t end, v1::Summary& chunk) {
    chunk.mutable_figures()->Add(figures.begin() + begin, figures.begin() + end);
  };
  return SendChunks(writer, std::ssize(figures), sizeof(double), add_figures);
}

class ClusterService final : public v1::ClusterService::Service {
 public:
  explicit ClusterService(Store& store) : store_(store) {}

  grpc::Status ClusterUnits(grpc::ServerContext* context,
                            Stream<v1::Profiles, v1::ClusterUnitsRequest>* stream) override {
    return Serve([&]() -> absl::Status {
      SOM_ASSIGN_OR_RETURN(v1::ClusterUnitsRequest request, Next(*stream));
      SOM_ASSIGN_OR_RETURN(const ClusterOptions options, FromApi(request));
      SOM_RETURN_IF_ERROR(PinRevision(store_, request));
      SOM_ASSIGN_OR_RETURN(const Query query, Begin(store_, request));
      SOM_ASSIGN_OR_RETURN(const Evidence evidence, Gather(query, request, *stream));
      SOM_ASSIGN_OR_RETURN(const Clustering clustering,
                           som::ClusterUnits(query.map(), evidence.hits, options));
      Map map = query.map();
      map.clusters = clustering.clusters;
      SOM_ASSIGN_OR_RETURN(Past past, store_.maps.PastOf(request.map()));
      *past.summary.mutable_clusters() = ToApi(clustering, options.method);
      SOM_RETURN_IF_ERROR(CheckWanted(*context));
      SOM_ASSIGN_OR_RETURN(const v1::Map summary,
                           store_.maps.AddWithPast(map, std::move(past), request.request_id()));
      return SendProfiles(map, summary, evidence, request.every_feature(), *stream);
    });
  }

  grpc::Status ProfileClusters(grpc::ServerContext*,
                               Stream<v1::Profiles, v1::ProfileClustersRequest>* stream) override {
    return Serve([&]() -> absl::Status {
      SOM_ASSIGN_OR_RETURN(v1::ProfileClustersRequest request, Next(*stream));
      SOM_RETURN_IF_ERROR(PinRevision(store_, request));
      SOM_ASSIGN_OR_RETURN(const Query query, Begin(store_, request));
      SOM_RETURN_IF_ERROR(CheckClustered(query.map()));
      SOM_ASSIGN_OR_RETURN(const v1::Map summary, store_.maps.Get(request.map()));
      SOM_ASSIGN_OR_RETURN(const Evidence evidence, Gather(query, request, *stream));
      return SendProfiles(query.map(), summary, evidence, request.every_feature(), *stream);
    });
  }

  grpc::Status ListUnitClusters(grpc::ServerContext*, const v1::MapName* request,
                                grpc::ServerWriter<v1::UnitClusters>* writer) override {
    return Serve([&]() -> absl::Status {
      SOM_ASSIGN_OR_RETURN(const auto projector, store_.maps.Open(request->name()));
      const Map& map = projector->map();
      SOM_RETURN_IF_ERROR(CheckClustered(map));
      return SendChunks(*writer, map.grid.units(), kPlaceBytes,
                        [&](int64_t begin, int64_t end, v1::UnitClusters& chunk) {
                          for (int64_t unit = begin; unit < end; ++unit) {
                            AddPlace(map.grid, unit, chunk);
                            chunk.add_cluster(map.clusters[unit] + 1);
                          }
                        });
    });
  }

  grpc::Status SummarizeRows(grpc::ServerContext*,
                             Stream<v1::Summary, v1::SummarizeRowsRequest>* stream) override {
    return Serve([&]() -> absl::Status {
      SOM_ASSIGN_OR_RETURN(const v1::SummarizeRowsRequest request, Next(*stream));
      SOM_ASSIGN_OR_RETURN(SummaryOptions options, FromApi(request));
      const v1::Rows& rows = request.rows();
      options.source = rows.has_file() ? rows.file().name() : rows.dataset();
      SOM_ASSIGN_OR_RETURN(const Query query, Begin(store_, request));
      SOM_ASSIGN_OR_RETURN(const Table table, ReceiveTable(store_, query, request, *stream));
      SOM_ASSIGN_OR_RETURN(Matches matches, query.Winners(table));
      SOM_ASSIGN_OR_RETURN(const Summary summary,
                           som::SummarizeRows(query.map(), table, std::move(matches), options));
      return SendSummary(query.grid(), summary, *stream);
    });
  }

 private:
  template <typename Request>
  absl::StatusOr<Evidence> Gather(const Query& query, const Request& request,
                                  Reader<Request>& reader) {
    if (!request.has_rows()) {
      SOM_ASSIGN_OR_RETURN(const v1::Hits hits, store_.maps.Hits(request.map()));
      return Evidence{.hits = {hits.hits().begin(), hits.hits().end()}};
    }
    SOM_ASSIGN_OR_RETURN(Table table, ReceiveTable(store_, query, request, reader));
    SOM_ASSIGN_OR_RETURN(Matches matches, query.Winners(table));
    return Evidence{MeasureQuality(query.map(), matches, Adjacency::kWithDiagonals).hits,
                    std::move(table), std::move(matches)};
  }

  Store& store_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeClusterService(Store& store) {
  return std::make_unique<ClusterService>(store);
}

}  // namespace som::server
