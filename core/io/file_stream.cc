#include "core/io/file_stream.h"

#include <algorithm>
#include <utility>

#include "core/base/enum_names.h"
#include "core/base/parallel.h"
#include "core/data/text.h"
#include "core/io/read_file.h"

namespace som {
namespace {

constexpr size_t kSignatureBytes = 2;
constexpr size_t kTopBytes = 1 << 20;

size_t BatchBytes() {
  constexpr size_t kBytesPerThread = 2 << 20;
  constexpr int kMostThreads = 16;
  return kBytesPerThread * std::min(ThreadCount(), kMostThreads);
}

bool IsUtf8Named(const std::string& encoding) {
  return encoding.empty() || SameName(encoding, "UTF-8");
}

// False for the likes of UTF-16, which cannot be cut at a byte that looks like a line end.
bool HasPlainLineEnds(const std::string& encoding) {
  const absl::StatusOr<Decoded> decoded = ToUtf8("\r\n", encoding);
  return decoded.ok() && decoded->text == "\r\n";
}

}  // namespace

absl::Status FileStream::Add(std::string_view bytes, BatchSink sink) {
  if (!began_) {
    signature_ += bytes;
    if (signature_.size() < kSignatureBytes) return absl::OkStatus();
    began_ = true;
    if (IsGzip(signature_)) inflater_.emplace();
    return Add(std::exchange(signature_, {}), sink);
  }
  if (declined_) return absl::OkStatus();
  if (!inflater_) return AddInflated(bytes, sink);
  absl::Status ours;
  const absl::Status inflated = inflater_->Add(bytes, [&](std::string_view piece) {
    ours = AddInflated(piece, sink);
    return declined_ ? absl::CancelledError() : ours;
  });
  return declined_ || !ours.ok() || inflated.ok() ? ours : InFile(options_, inflated);
}

absl::Status FileStream::AddInflated(std::string_view bytes, BatchSink sink) {
  top_ += bytes.substr(0, kTopBytes - top_.size());
  if (IsUtf8Named(options_.encoding)) {
    csv_.Append(bytes);
  } else {
    encoded_ += bytes;
  }
  // Doubling keeps a record that goes on and on from being searched again and again.
  const size_t enough = has_given_rows() ? BatchBytes() : kTopBytes;
  const bool is_due = csv_.text().size() + encoded_.size() >= std::max(enough, 2 * held_);
  return is_due ? FlushText(false, sink) : absl::OkStatus();
}

absl::Status FileStream::Decode(bool ended) {
  if (encoded_.empty() || (!ended && !HasPlainLineEnds(options_.encoding))) return absl::OkStatus();
  const size_t size = ended ? encoded_.size() : encoded_.find_last_of("\r\n") + 1;
  SOM_ASSIGN_OR_RETURN(const Decoded decoded,
                       ToUtf8(std::string_view(encoded_).substr(0, size), options_.encoding));
  encoded_.erase(0, size);
  csv_.Append(decoded.text);
  return decoded.complete ? absl::OkStatus() : NotText(csv_.EndLine(), options_.encoding);
}

absl::Status FileStream::FlushText(bool ended, BatchSink sink) {
  if (!has_given_rows()) {
    // A file of some other kind may only show itself in its later lines.
    const bool has_line = top_.find_first_of("\r\n") != std::string::npos;
    if (!ended && !has_line && top_.size() < kTopBytes) return absl::OkStatus();
    declined_ = top_.empty() || !IsDelimitedText(top_, options_);
    if (declined_) return absl::OkStatus();
  }
  if (const absl::Status decoded = Decode(ended); !decoded.ok()) return InFile(options_, decoded);
  SOM_RETURN_IF_ERROR(csv_.Flush(ended, sink));
  held_ = csv_.text().size() + encoded_.size();
  if (std::ssize(encoded_) <= kMaxLineBytes) return absl::OkStatus();
  return InFile(options_, Invalid("over %d MiB of this %s text cannot be cut into lines; save it "
                                  "as UTF-8",
                                  kMaxLineBytes >> 20, Quote(options_.encoding)));
}

absl::Status FileStream::Flush(bool ended, BatchSink sink) {
  if (ended && !began_) declined_ = true;
  if (declined_) return absl::OkStatus();
  if (ended && inflater_) {
    if (const absl::Status end = inflater_->Finish(); !end.ok()) return InFile(options_, end);
  }
  return FlushText(ended, sink);
}

}  // namespace som
