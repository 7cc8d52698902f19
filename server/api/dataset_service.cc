#include "core/data/column_notes.h"
#include "server/api/calls.h"
#include "server/api/services.h"
#include "server/convert/options.h"
#include "server/convert/summaries.h"
#include "som/v1/dataset_service.grpc.pb.h"

namespace som::server {
namespace {

class DatasetService final : public v1::DatasetService::Service {
 public:
  explicit DatasetService(Store& store) : store_(store) {}

  grpc::Status CreateDataset(grpc::ServerContext* context,
                             grpc::ServerReader<v1::CreateDatasetRequest>* reader,
                             v1::Dataset* reply) override {
    return Respond(reply, [&]() -> absl::StatusOr<v1::Dataset> {
      SOM_ASSIGN_OR_RETURN(const v1::CreateDatasetRequest request, Next(*reader));
      SOM_ASSIGN_OR_RETURN(const auto earlier, store_.datasets.MadeBy(request.request_id()));
      if (earlier) return *earlier;
      SOM_RETURN_IF_ERROR(store_.datasets.CheckNew(request.name(), request.request_id()));
      RoleChoices choices;
      Table table;
      {  // The uploaded file is freed before the table is written, which reuses its memory.
        SOM_ASSIGN_OR_RETURN(const Upload upload, Receive(store_, request, *reader));
        SOM_ASSIGN_OR_RETURN(table, upload.ToTable());
        choices = FromApi(upload.roles());
      }
      SOM_RETURN_IF_ERROR(CheckWanted(*context));
      SOM_ASSIGN_OR_RETURN(v1::Dataset dataset,
                           store_.datasets.Add(request.name(), table, request.request_id()));
      for (const std::string& note : ColumnNotes(table, choices)) dataset.add_notes(note);
      return dataset;
    });
  }

  grpc::Status GetDataset(grpc::ServerContext*, const v1::DatasetName* request,
                          v1::Dataset* reply) override {
    return Respond(reply, [&]() -> absl::StatusOr<v1::Dataset> {
      SOM_ASSIGN_OR_RETURN(const StoredDataset dataset, store_.datasets.Get(request->name()));
      return dataset.summary;
    });
  }

  grpc::Status ListDatasets(grpc::ServerContext*, const v1::ListDatasetsRequest* request,
                            v1::ListDatasetsResponse* reply) override {
    return Respond(reply, [&] { return store_.datasets.List(*request); });
  }

  grpc::Status ListColumns(grpc::ServerContext*, const v1::DatasetName* request,
                           grpc::ServerWriter<v1::Columns>* writer) override {
    return Serve([&]() -> absl::Status {
      SOM_ASSIGN_OR_RETURN(const Table table, store_.datasets.Open(request->name()));
      return SendColumns(*writer, std::ssize(table.columns()),
                         [&](int64_t i) { return ToApi(table.columns()[i], i); });
    });
  }

  grpc::Status ExportDataset(grpc::ServerContext*, const v1::ExportDatasetRequest* request,
                             grpc::ServerWriter<v1::FileChunk>* writer) override {
    return Serve([&]() -> absl::Status {
      SOM_ASSIGN_OR_RETURN(const Format format, FromApi(request->file()));
      SOM_ASSIGN_OR_RETURN(const Table table, store_.datasets.Open(request->name()));
      return SendFile(*writer, [&](ByteSink sink) { return WriteTable(table, format, sink); });
    });
  }

  grpc::Status DeleteDataset(grpc::ServerContext*, const v1::DatasetName* request,
                             google::protobuf::Empty*) override {
    return Serve([&] { return store_.datasets.Delete(request->name()); });
  }

 private:
  Store& store_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeDatasetService(Store& store) {
  return std::make_unique<DatasetService>(store);
}

}  // namespace som::server
