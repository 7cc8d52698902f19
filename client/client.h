#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "client/credentials.h"
#include "client/source.h"
#include "som/v1/analysis_service.pb.h"
#include "som/v1/cluster_service.pb.h"
#include "som/v1/dataset_service.pb.h"
#include "som/v1/job_service.pb.h"
#include "som/v1/label_service.pb.h"
#include "som/v1/map_service.pb.h"
#include "som/v1/picture_service.pb.h"
#include "som/v1/query_service.pb.h"
#include "som/v1/status_service.pb.h"

namespace grpc {
class Channel;
}  // namespace grpc

namespace som::client {

// Takes a streamed reply piece by piece. An error ends the call, and is what the call returns.
template <typename Piece>
using Receiver = absl::FunctionRef<absl::Status(const Piece&)>;

// One two-way stream, on one revision of a map. For one thread at a time.
class ProjectionStream {
 public:
  virtual ~ProjectionStream() = default;
  // Sends rows and waits for their answer. After an error, the stream only repeats it.
  virtual absl::Status Project(const Source& rows, Receiver<v1::Projection> receive) = 0;
};

// The API of proto/som/v1, which documents each call. Where a call takes a Source, that stands for
// the request's `rows`. Lists come whole, with their pages or chunks joined. Copies share one
// connection, and all are safe to use from many threads.
class Client {
 public:
  // `address` is HOST:PORT or unix:PATH. Empty: SOM_SERVER, or else the user's private server,
  // which is started if need be.
  static absl::StatusOr<Client> Connect(std::string address = "");
  static absl::StatusOr<Client> Connect(std::string address, Credentials credentials);

  // The address, or the private server's folder.
  const std::string& location() const;
  absl::StatusOr<v1::ServerStatus> GetStatus() const;
  // Waits for a server that has gone away to come back. A private one is started again.
  absl::Status Reconnect(std::chrono::milliseconds patience) const;

  // An upload whose connection breaks is tried again under the same request id, which is made up if
  // it is empty.
  absl::StatusOr<v1::Dataset> CreateDataset(const std::string& name, const Source& rows,
                                            const std::string& request_id = "") const;
  absl::StatusOr<v1::Dataset> GetDataset(const std::string& name) const;
  absl::StatusOr<v1::ListDatasetsResponse> ListDatasets() const;
  absl::StatusOr<v1::Columns> ListColumns(const std::string& dataset) const;
  absl::Status ExportDataset(const v1::ExportDatasetRequest& request,
                             Receiver<v1::FileChunk> receive) const;
  absl::Status DeleteDataset(const std::string& name) const;

  // `codebook` goes with `spec.init_codebook`.
  absl::StatusOr<v1::Job> CreateJob(const v1::JobSpec& spec, const Source& rows,
                                    const std::optional<Source>& codebook = std::nullopt,
                                    const std::string& request_id = "") const;
  absl::StatusOr<v1::Job> GetJob(int64_t id) const;
  absl::StatusOr<v1::ListJobsResponse> ListJobs() const;
  absl::Status WatchJob(int64_t id, Receiver<v1::Job> receive) const;
  // The map that the job made, or the error that it failed with, or CANCELLED. It rides out a
  // restart of the server.
  absl::StatusOr<v1::Map> AwaitJob(
      int64_t id, absl::FunctionRef<void(const v1::Job&)> observe = [](const v1::Job&) {}) const;
  absl::StatusOr<v1::Job> CancelJob(int64_t id) const;
  absl::StatusOr<v1::Job> ResumeJob(int64_t id) const;

  absl::StatusOr<v1::Map> GetMap(const std::string& name) const;
  // With a name: that map's revisions.
  absl::StatusOr<v1::ListMapsResponse> ListMaps(const std::string& name = "") const;
  absl::StatusOr<v1::Columns> ListFeatures(const std::string& map) const;
  absl::StatusOr<v1::History> ListEpochs(const std::string& map) const;
  absl::StatusOr<v1::Map> TagMap(const v1::TagMapRequest& request) const;
  absl::StatusOr<v1::Map> ImportMap(const v1::ImportMapRequest& request,
                                    const Source& codebook) const;
  absl::Status ExportMap(const v1::ExportMapRequest& request,
                         Receiver<v1::FileChunk> receive) const;
  absl::StatusOr<v1::ExportLosses> ListExportLosses(const v1::ExportMapRequest& request) const;
  absl::Status DeleteMap(const std::string& name) const;

  // For a few rows, which are in the request.
  absl::StatusOr<v1::Projection> Project(const v1::ProjectRequest& request) const;
  std::unique_ptr<ProjectionStream> StreamProject(const v1::ProjectRequest& request) const;
  // Reads the answer while `rows` are still being sent, so `receive` runs on another thread.
  absl::Status WriteProjection(const v1::WriteProjectionRequest& request, const Source& rows,
                               Receiver<v1::FileChunk> receive) const;
  absl::StatusOr<v1::Quality> MeasureQuality(const v1::QualityRequest& request,
                                             const Source& rows) const;
  absl::StatusOr<v1::Hits> CountHits(const v1::HitsRequest& request,
                                     const std::optional<Source>& rows = std::nullopt) const;
  absl::StatusOr<v1::UMatrix> GetUMatrix(const v1::UMatrixRequest& request) const;
  absl::Status WriteUMatrix(const v1::WriteUMatrixRequest& request,
                            Receiver<v1::FileChunk> receive) const;

  absl::StatusOr<v1::Map> LabelUnits(const v1::LabelUnitsRequest& request,
                                     const Source& rows) const;
  absl::StatusOr<v1::Map> EditUnitLabels(const v1::EditUnitLabelsRequest& request) const;
  absl::StatusOr<v1::UnitLabels> ListUnitLabels(const std::string& map) const;
  absl::StatusOr<v1::Dataset> LabelRows(const v1::LabelRowsRequest& request,
                                        const Source& rows) const;
  absl::StatusOr<v1::Dataset> EditRowLabels(const v1::EditRowLabelsRequest& request,
                                            const Source& rows) const;

  absl::StatusOr<v1::UnitFigures> MeasureUnits(const v1::MeasureUnitsRequest& request,
                                               const Source& rows) const;
  absl::Status RewriteRows(const v1::RewriteRowsRequest& request, const Source& rows,
                           Receiver<v1::FileChunk> receive) const;

  absl::StatusOr<v1::Profiles> ClusterUnits(const v1::ClusterUnitsRequest& request,
                                            const std::optional<Source>& rows = std::nullopt) const;
  absl::StatusOr<v1::Profiles> ProfileClusters(
      const v1::ProfileClustersRequest& request,
      const std::optional<Source>& rows = std::nullopt) const;
  absl::StatusOr<v1::UnitClusters> ListUnitClusters(const std::string& map) const;
  absl::StatusOr<v1::Summary> SummarizeRows(const v1::SummarizeRowsRequest& request,
                                            const Source& rows) const;

  absl::Status Plot(const v1::PlotRequest& request, const std::optional<Source>& rows,
                    Receiver<v1::FileChunk> receive) const;
  absl::Status Report(const v1::ReportRequest& request, const std::optional<Source>& rows,
                      Receiver<v1::FileChunk> receive) const;

  absl::Status CreateBackup(Receiver<v1::FileChunk> receive) const;

 private:
  struct Connection;
  const std::shared_ptr<grpc::Channel>& channel() const;
  explicit Client(std::shared_ptr<Connection> connection) : connection_(std::move(connection)) {}

  std::shared_ptr<Connection> connection_;
};

}  // namespace som::client
