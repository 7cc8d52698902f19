#include <thread>

#include "client/calls.h"
#include "som/v1/query_service.grpc.pb.h"

namespace som::client {
namespace {

using Queries = v1::QueryService::Stub;

class OpenProjection final : public ProjectionStream {
 public:
  OpenProjection(Client client, const std::shared_ptr<grpc::Channel>& channel,
                 v1::ProjectRequest request)
      : client_(std::move(client)),
        queries_(channel),
        request_(std::move(request)),
        stream_(queries_.StreamProject(&context_)) {}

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
  Client client_;  // Keeps a private server claimed.
  Queries queries_;
  v1::ProjectRequest request_;  // Goes with the first rows.
  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientReaderWriter<v1::ProjectRequest, v1::Projection>> stream_;
  absl::Status error_;
};

}  // namespace

absl::StatusOr<v1::Projection> Client::Project(const v1::ProjectRequest& request) const {
  return Call(Queries(channel()), &Queries::Project, request);
}

std::unique_ptr<ProjectionStream> Client::StreamProject(const v1::ProjectRequest& request) const {
  return std::make_unique<OpenProjection>(*this, channel(), request);
}

absl::Status Client::WriteProjection(const v1::WriteProjectionRequest& request, const Source& rows,
                                     Receiver<v1::FileChunk> receive) const {
  Queries queries(channel());
  grpc::ClientContext context;
  const auto stream = queries.WriteProjection(&context);
  absl::Status received;
  std::jthread reader([&] {
    received = ReadAll(*stream, receive);
    if (!received.ok()) context.TryCancel();
  });
  absl::Status ours = SendRows(*stream, request, rows);
  if (ours.ok()) {
    stream->WritesDone();
  } else {
    context.TryCancel();
  }
  reader.join();
  ours.Update(received);
  return Finish(context, *stream, ours);
}

absl::StatusOr<v1::Quality> Client::MeasureQuality(const v1::QualityRequest& request,
                                                   const Source& rows) const {
  return Upload<v1::Quality>(Queries(channel()), &Queries::MeasureQuality, request, rows);
}

absl::StatusOr<v1::Hits> Client::CountHits(const v1::HitsRequest& request,
                                           const std::optional<Source>& rows) const {
  v1::Hits hits;
  SOM_RETURN_IF_ERROR(
      Exchange<v1::Hits>(Queries(channel()), &Queries::CountHits, request, rows, MergeInto(hits)));
  return hits;
}

absl::StatusOr<v1::UMatrix> Client::GetUMatrix(const v1::UMatrixRequest& request) const {
  return DownloadWhole<v1::UMatrix>(Queries(channel()), &Queries::GetUMatrix, request);
}

absl::Status Client::WriteUMatrix(const v1::WriteUMatrixRequest& request,
                                  Receiver<v1::FileChunk> receive) const {
  return Download<v1::FileChunk>(Queries(channel()), &Queries::WriteUMatrix, request, receive);
}

}  // namespace som::client
