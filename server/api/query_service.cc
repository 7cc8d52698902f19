#include "core/analysis/umatrix.h"
#include "server/api/query.h"
#include "server/api/services.h"
#include "server/convert/labels.h"
#include "server/convert/places.h"
#include "server/convert/projection.h"
#include "server/convert/summaries.h"
#include "som/v1/query_service.grpc.pb.h"

namespace som::server {
namespace {

constexpr int64_t kMostUnaryMatches = 100'000;
constexpr int64_t kMostUnaryBytes = 3 << 20;
constexpr int64_t kHitsBytes = 24;

// With the score, if the rows have classes to compare the map's with.
absl::StatusOr<v1::Quality> Judge(const Query& query, const v1::QualityRequest& request,
                                  const Table& table) {
  const Adjacency adjacency =
      request.adjacency() == v1::ADJACENCY_4 ? Adjacency::kSidesOnly : Adjacency::kWithDiagonals;
  const std::optional<int64_t> column = query.ClassColumn(request.rows(), table);
  if (column && query.map().labels.classifies()) {
    SOM_ASSIGN_OR_RETURN(
        const Matches matches,
        query.projector->Project(table, MatchesForQuality(query.grid()), query.device));
    SOM_ASSIGN_OR_RETURN(const Score score,
                         ScoreClasses(query.map(), table.AsText(*column), matches));
    if (score.rows > 0) {
      v1::Quality quality = ToApi(MeasureQuality(query.map(), matches, adjacency));
      quality.set_accuracy(static_cast<double>(score.correct) / score.rows);
      *quality.mutable_score() = ToApi(score);
      return quality;
    }
  }
  SOM_ASSIGN_OR_RETURN(const Quality quality,
                       query.projector->Judge(table, adjacency, query.device));
  return ToApi(quality);
}

class QueryService final : public v1::QueryService::Service {
 public:
  explicit QueryService(Store& store) : store_(store) {}

  grpc::Status Project(grpc::ServerContext*, const v1::ProjectRequest* request,
                       v1::Projection* reply) override {
    return Serve([&]() -> absl::Status {
      if (request->rows().more()) return Invalid("rows in several parts need StreamProject");
      SOM_ASSIGN_OR_RETURN(const Query query, Begin(store_, *request));
      SOM_ASSIGN_OR_RETURN(auto writer, ProjectionWriter::Create(*query.projector, *request));
      Upload rows(store_);
      SOM_RETURN_IF_ERROR(rows.Add(request->rows()));
      SOM_ASSIGN_OR_RETURN(const Table table, query.Read(rows));
      const int64_t k = writer.k();
      const int64_t most_rows =
          std::min(kMostUnaryMatches / k, kMostUnaryBytes / writer.RowBytes());
      if (table.rows() > most_rows) {
        return absl::OutOfRangeError(
            absl::StrFormat("Project answers with at most %d units, not %d; use StreamProject",
                            most_rows * k, table.rows() * k));
      }
      SOM_RETURN_IF_ERROR(writer.Project(table, query.device));
      writer.Write(0, table.rows(), *reply);
      return absl::OkStatus();
    });
  }

  grpc::Status StreamProject(
      grpc::ServerContext*,
      grpc::ServerReaderWriter<v1::Projection, v1::ProjectRequest>* stream) override {
    return Serve([&]() -> absl::Status {
      v1::ProjectRequest request;
      if (!stream->Read(&request)) return absl::OkStatus();
      SOM_ASSIGN_OR_RETURN(const Query query, Begin(store_, request));
      SOM_ASSIGN_OR_RETURN(auto writer, ProjectionWriter::Create(*query.projector, request));
      do {
        SOM_ASSIGN_OR_RETURN(const Table table, ReceiveTable(store_, query, request, *stream));
        SOM_RETURN_IF_ERROR(writer.Project(table, query.device));
        SOM_RETURN_IF_ERROR(SendChunks(*stream, table.rows(), writer.RowBytes(),
                                       [&](int64_t begin, int64_t end, v1::Projection& chunk) {
                                         writer.Write(begin, end, chunk);
                                         chunk.set_more(end < table.rows());
                                       }));
      } while (stream->Read(&request));
      return absl::OkStatus();
    });
  }

  grpc::Status MeasureQuality(grpc::ServerContext*, grpc::ServerReader<v1::QualityRequest>* reader,
                              v1::Quality* reply) override {
    return Respond(reply, [&]() -> absl::StatusOr<v1::Quality> {
      SOM_ASSIGN_OR_RETURN(const v1::QualityRequest request, Next(*reader));
      SOM_ASSIGN_OR_RETURN(const Query query, Begin(store_, request));
      SOM_ASSIGN_OR_RETURN(const Table table, ReceiveTable(store_, query, request, *reader));
      return Judge(query, request, table);
    });
  }

  grpc::Status CountHits(grpc::ServerContext*,
                         grpc::ServerReaderWriter<v1::Hits, v1::HitsRequest>* stream) override {
    return Serve([&]() -> absl::Status {
      SOM_ASSIGN_OR_RETURN(v1::HitsRequest request, Next(*stream));
      SOM_RETURN_IF_ERROR(PinRevision(store_, request));
      SOM_ASSIGN_OR_RETURN(const Query query, Begin(store_, request));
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
      UMatrixOptions options{.columns = {request->columns().begin(), request->columns().end()}};
      SOM_RETURN_IF_ERROR(ReadEnum(request->mode(), options.mode));
      SOM_ASSIGN_OR_RETURN(const auto projector, store_.maps.Open(request->map()));
      SOM_ASSIGN_OR_RETURN(const MatrixOf<double> cells, ComputeUMatrix(projector->map(), options));
      return SendChunks(*writer, std::ssize(cells.values()), sizeof(double),
                        [&](int64_t begin, int64_t end, v1::UMatrix& chunk) {
                          chunk.set_rows(cells.rows());
                          chunk.set_cols(cells.cols());
                          chunk.mutable_values()->Add(cells.data() + begin, cells.data() + end);
                        });
    });
  }

 private:
  absl::StatusOr<std::vector<int64_t>> FindHits(const Query& query, const v1::HitsRequest& request,
                                                Reader<v1::HitsRequest>& reader) {
    if (request.has_rows()) {
      SOM_ASSIGN_OR_RETURN(const Table table, ReceiveTable(store_, query, request, reader));
      SOM_ASSIGN_OR_RETURN(Quality quality,
                           query.projector->Judge(table, Adjacency::kWithDiagonals, query.device));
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
