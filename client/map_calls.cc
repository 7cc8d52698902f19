#include "client/calls.h"
#include "som/v1/map_service.grpc.pb.h"

namespace som::client {
namespace {

using Maps = v1::MapService::Stub;

}  // namespace

absl::StatusOr<v1::Map> Client::GetMap(const std::string& name) const {
  return Call(Maps(channel()), &Maps::GetMap, Named<v1::MapName>(name));
}

absl::StatusOr<v1::ListMapsResponse> Client::ListMaps(const std::string& name) const {
  return CallForPages(Maps(channel()), &Maps::ListMaps, Named<v1::ListMapsRequest>(name));
}

absl::StatusOr<v1::Columns> Client::ListFeatures(const std::string& map) const {
  return DownloadWhole<v1::Columns>(Maps(channel()), &Maps::ListFeatures, Named<v1::MapName>(map));
}

absl::StatusOr<v1::History> Client::ListEpochs(const std::string& map) const {
  return DownloadWhole<v1::History>(Maps(channel()), &Maps::ListEpochs, Named<v1::MapName>(map));
}

absl::StatusOr<v1::Map> Client::TagMap(const v1::TagMapRequest& request) const {
  return Call(Maps(channel()), &Maps::TagMap, request);
}

absl::StatusOr<v1::Map> Client::ImportMap(const v1::ImportMapRequest& request,
                                          const Source& codebook) const {
  return Upload<v1::Map>(Maps(channel()), &Maps::ImportMap, request, codebook);
}

absl::Status Client::ExportMap(const v1::ExportMapRequest& request,
                               Receiver<v1::FileChunk> receive) const {
  return Download(Maps(channel()), &Maps::ExportMap, request, receive);
}

absl::StatusOr<v1::ExportLosses> Client::ListExportLosses(
    const v1::ExportMapRequest& request) const {
  return Call(Maps(channel()), &Maps::ListExportLosses, request);
}

absl::Status Client::DeleteMap(const std::string& name) const {
  return Call(Maps(channel()), &Maps::DeleteMap, Named<v1::MapName>(name)).status();
}

}  // namespace som::client
