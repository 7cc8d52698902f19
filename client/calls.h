#pragma once

#include <memory>
#include <utility>

#include "client/client.h"
#include "core/base/status.h"
#include "grpcpp/channel.h"
#include "grpcpp/client_context.h"
#include "grpcpp/support/sync_stream.h"

// The shapes of call that the client is made of. `method` is a member of a generated stub.
namespace som::client {

inline absl::Status FromGrpc(const grpc::Status& status) {
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

// Ends a stream on which our side has `failed`, or not. Returns the error that came first.
template <typename Stream>
absl::Status Finish(grpc::ClientContext& context, Stream& stream, const absl::Status& failed) {
  if (!failed.ok()) context.TryCancel();
  const absl::Status status = FromGrpc(stream.Finish());
  return failed.ok() ? status : failed;
}

// Sends `request` with the first part of the rows, and then the other parts. A server that has
// ended the call is no error here: Finish has its answer.
template <typename Request, typename Stream>
absl::Status SendRows(Stream& stream, Request request, const Source& rows) {
  bool ended = false;
  const absl::Status status = rows.Send([&](v1::Rows& part) {
    request.mutable_rows()->Swap(&part);
    ended = !stream.Write(request);
    request.Clear();
    return ended ? absl::CancelledError() : absl::OkStatus();
  });
  return ended ? absl::OkStatus() : status;
}

template <typename Piece, typename Stream>
absl::Status ReadAll(Stream& stream, Receiver<Piece> receive) {
  for (Piece piece; stream.Read(&piece);) SOM_RETURN_IF_ERROR(receive(piece));
  return absl::OkStatus();
}

template <typename Request>
Request Named(const std::string& name) {
  Request request;
  request.set_name(name);
  return request;
}

template <typename Piece>
auto MergeInto(Piece& whole) {
  return [&whole](const Piece& piece) {
    whole.MergeFrom(piece);
    return absl::OkStatus();
  };
}

template <typename Stub, typename Request, typename Reply>
absl::StatusOr<Reply> Call(Stub stub,
                           grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                        Reply*),
                           const Request& request) {
  grpc::ClientContext context;
  Reply reply;
  SOM_RETURN_IF_ERROR(FromGrpc((stub.*method)(&context, request, &reply)));
  return reply;
}

template <typename Stub, typename Request, typename Page>
absl::StatusOr<Page> CallForPages(Stub stub,
                                  grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                               Page*),
                                  Request request) {
  Page all;
  do {
    SOM_ASSIGN_OR_RETURN(const Page page, Call(stub, method, request));
    all.MergeFrom(page);
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  all.clear_next_page_token();
  return all;
}

template <typename Piece, typename Stub, typename Method, typename Request>
absl::Status Download(Stub stub, Method method, const Request& request, Receiver<Piece> receive) {
  grpc::ClientContext context;
  const auto stream = (stub.*method)(&context, request);
  return Finish(context, *stream, ReadAll(*stream, receive));
}

template <typename Piece, typename Stub, typename Method, typename Request>
absl::StatusOr<Piece> DownloadWhole(Stub stub, Method method, const Request& request) {
  Piece whole;
  SOM_RETURN_IF_ERROR(Download<Piece>(stub, method, request, MergeInto(whole)));
  return whole;
}

// Sends the request with `rows`, and then `further_rows` if there are any.
template <typename Reply, typename Stub, typename Method, typename Request>
absl::StatusOr<Reply> Upload(Stub stub, Method method, const Request& request, const Source& rows,
                             const std::optional<Source>& further_rows = std::nullopt) {
  grpc::ClientContext context;
  Reply reply;
  const auto stream = (stub.*method)(&context, &reply);
  absl::Status sent = SendRows(*stream, request, rows);
  if (sent.ok() && further_rows) sent = SendRows(*stream, Request(), *further_rows);
  if (sent.ok()) stream->WritesDone();
  SOM_RETURN_IF_ERROR(Finish(context, *stream, sent));
  return reply;
}

// Sends the request, with `rows` if there are any, and then takes the streamed reply.
template <typename Piece, typename Stub, typename Method, typename Request>
absl::Status Exchange(Stub stub, Method method, const Request& request,
                      const std::optional<Source>& rows, Receiver<Piece> receive) {
  grpc::ClientContext context;
  const auto stream = (stub.*method)(&context);
  absl::Status ours;
  if (rows) {
    ours = SendRows(*stream, request, *rows);
  } else {
    stream->Write(request);
  }
  if (ours.ok()) {
    stream->WritesDone();
    ours = ReadAll(*stream, receive);
  }
  return Finish(context, *stream, ours);
}

}  // namespace som::client
