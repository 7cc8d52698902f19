#include "server/api/calls.h"
#include "server/api/services.h"
#include "server/convert/options.h"
#include "server/convert/summaries.h"
#include "som/v1/map_service.grpc.pb.h"

namespace som::server {
namespace {

constexpr int64_t kEpochBytes = 64;

v1::Column FeatureOf(const Map& map, int64_t index) {
  const std::vector<std::string>& names = map.features.names;
  v1::Column column = ToApi(Column{.name = names.empty() ? "" : names[index]}, index);
  if (!map.measure.mask.empty()) column.set_mask(map.measure.mask[index]);
  return column;
}

class MapService final : public v1::MapService::Service {
 public:
  explicit MapService(Store& store) : store_(store) {}

  grpc::Status GetMap(grpc::ServerContext*, const v1::MapName* request, v1::Map* reply) override {
    return Respond(reply, [&] { return store_.maps.Get(request->name()); });
  }

  grpc::Status ListMaps(grpc::ServerContext*, const v1::ListMapsRequest* request,
                        v1::ListMapsResponse* reply) override {
    return Respond(reply, [&] { return store_.maps.List(*request); });
  }

  grpc::Status ListFeatures(grpc::ServerContext*, const v1::MapName* request,
                            grpc::ServerWriter<v1::Columns>* writer) override {
    return Serve([&]() -> absl::Status {
      SOM_ASSIGN_OR_RETURN(const auto projector, store_.maps.Open(request->name()));
      const Map& map = projector->map();
      return SendColumns(*writer, map.features.dimension(),
                         [&](int64_t i) { return FeatureOf(map, i); });
    });
  }

  grpc::Status ListEpochs(grpc::ServerContext*, const v1::MapName* request,
                          grpc::ServerWriter<v1::History>* writer) override {
    return Serve([&]() -> absl::Status {
      SOM_ASSIGN_OR_RETURN(const v1::History history, store_.maps.History(request->name()));
      const auto epochs = history.epochs().begin();
      return SendChunks(*writer, history.epochs_size(), kEpochBytes,
                        [&](int64_t begin, int64_t end, v1::History& chunk) {
                          chunk.mutable_epochs()->Add(epochs + begin, epochs + end);
                        });
    });
  }

  grpc::Status TagMap(grpc::ServerContext*, const v1::TagMapRequest* request,
                      v1::Map* reply) override {
    return Respond(reply, [&] {
      return request->remove() ? store_.maps.Untag(request->name(), request->tag())
                               : store_.maps.Tag(request->name(), request->tag());
    });
  }

  grpc::Status ImportMap(grpc::ServerContext* context,
                         grpc::ServerReader<v1::ImportMapRequest>* reader,
                         v1::Map* reply) override {
    return Respond(reply, [&]() -> absl::StatusOr<v1::Map> {
      SOM_ASSIGN_OR_RETURN(const v1::ImportMapRequest request, Next(*reader));
      SOM_ASSIGN_OR_RETURN(const TrainOptions options, FromApi(request.options()));
      SOM_ASSIGN_OR_RETURN(const Upload upload, Receive(store_, request, *reader));
      SOM_ASSIGN_OR_RETURN(const Codebook codebook, upload.ToCodebook());
      SOM_ASSIGN_OR_RETURN(const Map map, som::ImportMap(codebook, options));
      v1::Map summary = SummarizeImport(map, codebook.vectors);
      summary.set_name(request.name());
      SOM_RETURN_IF_ERROR(CheckWanted(*context));
      return store_.maps.Add(map, std::move(summary), request.request_id());
    });
  }

  grpc::Status ExportMap(grpc::ServerContext*, const v1::ExportMapRequest* request,
                         grpc::ServerWriter<v1::FileChunk>* writer) override {
    return Serve([&]() -> absl::Status {
      SOM_ASSIGN_OR_RETURN(const Format format, FromApi(request->file()));
      SOM_ASSIGN_OR_RETURN(const auto projector, store_.maps.Open(request->name()));
      std::optional<Map> snapshot;
      if (request->has_snapshot()) {
        SOM_ASSIGN_OR_RETURN(snapshot, AtSnapshot(projector->map(), request->snapshot()));
      }
      const Map& map = snapshot ? *snapshot : projector->map();
      return SendFile(*writer, [&](ByteSink sink) {
        return WriteCodebook(map, format, request->normalized(), sink);
      });
    });
  }

  grpc::Status DeleteMap(grpc::ServerContext*, const v1::MapName* request,
                         google::protobuf::Empty*) override {
    return Serve([&] { return store_.maps.Delete(request->name()); });
  }

 private:
  Store& store_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeMapService(Store& store) {
  return std::make_unique<MapService>(store);
}

}  // namespace som::server
