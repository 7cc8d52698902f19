#include "client/calls.h"
#include "client/retry.h"
#include "som/v1/dataset_service.grpc.pb.h"

namespace som::client {
namespace {

using Datasets = v1::DatasetService::Stub;

}  // namespace

absl::StatusOr<v1::Dataset> Client::CreateDataset(const std::string& name, const Source& rows,
                                                  const std::string& request_id) const {
  auto request = Named<v1::CreateDatasetRequest>(name);
  request.set_request_id(RequestIdOr(request_id));
  return RetryUpload<v1::Dataset>(*this, rows, rows.repeatable(), [&](const Source& sent, bool) {
    return Upload<v1::Dataset>(Datasets(channel()), &Datasets::CreateDataset, request, sent);
  });
}

absl::StatusOr<v1::Dataset> Client::GetDataset(const std::string& name) const {
  return Call(Datasets(channel()), &Datasets::GetDataset, Named<v1::DatasetName>(name));
}

absl::StatusOr<v1::ListDatasetsResponse> Client::ListDatasets() const {
  return CallForPages(Datasets(channel()), &Datasets::ListDatasets, v1::ListDatasetsRequest());
}

absl::StatusOr<v1::Columns> Client::ListColumns(const std::string& dataset) const {
  return DownloadWhole<v1::Columns>(Datasets(channel()), &Datasets::ListColumns,
                                    Named<v1::DatasetName>(dataset));
}

absl::Status Client::ExportDataset(const v1::ExportDatasetRequest& request,
                                   Receiver<v1::FileChunk> receive) const {
  return Download(Datasets(channel()), &Datasets::ExportDataset, request, receive);
}

absl::Status Client::DeleteDataset(const std::string& name) const {
  return Call(Datasets(channel()), &Datasets::DeleteDataset, Named<v1::DatasetName>(name)).status();
}

}  // namespace som::client
