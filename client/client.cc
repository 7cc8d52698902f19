#include "client/client.h"

#include "client/calls.h"
#include "client/private_server.h"
#include "grpcpp/create_channel.h"
#include "grpcpp/security/credentials.h"
#include "proto/runtime.h"
#include "som/v1/dataset_service.grpc.pb.h"
#include "som/v1/job_service.grpc.pb.h"
#include "som/v1/map_service.grpc.pb.h"
#include "som/v1/query_service.grpc.pb.h"
#include "som/v1/status_service.grpc.pb.h"

namespace som::client {
namespace {

using Datasets = v1::DatasetService::Stub;
using Jobs = v1::JobService::Stub;
using Maps = v1::MapService::Stub;
using Queries = v1::QueryService::Stub;
using Server = v1::StatusService::Stub;

template <typename Request>
Request Named(const std::string& name) {
  Request request;
  request.set_name(name);
  return request;
}

v1::JobId Numbered(int64_t id) {
  v1::JobId request;
  request.set_id(id);
  return request;
}

class OpenProjection final : public ProjectionStream {
 public:
  OpenProjection(std::shared_ptr<Queries> queries, v1::ProjectRequest request)
      : queries_(std::move(queries)),
        request_(std::move(request)),
        stream_(queries_->StreamProject(&context_)) {}

  ~OpenProjection() override {
    if (!error_.ok()) return;
    stream_->WritesDone();
    stream_->Finish();
  }

  absl::Status Project(const Source& rows, Receiver<v1::Projection> receive) override {
    if (!error_.ok()) return error_;
    absl::Status ours = SendRows(*stream_, std::exchange(request_, {}), rows);
    for (v1::Projection piece; ours.ok() && stream_->Read(&piece);) {
      ours = receive(piece);
      if (ours.ok() && !piece.more()) return ours;
    }
    error_ = Finish(context_, *stream_, ours);
    error_.Update(absl::InternalError("the server ended the stream without an answer"));
    return error_;
  }

 private:
  std::shared_ptr<Queries> queries_;
  v1::ProjectRequest request_;  // Goes with the first rows.
  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientReaderWriter<v1::ProjectRequest, v1::Projection>> stream_;
  absl::Status error_;
};

}  // namespace

struct Client::Connection {
  Connection(std::string where, std::unique_ptr<PrivateServer> claim,
             std::shared_ptr<grpc::Channel> opened)
      : location(std::move(where)), private_server(std::move(claim)), channel(std::move(opened)) {}

  std::string location;
  std::unique_ptr<PrivateServer> private_server;
  std::shared_ptr<grpc::Channel> channel;
  Datasets datasets{channel};
  Jobs jobs{channel};
  Maps maps{channel};
  Queries queries{channel};
  Server server{channel};
};

absl::StatusOr<Client> Client::Connect(std::string address) {
  if (address.empty()) address = EnvironmentOr("SOM_SERVER", "");
  std::unique_ptr<PrivateServer> private_server;
  std::string location = address;
  if (address.empty()) {
    SOM_ASSIGN_OR_RETURN(const std::filesystem::path home, DefaultHome());
    SOM_ASSIGN_OR_RETURN(private_server, PrivateServer::Claim(home));
    address = private_server->address();
    location = private_server->folder();
  }
  v1::KeepGrpcStarted();
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);  // Or http_proxy would capture loopback too.
  // A descriptor's number may come to mean another private server, so connections are not shared.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  return Client(std::make_shared<Connection>(
      std::move(location), std::move(private_server),
      grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments)));
}

const std::string& Client::location() const { return connection_->location; }

const std::shared_ptr<grpc::Channel>& Client::channel() const { return connection_->channel; }

absl::StatusOr<v1::ServerStatus> Client::GetStatus() const {
  return Call(connection_->server, &Server::GetStatus, google::protobuf::Empty());
}

absl::StatusOr<v1::Dataset> Client::CreateDataset(const std::string& name, const Source& rows,
                                                  const std::string& request_id) const {
  auto request = Named<v1::CreateDatasetRequest>(name);
  request.set_request_id(request_id);
  return Upload<v1::Dataset>(connection_->datasets, &Datasets::CreateDataset, request, rows);
}

absl::StatusOr<v1::Dataset> Client::GetDataset(const std::string& name) const {
  return Call(connection_->datasets, &Datasets::GetDataset, Named<v1::DatasetName>(name));
}

absl::StatusOr<v1::ListDatasetsResponse> Client::ListDatasets() const {
  return CallForPages(connection_->datasets, &Datasets::ListDatasets, v1::ListDatasetsRequest());
}

absl::StatusOr<v1::Columns> Client::ListColumns(const std::string& dataset) const {
  return DownloadWhole<v1::Columns>(connection_->datasets, &Datasets::ListColumns,
                                    Named<v1::DatasetName>(dataset));
}

absl::Status Client::ExportDataset(const v1::ExportDatasetRequest& request,
                                   Receiver<v1::FileChunk> receive) const {
  return Download(connection_->datasets, &Datasets::ExportDataset, request, receive);
}

absl::Status Client::DeleteDataset(const std::string& name) const {
  return Call(connection_->datasets, &Datasets::DeleteDataset, Named<v1::DatasetName>(name))
      .status();
}

absl::StatusOr<v1::Job> Client::CreateJob(const v1::JobSpec& spec, const Source& rows,
                                          const std::optional<Source>& codebook,
                                          const std::string& request_id) const {
  v1::CreateJobRequest request;
  *request.mutable_spec() = spec;
  if (codebook) request.mutable_spec()->mutable_init_codebook();
  request.set_request_id(request_id);
  return Upload<v1::Job>(connection_->jobs, &Jobs::CreateJob, request, rows, codebook);
}

absl::StatusOr<v1::Job> Client::GetJob(int64_t id) const {
  return Call(connection_->jobs, &Jobs::GetJob, Numbered(id));
}

absl::StatusOr<v1::ListJobsResponse> Client::ListJobs() const {
  return CallForPages(connection_->jobs, &Jobs::ListJobs, v1::ListJobsRequest());
}

absl::Status Client::WatchJob(int64_t id, Receiver<v1::Job> receive) const {
  return Download(connection_->jobs, &Jobs::WatchJob, Numbered(id), receive);
}

absl::StatusOr<v1::Map> Client::AwaitJob(int64_t id,
                                         absl::FunctionRef<void(const v1::Job&)> observe) const {
  v1::Job last;
  SOM_RETURN_IF_ERROR(WatchJob(id, [&](const v1::Job& job) {
    observe(last = job);
    return absl::OkStatus();
  }));
  if (last.has_result()) return last.result();
  if (last.has_error()) {
    return absl::Status(static_cast<absl::StatusCode>(last.error().code()),
                        absl::StrFormat("job %d failed: %s", id, last.error().message()));
  }
  return absl::CancelledError(absl::StrFormat("job %d was cancelled", id));
}

absl::StatusOr<v1::Job> Client::CancelJob(int64_t id) const {
  return Call(connection_->jobs, &Jobs::CancelJob, Numbered(id));
}

absl::StatusOr<v1::Job> Client::ResumeJob(int64_t id) const {
  return Call(connection_->jobs, &Jobs::ResumeJob, Numbered(id));
}

absl::StatusOr<v1::Map> Client::GetMap(const std::string& name) const {
  return Call(connection_->maps, &Maps::GetMap, Named<v1::MapName>(name));
}

absl::StatusOr<v1::ListMapsResponse> Client::ListMaps(const std::string& name) const {
  return CallForPages(connection_->maps, &Maps::ListMaps, Named<v1::ListMapsRequest>(name));
}

absl::StatusOr<v1::Columns> Client::ListFeatures(const std::string& map) const {
  return DownloadWhole<v1::Columns>(connection_->maps, &Maps::ListFeatures,
                                    Named<v1::MapName>(map));
}

absl::StatusOr<v1::History> Client::ListEpochs(const std::string& map) const {
  return DownloadWhole<v1::History>(connection_->maps, &Maps::ListEpochs, Named<v1::MapName>(map));
}

absl::StatusOr<v1::Map> Client::TagMap(const v1::TagMapRequest& request) const {
  return Call(connection_->maps, &Maps::TagMap, request);
}

absl::StatusOr<v1::Map> Client::ImportMap(const v1::ImportMapRequest& request,
                                          const Source& codebook) const {
  return Upload<v1::Map>(connection_->maps, &Maps::ImportMap, request, codebook);
}

absl::Status Client::ExportMap(const v1::ExportMapRequest& request,
                               Receiver<v1::FileChunk> receive) const {
  return Download(connection_->maps, &Maps::ExportMap, request, receive);
}

absl::Status Client::DeleteMap(const std::string& name) const {
  return Call(connection_->maps, &Maps::DeleteMap, Named<v1::MapName>(name)).status();
}

absl::StatusOr<v1::Projection> Client::Project(const v1::ProjectRequest& request) const {
  return Call(connection_->queries, &Queries::Project, request);
}

std::unique_ptr<ProjectionStream> Client::StreamProject(const v1::ProjectRequest& request) const {
  return std::make_unique<OpenProjection>(
      std::shared_ptr<Queries>(connection_, &connection_->queries), request);
}

absl::StatusOr<v1::Quality> Client::MeasureQuality(const v1::QualityRequest& request,
                                                   const Source& rows) const {
  return Upload<v1::Quality>(connection_->queries, &Queries::MeasureQuality, request, rows);
}

absl::StatusOr<v1::Hits> Client::CountHits(const v1::HitsRequest& request,
                                           const std::optional<Source>& rows) const {
  v1::Hits hits;
  SOM_RETURN_IF_ERROR(Exchange<v1::Hits>(connection_->queries, &Queries::CountHits, request, rows,
                                         MergeInto(hits)));
  return hits;
}

absl::StatusOr<v1::UMatrix> Client::GetUMatrix(const v1::UMatrixRequest& request) const {
  return DownloadWhole<v1::UMatrix>(connection_->queries, &Queries::GetUMatrix, request);
}

}  // namespace som::client
