#include "server/api/projection_call.h"

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/analysis/answer_columns.h"
#include "core/analysis/projection_file.h"
#include "core/data/roles.h"
#include "core/io/file_stream.h"
#include "server/api/query.h"
#include "server/convert/options.h"
#include "server/convert/projection.h"
#include "server/convert/revision_roles.h"
#include "server/metrics.h"

namespace som::server {
namespace {

// The file that goes back. One that begins with its number of rows waits in a spool for its end.
class Reply {
 public:
  Reply(Store& store, ResultWriter& format, Writer<v1::FileChunk>& writer)
      : format_(format), writer_(writer) {
    if (format.LateHeader()) spool_.emplace(store.folder->blobs());
  }

  absl::Status Append(std::string_view bytes) {
    return spool_ ? spool_->Append(bytes) : SendBytes(bytes);
  }

  absl::Status Finish() {
    SOM_RETURN_IF_ERROR(format_.Finish([&](std::string_view bytes) { return Append(bytes); }));
    if (!spool_) return absl::OkStatus();
    SOM_RETURN_IF_ERROR(SendBytes(format_.LateHeader().value_or("")));
    SOM_ASSIGN_OR_RETURN(const Bytes body, spool_->Take());
    return SendBytes(body.view);
  }

 private:
  absl::Status SendBytes(std::string_view bytes) {
    return SendFile(writer_, [&](ByteSink sink) { return sink(bytes); });
  }

  ResultWriter& format_;
  Writer<v1::FileChunk>& writer_;
  std::optional<Spool> spool_;
};

// Turns the parts of a call's rows into batches. Delimited text is read while it arrives; all else
// is collected, a file at a time.
class Batches {
 public:
  Batches(Store& store, const Query& query, int64_t answer_width, v1::RoleChoices roles)
      : store_(store), query_(query), answer_width_(answer_width), roles_(std::move(roles)) {}

  // The file that the batches now come from, if any.
  const std::string& file_name() const { return file_name_; }

  // Otherwise the rows pile up, and the limits on uploads apply.
  bool is_streaming() const { return stream_ && !stream_->declined(); }

  absl::Status Add(v1::Rows& part, BatchSink sink) {
    const bool is_last = !part.more();
    if (whole_ && part.has_file() != stream_.has_value()) {
      return Invalid("the parts of the rows must be all packed or all of files");
    }
    if (stream_ && !part.file().name().empty()) SOM_RETURN_IF_ERROR(EndFile(sink));
    if (!whole_) SOM_RETURN_IF_ERROR(Begin(part));
    if (!stream_) {
      SOM_RETURN_IF_ERROR(whole_->Add(part));
      return is_last ? GiveWhole(sink) : absl::OkStatus();
    }
    part.set_more(true);
    SOM_RETURN_IF_ERROR(stream_->has_given_rows() ? CheckIntact(part.file(), file_name_)
                                                  : whole_->Add(part));
    const std::string& bytes = part.file().data();
    SOM_RETURN_IF_ERROR(stream_->Add(bytes, sink));
    if (is_last) return EndFile(sink);
    return std::ssize(bytes) < v1::kChunkBytes ? stream_->Flush(false, sink) : absl::OkStatus();
  }

 private:
  absl::Status Begin(v1::Rows& part) {
    *part.mutable_roles() = roles_;
    whole_.emplace(store_);
    if (!part.has_file()) return absl::OkStatus();
    SOM_ASSIGN_OR_RETURN(const ReadOptions options, OptionsOf(part.file(), roles_));
    file_name_ = options.file_name;
    stream_.emplace(options, query_.map(), answer_width_);
    return absl::OkStatus();
  }

  absl::Status EndFile(BatchSink sink) {
    SOM_RETURN_IF_ERROR(stream_->Flush(true, sink));
    if (stream_->declined()) {
      v1::Rows end;
      end.mutable_file();
      SOM_RETURN_IF_ERROR(whole_->Add(end));
      SOM_RETURN_IF_ERROR(GiveWhole(sink));
    }
    whole_.reset();
    stream_.reset();
    return absl::OkStatus();
  }

  absl::Status GiveWhole(BatchSink sink) {
    SOM_ASSIGN_OR_RETURN(const Table table, query_.Read(*whole_));
    return ForEachBatch(table, answer_width_, sink);
  }

  Store& store_;
  const Query& query_;
  int64_t answer_width_;
  v1::RoleChoices roles_;
  std::string file_name_;
  std::optional<FileStream> stream_;
  std::optional<Upload> whole_;  // Takes a file too, until the stream is sure of it.
};

absl::StatusOr<ProjectionFile> FileFor(const Placer& placer,
                                       const v1::WriteProjectionRequest& request) {
  SOM_ASSIGN_OR_RETURN(const ResultFormat format, FromApi(request.file()));
  return ProjectionFile::Create(placer,
                                {.all = request.keep_all(),
                                 .columns = {request.keep().begin(), request.keep().end()},
                                 .file_names = request.file_names()},
                                format);
}

}  // namespace

absl::Status ProjectToFile(Store& store, Reader<v1::WriteProjectionRequest>& reader,
                           Writer<v1::FileChunk>& writer, const std::stop_token& stop) {
  SOM_ASSIGN_OR_RETURN(v1::WriteProjectionRequest request, Next(reader));
  SOM_ASSIGN_OR_RETURN(const Query query, Begin(store, request.project(), stop));
  SOM_ASSIGN_OR_RETURN(const Placer placer, PlacerFor(*query.projector, request.project()));
  SOM_ASSIGN_OR_RETURN(ProjectionFile file, FileFor(placer, request));
  Reply reply(store, file.writer(), writer);
  Batches batches(store, query, AnswerWidth(placer), request.rows().roles());
  const auto send = [&](std::string_view bytes) { return reply.Append(bytes); };
  SOM_ASSIGN_OR_RETURN(const v1::Map summary, store.maps.Get(request.project().map()));
  const std::string id = ColumnWith(Role::kId, summary);
  const RoleChoices choices = FromApi(request.rows().roles());
  const auto answer = [&](RowBatch batch) {
    std::vector<Column> columns(batch.columns.begin(), batch.columns.end());
    if (InheritRole(Role::kId, id, choices, columns)) batch.columns = columns;
    CountProjectedRows(batch.table.rows());
    return file.Add(batch, batches.file_name(), send, stop);
  };
  while (true) {
    const bool more = request.rows().more();
    SOM_RETURN_IF_ERROR(batches.Add(*request.mutable_rows(), answer));
    if (!more) return reply.Finish();
    if (!batches.is_streaming()) {
      SOM_ASSIGN_OR_RETURN(request, Next(reader));
    } else if (!AwaitNext(reader, request)) {
      return absl::AbortedError("the stream ended before the rows were complete");
    }
  }
}

}  // namespace som::server
