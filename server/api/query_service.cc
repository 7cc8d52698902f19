#include "core/analysis/umatrix.h"
#include "server/api/calls.h"
#include "server/api/services.h"
#include "server/convert/enums.h"
#include "server/convert/summaries.h"
#include "som/v1/query_service.grpc.pb.h"

namespace som::server {
namespace {

constexpr int kMostBestUnits = 1000;
constexpr int64_t kMostUnaryMatches = 100'000;
constexpr int64_t kEntryBytes = 24;  // The most that a match or a unit's hits take in a message.

// What the first message of a call settles.
struct Query {
  std::shared_ptr<const Projector> projector;
  Device device = Device::kAuto;

  const Grid& grid() const { return projector->map().grid; }
  absl::StatusOr<Table> Read(const Upload& rows) const {
    return rows.ToTable(&projector->map().features);
  }
};

template <typename Request>
absl::StatusOr<Query> Begin(Store& store, const Request& request) {
  Query query;
  SOM_ASSIGN_OR_RETURN(query.projector, store.maps.Open(request.map()));
  SOM_RETURN_IF_ERROR(ReadEnum(request.device(), query.device));
  return query;
}

absl::StatusOr<int> BestUnits(const v1::ProjectRequest& request) {
  if (request.k() > kMostBestUnits) return Invalid("k is at most %d", kMostBestUnits);
  return request.has_k() ? request.k() : 1;
}

void Fill(const Grid& grid, MatrixSpan<const Match> matches, v1::Projection& reply) {
  reply.set_k(matches.cols());
  for (const Match& match : matches.values()) {
    const Cell cell = match.unit == kNoUnit ? Cell{kNoUnit, kNoUnit} : grid.CellOf(match.unit);
    reply.add_unit(match.unit);
    reply.add_row(cell.row);
    reply.add_col(cell.col);
    reply.add_distance(match.distance);
  }
}

class QueryService final : public v1::QueryService::Service {
 public:
  explicit QueryService(Store& store) : store_(store) {}

  grpc::Status Project(grpc::ServerContext*, const v1::ProjectRequest* request,
                       v1::Projection* reply) override {
    return Serve([&]() -> absl::Status {
      if (request->rows().more()) return Invalid("rows in several parts need StreamProject");
      SOM_ASSIGN_OR_RETURN(const Query query, Begin(store_, *request));
      SOM_ASSIGN_OR_RETURN(const int k, BestUnits(*request));
      Upload rows(store_);
      SOM_RETURN_IF_ERROR(rows.Add(request->rows()));
      SOM_ASSIGN_OR_RETURN(const Table table, query.Read(rows));
      if (table.rows() * k > kMostUnaryMatches) {
        return absl::OutOfRangeError(
            absl::StrFormat("Project answers with at most %d units, not %d; use StreamProject",
                            kMostUnaryMatches, table.rows() * k));
      }
      SOM_ASSIGN_OR_RETURN(const Matches matches, query.projector->Project(table, k, query.device));
      Fill(query.grid(), matches, *reply);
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
      SOM_ASSIGN_OR_RETURN(const int k, BestUnits(request));
      do {
        SOM_ASSIGN_OR_RETURN(const Table table, ReceiveTable(query, request, *stream));
        SOM_ASSIGN_OR_RETURN(const Matches all, query.projector->Project(table, k, query.device));
        SOM_RETURN_IF_ERROR(SendChunks(*stream, all.rows(), kEntryBytes * k,
                                       [&](int64_t begin, int64_t end, v1::Projection& chunk) {
                                         Fill(query.grid(), all.view().Slice(begin, end), chunk);
                                         chunk.set_more(end < all.rows());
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
      SOM_ASSIGN_OR_RETURN(const Table table, ReceiveTable(query, request, *reader));
      const Adjacency adjacency = request.adjacency() == v1::ADJACENCY_4
                                      ? Adjacency::kSidesOnly
                                      : Adjacency::kWithDiagonals;
      SOM_ASSIGN_OR_RETURN(const Quality quality,
                           query.projector->Judge(table, adjacency, query.device));
      return ToApi(quality);
    });
  }

  grpc::Status CountHits(grpc::ServerContext*,
                         grpc::ServerReaderWriter<v1::Hits, v1::HitsRequest>* stream) override {
    return Serve([&]() -> absl::Status {
      SOM_ASSIGN_OR_RETURN(v1::HitsRequest request, Next(*stream));
      // Pinned, so that the grid and the stored hits are of one revision.
      SOM_ASSIGN_OR_RETURN(const Revision revision, store_.maps.Find(request.map()));
      request.set_map(ReferenceTo(revision));
      SOM_ASSIGN_OR_RETURN(const Query query, Begin(store_, request));
      SOM_ASSIGN_OR_RETURN(const std::vector<int64_t> hits, FindHits(query, request, *stream));
      return SendChunks(*stream, std::ssize(hits), kEntryBytes,
                        [&](int64_t begin, int64_t end, v1::Hits& chunk) {
                          for (int64_t unit = begin; unit < end; ++unit) {
                            const Cell cell = query.grid().CellOf(unit);
                            chunk.add_row(cell.row);
                            chunk.add_col(cell.col);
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
  template <typename Request>
  absl::StatusOr<Table> ReceiveTable(const Query& query, const Request& first,
                                     Reader<Request>& reader) {
    SOM_ASSIGN_OR_RETURN(const Upload rows, Receive(store_, first, reader));
    return query.Read(rows);
  }

  absl::StatusOr<std::vector<int64_t>> FindHits(const Query& query, const v1::HitsRequest& request,
                                                Reader<v1::HitsRequest>& reader) {
    if (request.has_rows()) {
      SOM_ASSIGN_OR_RETURN(const Table table, ReceiveTable(query, request, reader));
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
