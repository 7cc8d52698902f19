#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "grpcpp/server_context.h"
#include "grpcpp/support/sync_stream.h"
#include "proto/conventions.h"
#include "server/api/upload.h"
#include "server/guard.h"
#include "server/log.h"
#include "server/store/names.h"

// What all handlers share: statuses at the edge, and streams in both directions.
namespace som::server {

// Runs a handler's `work`, unless the gate refuses the call. A handler does nothing outside it, and
// uses the functions below on its own thread only.
grpc::Status Serve(absl::FunctionRef<absl::Status()> work);

// Runs a handler's `work`, which returns the reply in an absl::StatusOr.
template <typename Reply, typename Work>
grpc::Status Respond(Reply* reply, const Work& work) {
  return Serve([&]() -> absl::Status {
    SOM_ASSIGN_OR_RETURN(*reply, work());
    return absl::OkStatus();
  });
}

template <typename Request>
using Reader = grpc::internal::ReaderInterface<Request>;
template <typename Reply>
using Writer = grpc::internal::WriterInterface<Reply>;

// What Next, AwaitNext and Send are made of.
absl::Status ReadPromptly(absl::FunctionRef<bool()> read,
                          const google::protobuf::MessageLite& request);
bool ReadWhenever(absl::FunctionRef<bool()> read);
absl::Status WritePromptly(absl::FunctionRef<bool()> write,
                           const google::protobuf::MessageLite& reply);

// The next part of an upload. This and Send cut off a client that stalls.
template <typename Request>
absl::StatusOr<Request> Next(Reader<Request>& reader) {
  Request request;
  SOM_RETURN_IF_ERROR(ReadPromptly([&] { return reader.Read(&request); }, request));
  return request;
}

// For a stream on which the client may be quiet for any time. False once it has ended or broken.
template <typename Request>
bool AwaitNext(Reader<Request>& reader, Request& request) {
  return ReadWhenever([&] { return reader.Read(&request); });
}

// The rows that begin in `first`, with their further parts from the stream.
template <typename Request>
absl::StatusOr<Upload> Receive(Store& store, const Request& first, Reader<Request>& reader) {
  Upload upload(store);
  SOM_RETURN_IF_ERROR(upload.Add(first.rows()));
  for (bool more = first.rows().more(); more;) {
    SOM_ASSIGN_OR_RETURN(const Request request, Next(reader));
    SOM_RETURN_IF_ERROR(upload.Add(request.rows()));
    more = request.rows().more();
  }
  return upload;
}

// For just before a change is made, so that a client that gave up leaves nothing behind.
inline absl::Status CheckWanted(const grpc::ServerContext& context) {
  return context.IsCancelled() ? absl::CancelledError("the client hung up") : absl::OkStatus();
}

template <typename Reply>
absl::Status Send(Writer<Reply>& writer, const Reply& reply) {
  return WritePromptly([&] { return writer.Write(reply); }, reply);
}

// Sends `count` items of at most `item_bytes` each, in at least one message.
// fill(begin, end, chunk) puts the items [begin, end) into a message.
template <typename Chunk, typename Fill>
absl::Status SendChunks(Writer<Chunk>& writer, int64_t count, int64_t item_bytes,
                        const Fill& fill) {
  const int64_t step = std::max<int64_t>(1, v1::kChunkBytes / item_bytes);
  Chunk chunk;
  int64_t begin = 0;
  do {
    chunk.Clear();
    fill(begin, std::min(count, begin + step), chunk);
    SOM_RETURN_IF_ERROR(Send(writer, chunk));
  } while ((begin += step) < count);
  return absl::OkStatus();
}

// Sends column(i) for each i below `count`.
template <typename ColumnAt>
absl::Status SendColumns(Writer<v1::Columns>& writer, int64_t count, const ColumnAt& column) {
  return SendChunks(writer, count, 256, [&](int64_t begin, int64_t end, v1::Columns& chunk) {
    for (int64_t i = begin; i < end; ++i) *chunk.add_columns() = column(i);
  });
}

// Sends what `write` produces.
inline absl::Status SendFile(Writer<v1::FileChunk>& writer, Blobs::Writer write) {
  v1::FileChunk chunk;
  std::string& data = *chunk.mutable_data();
  SOM_RETURN_IF_ERROR(write([&](std::string_view bytes) -> absl::Status {
    while (std::ssize(data) + std::ssize(bytes) > v1::kChunkBytes) {
      const size_t room = v1::kChunkBytes - data.size();
      data.append(bytes.substr(0, room));
      bytes.remove_prefix(room);
      SOM_RETURN_IF_ERROR(Send(writer, chunk));
      data.clear();
    }
    data.append(bytes);
    return absl::OkStatus();
  }));
  return Send(writer, chunk);
}

}  // namespace som::server
