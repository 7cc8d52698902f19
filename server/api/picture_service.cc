#include "core/data/roles.h"
#include "core/plot/plot.h"
#include "google/protobuf/util/time_util.h"
#include "server/api/query.h"
#include "server/api/services.h"
#include "server/convert/options.h"
#include "server/convert/revision_roles.h"
#include "som/v1/picture_service.grpc.pb.h"

namespace som::server {
namespace {

absl::StatusOr<plot::PlotOptions> OptionsOf(const v1::PlotRequest& request) {
  plot::PlotOptions options{.show = {request.show().begin(), request.show().end()},
                            .marker_size = request.marker_size(),
                            .snapshots = {request.snapshots().begin(), request.snapshots().end()}};
  if (request.format() == v1::PICTURE_FORMAT_UNSPECIFIED) {
    SOM_ASSIGN_OR_RETURN(options.format, plot::FormatOfFile(request.file_name()));
  }
  SOM_RETURN_IF_ERROR(ReadEnum(request.format(), options.format));
  SOM_RETURN_IF_ERROR(ReadEnum(request.palette(), options.palette));
  SOM_RETURN_IF_ERROR(ReadEnum(request.mode(), options.mode));
  if (request.has_title()) options.title = request.title();
  if (request.has_width()) options.width = request.width();
  if (request.has_across()) options.across = request.across();
  if (request.has_view()) options.view = {request.view().azimuth(), request.view().elevation()};
  return options;
}

absl::StatusOr<plot::ReportOptions> OptionsOf(const v1::ReportRequest& request) {
  plot::ReportOptions options;
  SOM_RETURN_IF_ERROR(ReadEnum(request.palette(), options.palette));
  if (request.has_title()) options.title = request.title();
  if (request.has_max_rows()) options.max_rows = request.max_rows();
  return options;
}

// Nothing if the dataset has been deleted, or its name has passed to another.
absl::StatusOr<std::optional<Table>> TrainingRows(Store& store, const v1::Map& summary) {
  if (summary.dataset().empty()) return std::nullopt;
  const absl::StatusOr<StoredDataset> stored = store.datasets.Get(summary.dataset());
  if (absl::IsNotFound(stored.status())) return std::nullopt;
  SOM_RETURN_IF_ERROR(stored.status());
  const absl::StatusOr<JobRecord> record = store.jobs.Get(summary.job());
  if (!absl::IsNotFound(record.status())) SOM_RETURN_IF_ERROR(record.status());
  const bool same = record.ok() ? record->dataset_blob == stored->blob
                                : stored->summary.create_time() <= summary.create_time();
  if (!same) return std::nullopt;
  SOM_ASSIGN_OR_RETURN(const Table table, store.datasets.Open(summary.dataset()));
  return table.WithRoles(record.ok() ? FromApi(record->job.roles()) : RoleChoices());
}

template <typename Request>
absl::StatusOr<plot::Context> ContextOf(Store& store, const Query& query, const Request& request,
                                        Reader<Request>& reader, bool uses_rows) {
  SOM_ASSIGN_OR_RETURN(const v1::Map summary, store.maps.Get(request.map()));
  SOM_ASSIGN_OR_RETURN(const v1::Hits hits, store.maps.Hits(request.map()));
  SOM_ASSIGN_OR_RETURN(const v1::History history, store.maps.History(request.map()));
  plot::Context context{.name = summary.name(),
                        .training_hits = {hits.hits().begin(), hits.hits().end()}};
  for (const v1::Epoch& epoch : history.epochs()) {
    context.history.push_back({epoch.phase(), epoch.quantization_error()});
  }
  if (request.has_rows()) {
    SOM_ASSIGN_OR_RETURN(context.rows, ReceiveTable(store, query, request, reader));
  } else if (uses_rows) {
    SOM_ASSIGN_OR_RETURN(context.rows, TrainingRows(store, summary));
    context.rows_are_training = true;
  }
  if (!context.rows) return context;
  SOM_ASSIGN_OR_RETURN(context.rows,
                       WithInheritedRole(Role::kId, ColumnWith(Role::kId, summary),
                                         FromApi(request.rows().roles()), *context.rows));
  context.class_column = query.ClassColumn(request.rows(), *context.rows);
  return context;
}

class PictureService final : public v1::PictureService::Service {
 public:
  explicit PictureService(Store& store) : store_(store) {}

  grpc::Status Plot(grpc::ServerContext*,
                    grpc::ServerReaderWriter<v1::FileChunk, v1::PlotRequest>* stream) override {
    return Serve([&] { return Draw(*stream, plot::UsesRows, plot::Plot); });
  }

  grpc::Status Report(grpc::ServerContext*,
                      grpc::ServerReaderWriter<v1::FileChunk, v1::ReportRequest>* stream) override {
    const auto uses_rows = [](const Map&, const plot::ReportOptions& options) {
      return options.max_rows != 0;
    };
    return Serve([&] { return Draw(*stream, uses_rows, plot::Report); });
  }

 private:
  template <typename Request, typename UsesRows, typename Write>
  absl::Status Draw(grpc::ServerReaderWriter<v1::FileChunk, Request>& stream,
                    const UsesRows& uses_rows, const Write& write) {
    SOM_ASSIGN_OR_RETURN(Request request, Next(stream));
    SOM_ASSIGN_OR_RETURN(const auto options, OptionsOf(request));
    SOM_RETURN_IF_ERROR(PinRevision(store_, request));
    Query query;
    SOM_ASSIGN_OR_RETURN(query.projector, store_.maps.Open(request.map()));
    SOM_ASSIGN_OR_RETURN(const plot::Context context, ContextOf(store_, query, request, stream,
                                                                uses_rows(query.map(), options)));
    return SendFile(stream,
                    [&](ByteSink sink) { return write(*query.projector, context, options, sink); });
  }

  Store& store_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakePictureService(Store& store) {
  return std::make_unique<PictureService>(store);
}

}  // namespace som::server
