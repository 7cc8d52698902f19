#include <optional>
#include <utility>

#include "absl/strings/match.h"
#include "core/io/losses.h"
#include "server/api/calls.h"
#include "server/api/services.h"
#include "server/convert/map_file.h"
#include "server/convert/options.h"
#include "server/convert/summaries.h"
#include "som/v1/map_service.grpc.pb.h"

namespace som::server {
namespace {

constexpr int64_t kEpochBytes = 64;

// The format of the codebook that is asked for, or none for a map file.
absl::StatusOr<std::optional<Format>> CodebookFormat(const v1::ExportMapRequest& request) {
  const bool has_format = request.file().format() != v1::FORMAT_UNSPECIFIED;
  if (!request.whole() &&
      (has_format || !absl::EndsWithIgnoreCase(request.file().name(), ".som"))) {
    return FromApi(request.file());
  }
  if (has_format || request.normalized() || request.has_snapshot()) {
    return Invalid(
        "a map file holds the whole revision; leave out --format, --normalized and --snapshot");
  }
  return std::nullopt;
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
      SOM_ASSIGN_OR_RETURN(const Upload upload, Receive(store_, request, *reader));
      const Bytes* file = upload.only_file();
      return file != nullptr && IsArchive(*file) ? ImportWhole(*context, request, *file)
                                                 : ImportCodebook(*context, request, upload);
    });
  }

  grpc::Status ExportMap(grpc::ServerContext*, const v1::ExportMapRequest* request,
                         grpc::ServerWriter<v1::FileChunk>* writer) override {
    return Serve([&]() -> absl::Status {
      SOM_ASSIGN_OR_RETURN(const std::optional<Format> format, CodebookFormat(*request));
      SOM_ASSIGN_OR_RETURN(const Revision revision, store_.maps.Find(request->name()));
      SOM_ASSIGN_OR_RETURN(const auto projector, store_.maps.Open(ReferenceTo(revision)));
      if (!format) {
        SOM_ASSIGN_OR_RETURN(const Past past, store_.maps.PastOf(ReferenceTo(revision)));
        return SendFile(*writer,
                        [&](ByteSink sink) { return WriteMapFile(projector->map(), past, sink); });
      }
      std::optional<Map> snapshot;
      if (request->has_snapshot()) {
        SOM_ASSIGN_OR_RETURN(snapshot, AtSnapshot(projector->map(), request->snapshot()));
      }
      const Map& map = snapshot ? *snapshot : projector->map();
      return SendFile(*writer, [&](ByteSink sink) {
        return WriteCodebook(map, *format, request->normalized(), sink);
      });
    });
  }

  grpc::Status ListExportLosses(grpc::ServerContext*, const v1::ExportMapRequest* request,
                                v1::ExportLosses* reply) override {
    return Serve([&]() -> absl::Status {
      SOM_ASSIGN_OR_RETURN(const std::optional<Format> format, CodebookFormat(*request));
      SOM_ASSIGN_OR_RETURN(const auto projector, store_.maps.Open(request->name()));
      if (!format) return absl::OkStatus();
      for (const std::string& lost : LostInCodebook(projector->map(), *format))
        reply->add_lost(lost);
      return absl::OkStatus();
    });
  }

  grpc::Status DeleteMap(grpc::ServerContext*, const v1::MapName* request,
                         google::protobuf::Empty*) override {
    return Serve([&] { return store_.maps.Delete(request->name()); });
  }

 private:
  absl::StatusOr<v1::Map> ImportWhole(const grpc::ServerContext& context,
                                      const v1::ImportMapRequest& request, const Bytes& file) {
    if (request.options().ByteSizeLong() > 0) {
      return Invalid("a map file settles the grid and the rest; leave out the options for the map");
    }
    SOM_ASSIGN_OR_RETURN(WholeRevision revision, ReadMapFile(file));
    revision.past.summary.set_name(request.name());
    SOM_RETURN_IF_ERROR(CheckWanted(context));
    return store_.maps.AddWithPast(revision.map, std::move(revision.past), request.request_id());
  }

  absl::StatusOr<v1::Map> ImportCodebook(const grpc::ServerContext& context,
                                         const v1::ImportMapRequest& request,
                                         const Upload& upload) {
    SOM_ASSIGN_OR_RETURN(const TrainOptions options, FromApi(request.options()));
    SOM_ASSIGN_OR_RETURN(const Codebook codebook, upload.ToCodebook());
    SOM_ASSIGN_OR_RETURN(const Map map, som::ImportMap(codebook, options));
    v1::Map summary = SummarizeImport(map, codebook.vectors);
    summary.set_name(request.name());
    SOM_RETURN_IF_ERROR(CheckWanted(context));
    return store_.maps.Add(map, std::move(summary), request.request_id());
  }

  Store& store_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeMapService(Store& store) {
  return std::make_unique<MapService>(store);
}

}  // namespace som::server
