#include "core/io/container.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "core/base/buffer.h"
#include "core/base/parallel.h"
#include "core/data/text.h"
#include "core/io/archive.h"
#include "nlohmann/json.hpp"

#define XXH_INLINE_ALL
#include "xxhash.h"

namespace som {
namespace {

static_assert(std::endian::native == std::endian::little,
              "arrays are stored as they are in memory");

constexpr std::string_view kMagic("\x89SOM\r\n\x1a\n", 8);
constexpr uint32_t kVersion = 1;
constexpr uint32_t kLongestHeader = 4 << 20;  // Parsed, it takes many times its size.
constexpr int64_t kAlignment = 64;
constexpr int64_t kChecksumBlock = int64_t{4} << 20;

struct Preface {
  std::array<char, 8> magic;
  uint32_t version;
  uint32_t header_size;
};

// The hash of the blocks' hashes, which threads can share. The pieces count as one run of bytes.
uint64_t Checksum(std::span<const std::string_view> pieces) {
  std::vector<int64_t> starts = {0};
  for (const std::string_view piece : pieces) starts.push_back(starts.back() + piece.size());
  std::vector<uint64_t> hashes(CeilDiv(starts.back(), kChecksumBlock));
  ParallelFor(starts.back(), kChecksumBlock, [&](int64_t begin, int64_t end) {
    XXH3_state_t state{};
    XXH3_64bits_reset(&state);
    size_t piece = std::ranges::upper_bound(starts, begin) - starts.begin() - 1;
    for (int64_t at = begin; at < end; ++piece) {
      const std::string_view part = pieces[piece].substr(at - starts[piece], end - at);
      XXH3_64bits_update(&state, part.data(), part.size());
      at += std::ssize(part);
    }
    hashes[begin / kChecksumBlock] = XXH3_64bits_digest(&state);
  });
  return XXH3_64bits(hashes.data(), hashes.size() * sizeof(uint64_t));
}

std::string_view PaddingAfter(int64_t size) {
  static constexpr std::array<char, kAlignment> kZeros{};
  return {kZeros.data(), static_cast<size_t>(RoundUp(size, kAlignment) - size)};
}

Bytes Aligned(const Bytes& bytes) {
  if (reinterpret_cast<uintptr_t>(bytes.view.data()) % alignof(double) == 0) return bytes;
  const auto copy = std::make_shared<Buffer<char>>(bytes.view.begin(), bytes.view.end());
  return {{copy->data(), copy->size()}, copy};
}

}  // namespace

bool IsArchive(const Bytes& bytes) { return bytes.view.starts_with(kMagic); }

void ContainerWriter::AddStrings(const std::string& name,
                                 const std::vector<std::string_view>& strings) {
  std::string& joined = copies_.emplace_back();
  std::vector<uint64_t> ends;
  ends.reserve(strings.size());
  for (const std::string_view text : strings) ends.push_back(joined.append(text).size());
  arrays_[name].push_back(joined);
  Add(name + ".ends", ends);
}

absl::Status ContainerWriter::Write(ByteSink sink) const {
  nlohmann::json header = {{"arrays", nlohmann::json::object()}};
  for (const auto& field : fields_) {
    std::visit([&](const auto& value) { header[field.first] = value; }, field.second);
  }
  std::vector<std::string_view> pieces(3);  // The preface, the header and its padding come first.
  int64_t offset = 0;
  for (const auto& [name, parts] : arrays_) {
    int64_t size = 0;
    for (const std::string_view part : parts) size += std::ssize(pieces.emplace_back(part));
    header["arrays"][name] = {offset, size};
    offset += size + std::ssize(pieces.emplace_back(PaddingAfter(size)));
  }
  const std::string json = header.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  Preface preface{.version = kVersion, .header_size = static_cast<uint32_t>(json.size())};
  std::ranges::copy(kMagic, preface.magic.begin());
  pieces[0] = BytesOf(std::span(&preface, 1));
  pieces[1] = json;
  pieces[2] = PaddingAfter(sizeof(preface) + json.size());
  std::erase(pieces, std::string_view());

  const uint64_t checksum = Checksum(pieces);
  for (const std::string_view piece : pieces) SOM_RETURN_IF_ERROR(sink(piece));
  return sink(BytesOf(std::span(&checksum, 1)));
}

absl::StatusOr<ContainerReader> ContainerReader::Open(const Bytes& bytes, const std::string& kind) {
  Preface preface{};
  uint64_t checksum = 0;
  if (bytes.view.size() < sizeof(preface) + sizeof(checksum) || !IsArchive(bytes)) {
    return absl::DataLossError("the file is not a saved " + kind + ", or its start is damaged");
  }
  std::memcpy(&preface, bytes.view.data(), sizeof(preface));
  if (preface.version > kVersion) {
    return absl::FailedPreconditionError(absl::StrFormat(
        "the file has format version %d, and this somd reads version %d; upgrade it",
        preface.version, kVersion));
  }
  ContainerReader reader;
  reader.bytes_ = Aligned(bytes);
  const std::string_view body = reader.bytes_.view.substr(0, bytes.view.size() - sizeof(checksum));
  std::memcpy(&checksum, body.data() + body.size(), sizeof(checksum));
  if (checksum != Checksum({&body, 1})) {
    return absl::DataLossError("the file is cut short or damaged: its checksum does not match");
  }
  const size_t data_start = RoundUp(sizeof(preface) + preface.header_size, kAlignment);
  if (preface.header_size > kLongestHeader || data_start > body.size()) return Damaged("header");
  SOM_RETURN_IF_ERROR(reader.ReadHeader(body.substr(sizeof(preface), preface.header_size),
                                        body.substr(data_start)));
  SOM_ASSIGN_OR_RETURN(const std::string found, reader.Text("kind"));
  if (found != kind) return Invalid("the file holds a %s, not a %s", Quote(found), kind);
  return reader;
}

absl::Status ContainerReader::ReadHeader(std::string_view json, std::string_view data) {
  const auto header = nlohmann::json::parse(json, nullptr, /*allow_exceptions=*/false);
  if (!header.is_object() || !header.contains("arrays") || !header["arrays"].is_object()) {
    return Damaged("header");
  }
  for (const auto& [name, value] : header.items()) {
    if (value.is_string()) fields_[name] = value.get<std::string>();
    if (value.is_number_integer()) fields_[name] = value.get<int64_t>();
  }
  for (const auto& [name, place] : header["arrays"].items()) {
    if (!place.is_array() || place.size() != 2 || !place[0].is_number_unsigned() ||
        !place[1].is_number_unsigned()) {
      return Damaged(name);
    }
    const auto offset = place[0].get<uint64_t>();
    const auto size = place[1].get<uint64_t>();
    if (offset % kAlignment != 0 || offset > data.size() || size > data.size() - offset) {
      return Damaged(name);
    }
    arrays_[name] = data.substr(offset, size);
  }
  return absl::OkStatus();
}

absl::StatusOr<int64_t> ContainerReader::Count(const std::string& name, int64_t limit) const {
  const auto field = fields_.find(name);
  const auto* count = field == fields_.end() ? nullptr : std::get_if<int64_t>(&field->second);
  if (count == nullptr || *count < 0 || *count > limit) return Damaged(name);
  return *count;
}

absl::StatusOr<std::string> ContainerReader::Text(const std::string& name) const {
  const auto field = fields_.find(name);
  const auto* text = field == fields_.end() ? nullptr : std::get_if<std::string>(&field->second);
  if (text == nullptr) return Damaged(name);
  return *text;
}

absl::StatusOr<std::vector<std::string>> ContainerReader::Strings(const std::string& name) const {
  SOM_ASSIGN_OR_RETURN(const std::span<const char> joined, Array<char>(name));
  SOM_ASSIGN_OR_RETURN(const std::span<const uint64_t> ends, Array<uint64_t>(name + ".ends"));
  std::vector<std::string> strings;
  strings.reserve(ends.size());
  uint64_t begin = 0;
  for (const uint64_t end : ends) {
    if (end < begin || end > joined.size()) return Damaged(name);
    if (!IsUtf8(strings.emplace_back(joined.data() + begin, end - begin))) return Damaged(name);
    begin = end;
  }
  return strings;
}

absl::Status ContainerReader::Damaged(const std::string& part) {
  return absl::DataLossError("the file is damaged: its part " + Quote(part) +
                             " is absent or wrong");
}

absl::Status ContainerReader::Unknown(const std::string& name, const std::string& value) {
  return absl::FailedPreconditionError(absl::StrFormat(
      "the file has %s %s, which this somd does not know; upgrade it", name, Quote(value)));
}

}  // namespace som
