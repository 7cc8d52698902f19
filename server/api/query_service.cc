#include "core/analysis/answer_columns.h"
#include "core/analysis/umatrix.h"
#include "core/data/one_hot.h"
#include "core/io/row_batch.h"
#include "server/api/hang_up.h"
#include "server/api/projection_call.h"
#include "server/api/query.h"
#include "server/api/services.h"
#include "server/convert/labels.h"
#include "server/convert/places.h"
#include "server/convert/projection.h"
#include "server/convert/summaries.h"
#include "server/metrics.h"
#include "som/v1/query_service.grpc.pb.h"

namespace som::server {
namespace {

constexpr int64_t kMostUnaryMatches = 100'000;
constexpr int64_t kMostUnaryBytes = 3 << 20;
constexpr int64_t kHitsBytes = 24;
// A search of this size ends before a hang-up would be noticed.
constexpr int64_t kMostUnwatchedProducts = 1'000'000'000;

// Sets the score, if the rows have classes to compare the map's with.
absl::Status AddScore(const Query& query, const v1::Rows& rows, const Table& table,
                      const Matches& matches, v1::Quality& quality) {
  const std::optional<int64_t> column = query.ClassColumn(rows, table);
  if (!column || !query.map().labels.classifies()) return absl::OkStatus();
  SOM_ASSIGN_OR_RETURN(const Score score,
                       ScoreClasses(query.map(), table.AsText(*column), matches));
  if (score.rows == 0) return absl::OkStatus();
  quality.set_accuracy(static_cast<double>(score.correct) / score.rows);
  *quality.mutable_score() = ToApi(score);
  return absl::OkStatus();
}

absl::StatusOr<v1::Quality> Judge(const Query& query, const v1::QualityRequest& request,
                                  const Table& table) {
  const Adjacency adjacency =
      request.adjacency() == v1::ADJACENCY_4 ? Adjacency::kSidesOnly : Adjacency::kWithDiagonals;
  const Projector& projector = *query.projector;
  SOM_ASSIGN_OR_RETURN(const Samples samples, ToSamples(query.map().features, table));
  SOM_ASSIGN_OR_RETURN(const Matches matches,
                       projector.FindNearest(samples.rows, MatchesForQuality(query.grid()),
                                             query.device, query.stop));
  const Quality measured = MeasureQuality(query.map(), matches, adjacency);
  SOM_RETURN_IF_ERROR(CheckJudged(measured));
  v1::Quality quality = ToApi(measured);
  for (const std::string& note : NotesOnUnseenCategories(query.map().features, table)) {
    quality.add_notes(note);
  }
  SOM_RETURN_IF_ERROR(AddScore(query, request.rows(), table, matches, quality));
  if (query.map().distance_quantiles.empty() && !request.has_quantile()) return quality;
  const double quantile = request.has_quantile() ? request.quantile() : kDefaultAnomalyQuantile;
  SOM_ASSIGN_OR_RETURN(const Drift drift, projector.anomaly_judge().MeasureDrift(
                                              samples.rows, matches, quantile, query.stop));
  *quality.mutable_drift() = ToApi(drift);
  return quality;
}

absl::Status CheckUnarySize(const Placer& placer, int64_t rows) {
  const int64_t k = placer.options().k;
  const int64_t most_rows = std::min(kMostUnaryMatches / k, kMostUnaryBytes / RowBytes(placer));
  if (rows <= most_rows) return absl::OkStatus();
  return absl::OutOfRangeError(absl::StrFormat(
      "Project answers with at most %d units, not %d; use StreamProject", most_rows * k, rows * k));
}

// Batch by batch, so that a large k on many rows takes no more memory than a small one.
absl::Status SendProjection(Placer& placer, const Table& table, const std::stop_token& stop,
                            Writer<v1::Projection>& writer) {
  return ForEachBatch(table, AnswerWidth(placer), [&](const RowBatch& batch) -> absl::Status {
    SOM_ASSIGN_OR_RETURN(const Placement placed,
                         placer.Place(batch.table, stop, batch.rows_before));
    CountProjectedRows(batch.table.rows());
    return SendChunks(writer, batch.table.rows(), RowBytes(placer),
                      [&](int64_t begin, int64_t end, v1::Projection& chunk) {
                        if (batch.rows_before + begin == 0) ListClasses(placer, chunk);
                        FillProjection(placer, placed, begin, end, chunk);
                        chunk.set_more(batch.rows_before + end < table.rows());
                      });
  });
}

class QueryService final : public v1::QueryService::Service {
 public:
  explicit QueryService(Store& store) : store_(store) {}

  grpc::Status Project(grpc::ServerContext* context, const v1::ProjectRequest* request,
                       v1::Projection* reply) override {
    return Serve([&]() -> absl::Status {
      if (request->rows().more()) return Invalid("rows in several parts need StreamProject");
      SOM_ASSIGN_OR_RETURN(const Query query, Begin(store_, *request));
      SOM_ASSIGN_OR_RETURN(Placer placer, PlacerFor(*query.projector, *request));
      Upload rows(store_);
      SOM_RETURN_IF_ERROR(rows.Add(request->rows()));
      SOM_ASSIGN_OR_RETURN(const Table table, query.Read(rows));
      SOM_RETURN_IF_ERROR(CheckUnarySize(placer, table.rows()));
      std::optional<HangUpWatch> watch;
      if (table.rows() * std::ssize(query.map().codebook.values()) > kMostUnwatchedProducts) {
        watch.emplace(*context);
      }
      SOM_ASSIGN_OR_RETURN(const Placement placed,
                           placer.Place(table, watch ? watch->stop() : std::stop_token()));
      CountProjectedRows(table.rows());
      ListClasses(placer, *reply);
      FillProjection(placer, placed, 0, table.rows(), *reply);
      return absl::OkStatus();
    });
  }

  grpc::Status StreamProject(
      grpc::ServerContext* context,
      grpc::ServerReaderWriter<v1::Projection, v1::ProjectRequest>* stream) override {
    return Serve([&]() -> absl::Status {
      v1::ProjectRequest request;
      if (!AwaitNext(*stream, request)) return absl::OkStatus();
      const HangUpWatch watch(*context);
      SOM_ASSIGN_OR_RETURN(const Query query, Begin(store_, request));
      SOM_ASSIGN_OR_RETURN(Placer placer, PlacerFor(*query.projector, request));
      do {
        SOM_ASSIGN_OR_RETURN(const Table table, ReceiveTable(store_, query, request, *stream));
        SOM_RETURN_IF_ERROR(SendProjection(placer, table, watch.stop(), *stream));
      } while (AwaitNext(*stream, request));
      return absl::OkStatus();
    });
  }

  grpc::Status WriteProjection(
      grpc::ServerContext* context,
      grpc::ServerReaderWriter<v1::FileChunk, v1::WriteProjectionRequest>* stream) override {
    return Serve([&] {
      const HangUpWatch watch(*context);
      return ProjectToFile(store_, *stream, *stream, watch.stop());
    });
  }

  grpc::Status MeasureQuality(grpc::ServerContext* context,
                              grpc::ServerReader<v1::QualityRequest>* reader,
                              v1::Quality* reply) override {
    return Respond(reply, [&]() -> absl::StatusOr<v1::Quality> {
      const HangUpWatch watch(*context);
      SOM_ASSIGN_OR_RETURN(const v1::QualityRequest request, Next(*reader));
      SOM_ASSIGN_OR_RETURN(const Query query, Begin(store_, request, watch.stop()));
      SOM_ASSIGN_OR_RETURN(const Table table, ReceiveTable(store_, query, request, *reader));
      return Judge(query, request, table);
    });
  }

  grpc::Status CountHits(grpc::ServerContext* context,
                         grpc::ServerReaderWriter<v1::Hits, v1::HitsRequest>* stream) override {
    return Serve([&]() -> absl::Status {
      SOM_ASSIGN_OR_RETURN(v1::HitsRequest request, Next(*stream));
      SOM_RETURN_IF_ERROR(PinRevision(store_, request));
      const HangUpWatch watch(*context);
      SOM_ASSIGN_OR_RETURN(const Query query, Begin(store_, request, watch.stop()));
      SOM_ASSIGN_OR_RETURN(const std::vector<int64_t> hits, FindHits(query, request, *stream));
      return SendChunks(*stream, std::ssize(hits), kHitsBytes,
                        [&](int64_t begin, int64_t end, v1::Hits& chunk) {
                          for (int64_t unit = begin; unit < end; ++unit) {
                            AddPlace(query.grid(), unit, chunk);
                            chunk.add_hits(hits[unit]);
                          }
                        });
    });
  }

  grpc::Status GetUMatrix(grpc::ServerContext*, const v1::UMatrixRequest* request,
                          grpc::ServerWriter<v1::UMatrix>* writer) override {
    return Serve([&]() -> absl::Status {
      SOM_ASSIGN_OR_RETURN(const MatrixOf<double> cells, FindUMatrix(*request));
      return SendChunks(*writer, std::ssize(cells.values()), sizeof(double),
                        [&](int64_t begin, int64_t end, v1::UMatrix& chunk) {
                          chunk.set_rows(cells.rows());
                          chunk.set_cols(cells.cols());
                          chunk.mutable_values()->Add(cells.data() + begin, cells.data() + end);
                        });
    });
  }

  grpc::Status WriteUMatrix(grpc::ServerContext*, const v1::WriteUMatrixRequest* request,
                            grpc::ServerWriter<v1::FileChunk>* writer) override {
    return Serve([&]() -> absl::Status {
      SOM_ASSIGN_OR_RETURN(const ResultFormat format, FromApi(request->file()));
      SOM_ASSIGN_OR_RETURN(const MatrixOf<double> cells, FindUMatrix(request->umatrix()));
      return SendFile(*writer,
                      [&](ByteSink sink) { return som::WriteUMatrix(cells, format, sink); });
    });
  }

 private:
  absl::StatusOr<MatrixOf<double>> FindUMatrix(const v1::UMatrixRequest& request) {
    UMatrixOptions options{.columns = {request.columns().begin(), request.columns().end()}};
    SOM_RETURN_IF_ERROR(ReadEnum(request.mode(), options.mode));
    SOM_ASSIGN_OR_RETURN(const auto projector, store_.maps.Open(request.map()));
    return ComputeUMatrix(projector->map(), options);
  }

  absl::StatusOr<std::vector<int64_t>> FindHits(const Query& query, const v1::HitsRequest& request,
                                                Reader<v1::HitsRequest>& reader) {
    if (request.has_rows()) {
      SOM_ASSIGN_OR_RETURN(const Table table, ReceiveTable(store_, query, request, reader));
      SOM_ASSIGN_OR_RETURN(Quality quality, query.projector->Judge(table, Adjacency::kWithDiagonals,
                                                                   query.device, query.stop));
      return std::move(quality.hits);
    }
    SOM_ASSIGN_OR_RETURN(const v1::Hits stored, store_.maps.Hits(request.map()));
    if (stored.hits().empty()) {
      return absl::FailedPreconditionError(
          absl::StrFormat("map %s was imported, so it has no training rows; give the rows to count",
                          request.map()));
    }
    return std::vector<int64_t>(stored.hits().begin(), stored.hits().end());
  }

  Store& store_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeQueryService(Store& store) {
  return std::make_unique<QueryService>(store);
}

}  // namespace som::server
