// The client's calls to LabelService and AnalysisService.

#include "client/calls.h"
#include "grpcpp/channel.h"
#include "som/v1/analysis_service.grpc.pb.h"
#include "som/v1/label_service.grpc.pb.h"

namespace som::client {

using Analysis = v1::AnalysisService::Stub;
using Labels = v1::LabelService::Stub;

absl::StatusOr<v1::Map> Client::LabelUnits(const v1::LabelUnitsRequest& request,
                                           const Source& rows) const {
  Labels stub(channel());
  return Upload<v1::Map>(stub, &Labels::LabelUnits, request, rows);
}

absl::StatusOr<v1::Map> Client::EditUnitLabels(const v1::EditUnitLabelsRequest& request) const {
  Labels stub(channel());
  return Call(stub, &Labels::EditUnitLabels, request);
}

absl::StatusOr<v1::UnitLabels> Client::ListUnitLabels(const std::string& map) const {
  Labels stub(channel());
  v1::MapName request;
  request.set_name(map);
  return DownloadWhole<v1::UnitLabels>(stub, &Labels::ListUnitLabels, request);
}

absl::StatusOr<v1::Dataset> Client::LabelRows(const v1::LabelRowsRequest& request,
                                              const Source& rows) const {
  Labels stub(channel());
  return Upload<v1::Dataset>(stub, &Labels::LabelRows, request, rows);
}

absl::StatusOr<v1::Dataset> Client::EditRowLabels(const v1::EditRowLabelsRequest& request,
                                                  const Source& rows) const {
  Labels stub(channel());
  return Upload<v1::Dataset>(stub, &Labels::EditRowLabels, request, rows);
}

absl::StatusOr<v1::UnitFigures> Client::MeasureUnits(const v1::MeasureUnitsRequest& request,
                                                     const Source& rows) const {
  Analysis stub(channel());
  v1::UnitFigures figures;
  SOM_RETURN_IF_ERROR(
      Exchange<v1::UnitFigures>(stub, &Analysis::MeasureUnits, request, rows, MergeInto(figures)));
  return figures;
}

absl::Status Client::RewriteRows(const v1::RewriteRowsRequest& request, const Source& rows,
                                 Receiver<v1::FileChunk> receive) const {
  Analysis stub(channel());
  return Exchange(stub, &Analysis::RewriteRows, request, rows, receive);
}

}  // namespace som::client
