// The client's calls to PictureService.

#include "client/calls.h"
#include "grpcpp/channel.h"
#include "som/v1/picture_service.grpc.pb.h"

namespace som::client {

using Pictures = v1::PictureService::Stub;

absl::Status Client::Plot(const v1::PlotRequest& request, const std::optional<Source>& rows,
                          Receiver<v1::FileChunk> receive) const {
  Pictures stub(channel());
  return Exchange(stub, &Pictures::Plot, request, rows, receive);
}

absl::Status Client::Report(const v1::ReportRequest& request, const std::optional<Source>& rows,
                            Receiver<v1::FileChunk> receive) const {
  Pictures stub(channel());
  return Exchange(stub, &Pictures::Report, request, rows, receive);
}

}  // namespace som::client
