#include "core/io/gzip.h"

#include <zlib.h>

#include <algorithm>
#include <cstring>
#include <new>

#include "core/base/buffer.h"
#include "core/base/limits.h"

namespace som {
namespace {

constexpr size_t kPieceBytes = 1 << 20;

void Close(z_stream* stream) {
  inflateEnd(stream);
  delete stream;
}

// The size that the file's last member gives for itself, modulo 4 GiB.
int64_t DeclaredSize(std::string_view bytes) {
  uint32_t size = 0;
  if (bytes.size() >= sizeof(size)) std::memcpy(&size, &bytes.back() - 3, sizeof(size));
  return size;
}

}  // namespace

Inflater::Inflater() : stream_(new z_stream{}, Close), piece_(kPieceBytes, '\0') {
  constexpr int kGzipWrapper = 16;
  if (inflateInit2(stream_.get(), kGzipWrapper + MAX_WBITS) != Z_OK) throw std::bad_alloc();
}

absl::Status Inflater::Add(std::string_view bytes, ByteSink sink) {
  z_stream& stream = *stream_;
  for (bool has_output = false; !bytes.empty() || has_output;) {
    if (between_members_) {
      // Tapes and some archivers pad with zeros.
      bytes.remove_prefix(std::min(bytes.find_first_not_of('\0'), bytes.size()));
      if (bytes.empty()) break;
      inflateReset(&stream);
    }
    const size_t offered = std::min(bytes.size(), kPieceBytes);
    stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
    stream.avail_in = offered;
    stream.next_out = reinterpret_cast<Bytef*>(piece_.data());
    stream.avail_out = piece_.size();
    const int result = inflate(&stream, Z_NO_FLUSH);
    if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR) {
      return Invalid("the gzip data is damaged (%s); compress or copy the file again",
                     stream.msg != nullptr ? stream.msg : zError(result));
    }
    bytes.remove_prefix(offered - stream.avail_in);
    between_members_ = result == Z_STREAM_END;
    has_output = stream.avail_out == 0;
    const size_t size = piece_.size() - stream.avail_out;
    if (size > 0) SOM_RETURN_IF_ERROR(sink({piece_.data(), size}));
  }
  return absl::OkStatus();
}

absl::Status Inflater::Finish() const {
  if (between_members_) return absl::OkStatus();
  return Invalid("the gzip data is cut short; compress or copy the file again");
}

absl::StatusOr<Bytes> Inflate(std::string_view bytes) {
  const int64_t limit =
      std::clamp(kMaxInflation * std::ssize(bytes), kFreelyInflatedBytes, kMaxInflatedBytes);
  const auto content = std::make_shared<Buffer<char>>();
  // Only a hint: the last bytes of a file that is cut short are no size.
  content->reserve(std::min(DeclaredSize(bytes), 16 * std::ssize(bytes)));
  Inflater inflater;
  SOM_RETURN_IF_ERROR(inflater.Add(bytes, [&](std::string_view piece) {
    const size_t before = content->size();
    if (static_cast<int64_t>(before + piece.size()) > limit) {
      return Invalid("the file inflates past the limit of %d MiB for its size; unpack it first",
                     limit >> 20);
    }
    content->resize(before + piece.size());
    std::memcpy(content->data() + before, piece.data(), piece.size());
    return absl::OkStatus();
  }));
  SOM_RETURN_IF_ERROR(inflater.Finish());
  return Bytes{{content->data(), content->size()}, content};
}

}  // namespace som
