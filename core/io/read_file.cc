// Which format a file has, and the way from its bytes to that format's reader.

#include "core/io/read_file.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "core/base/limits.h"
#include "core/base/parallel.h"
#include "core/data/text.h"
#include "core/io/arrow.h"
#include "core/io/csv.h"
#include "core/io/esom.h"
#include "core/io/fcs.h"
#include "core/io/gzip.h"
#include "core/io/npy.h"
#include "core/io/sompak.h"

namespace som {
namespace {

bool IsText(Format format) {
  return format == Format::kCsv || format == Format::kSompak || format == Format::kLrn ||
         format == Format::kWts;
}

Format NamedFormat(const ReadOptions& options) {
  std::string name = absl::AsciiStrToLower(options.file_name);
  if (name.ends_with(".gz")) name.resize(name.rfind('.'));
  return FormatOfName(name).value_or(Format::kCsv);
}

std::optional<Format> FormatOfSignature(std::string_view bytes) {
  if (bytes.starts_with(kNpyMagic)) return Format::kNpy;
  if (IsFcs(bytes)) return Format::kFcs;
  if (bytes.starts_with(kParquetMagic)) return Format::kParquet;
  if (bytes.starts_with(kArrowMagic) || bytes.starts_with(kArrowStreamMagic)) return Format::kArrow;
  return std::nullopt;
}

// Nothing for text.
std::optional<Format> BinaryFormat(std::string_view bytes, const ReadOptions& options) {
  const Format format =
      options.format.value_or(FormatOfSignature(bytes).value_or(NamedFormat(options)));
  return IsText(format) ? std::nullopt : std::optional(format);
}

Format TextFormat(std::string_view text, const ReadOptions& options) {
  if (options.format) return *options.format;
  const Format named = NamedFormat(options);
  if (named == Format::kLrn || named == Format::kWts) return named;
  if (const std::optional<Format> esom = EsomFormatOf(text)) return *esom;
  return LooksLikeSompak(text, named == Format::kSompak) ? Format::kSompak : Format::kCsv;
}

absl::Status RefuseOtherFormats(std::string_view bytes) {
  constexpr const char* kPacked = "compressed, but not with gzip; unpack it first";
  constexpr std::array<std::pair<std::string_view, const char*>, 8> kSignatures = {{
      {"PK\x03\x04", "a spreadsheet or a ZIP archive; save the table as CSV or .npy"},
      {"\xD0\xCF\x11\xE0", "a spreadsheet; save the table as CSV"},
      {"\x1F\x8B", "compressed twice; unpack it first"},
      {"BZh91AY", kPacked},
      {"\xFD\x37zXZ", kPacked},
      {"\x28\xB5\x2F\xFD", kPacked},
      {"\x89HDF", "in HDF5; save the table as CSV or .npy"},
      {"\x89SOM", "a map file; load it with `som map import`"},
  }};
  for (const auto& [signature, advice] : kSignatures) {
    if (bytes.starts_with(signature)) return Invalid("the file is %s", advice);
  }
  if (const std::optional<Format> format = FormatOfSignature(bytes)) {
    return Invalid("the file's format is %s; check --format", NameOf(*format));
  }
  return absl::OkStatus();
}

bool MeansUtf8(const std::string& encoding) {
  return encoding.empty() || SameName(encoding, "UTF-8");
}

std::string_view WithoutByteOrderMark(std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  return text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

// ValidUtf8Length on all threads.
size_t ValidLengthOfFile(std::string_view bytes) {
  constexpr int64_t kBlockBytes = 2 << 20;
  // A character has at most three bytes after its first, each of the form 10xxxxxx.
  const auto next_character = [&](size_t at) {
    const size_t last = std::min(at + 3, bytes.size());
    while (at > 0 && at < last && (bytes[at] & 0xC0) == 0x80) ++at;
    return at;
  };
  std::vector<size_t> faults(CeilDiv(bytes.size(), kBlockBytes), bytes.size());
  ParallelFor(bytes.size(), kBlockBytes, [&](int64_t begin, int64_t end) {
    const size_t first = next_character(begin);
    const std::string_view block = bytes.substr(first, next_character(end) - first);
    const size_t valid = ValidUtf8Length(block);
    if (valid < block.size()) faults[begin / kBlockBytes] = first + valid;
  });
  return faults.empty() ? 0 : std::ranges::min(faults);
}

// The file as UTF-8.
absl::StatusOr<Bytes> Decode(const Bytes& bytes, const std::string& encoding) {
  SOM_RETURN_IF_ERROR(RefuseOtherFormats(bytes.view));
  Bytes text = bytes;
  bool complete = false;
  if (MeansUtf8(encoding)) {
    text.view = bytes.view.substr(0, ValidLengthOfFile(bytes.view));
    complete = text.view.size() == bytes.view.size();
  } else {
    SOM_ASSIGN_OR_RETURN(Decoded decoded, ToUtf8(bytes.view, encoding));
    text = OwnBytes(std::move(decoded.text));
    complete = decoded.complete;
  }
  if (!complete) return NotText(LineOf(text.view, text.view.substr(text.view.size())), encoding);
  if (text.view.substr(0, 2).find('\0') != std::string_view::npos) return NotText(1, encoding);
  text.view = WithoutByteOrderMark(text.view);
  return text;
}

absl::StatusOr<Codebook> ReadArray(const Bytes& bytes, const ReadOptions& options) {
  SOM_ASSIGN_OR_RETURN(const NpyArray array, ReadNpy(bytes, options.missing));
  Codebook rows{array.table};
  if (array.shape.size() == 3) {
    const auto side = [&](int axis) {
      return static_cast<int32_t>(std::min(array.shape[axis], kMaxUnits + 1));
    };
    rows.size = {side(0), side(1)};
  }
  return rows;
}

absl::StatusOr<Codebook> WithoutGrid(absl::StatusOr<Table> table) {
  if (!table.ok()) return table.status();
  return Codebook{*std::move(table)};
}

absl::StatusOr<Codebook> ReadAs(Format format, const Bytes& bytes, const ReadOptions& options,
                                const FeatureSpace* features) {
  switch (format) {
    case Format::kSompak:
      return ReadSompak(bytes.view, options);
    case Format::kNpy:
      return ReadArray(bytes, options);
    case Format::kLrn:
      return WithoutGrid(ReadLrn(bytes.view, options));
    case Format::kWts:
      return ReadWts(bytes.view, options);
    case Format::kFcs:
      return WithoutGrid(ReadFcs(bytes.view, options, features));
    case Format::kParquet:
      return WithoutGrid(ReadParquet(bytes, options, features));
    case Format::kArrow:
      return WithoutGrid(ReadArrow(bytes, options, features));
    case Format::kCsv:
      break;
  }
  return WithoutGrid(ReadCsv(bytes.view, options, features));
}

}  // namespace

absl::Status NotText(int64_t line, const std::string& encoding) {
  return Invalid(
      "line %d is not %s text; name the file's encoding with --encoding, such as windows-1252 or "
      "UTF-16",
      line, MeansUtf8(encoding) ? "UTF-8" : Quote(encoding));
}

bool IsDelimitedText(std::string_view first_bytes, const ReadOptions& options) {
  return !options.compensate && !BinaryFormat(first_bytes, options) &&
         RefuseOtherFormats(first_bytes).ok() &&
         TextFormat(WithoutByteOrderMark(first_bytes), options) == Format::kCsv;
}

absl::StatusOr<FileContent> ReadFile(Bytes bytes, const ReadOptions& options,
                                     const FeatureSpace* features) {
  if (IsGzip(bytes.view)) {
    SOM_ASSIGN_OR_RETURN(bytes, Inflate(bytes.view));
  }
  if (bytes.view.empty()) return Invalid("the file is empty");
  const std::optional<Format> binary = BinaryFormat(bytes.view, options);
  if (!binary) {
    SOM_ASSIGN_OR_RETURN(bytes, Decode(bytes, options.encoding));
  }
  FileContent content{binary ? *binary : TextFormat(bytes.view, options)};
  if (options.compensate && content.format != Format::kFcs) {
    return Invalid("--compensate is for FCS files, which have the matrix that it needs");
  }
  SOM_ASSIGN_OR_RETURN(content.rows, ReadAs(content.format, bytes, options, features));
  return content;
}

absl::Status InFile(const ReadOptions& options, const absl::Status& status) {
  const std::string& name = options.file_name;
  if (name.empty()) return status;
  const bool is_plain = IsUtf8(name) && std::ranges::none_of(name, absl::ascii_iscntrl);
  return {status.code(),
          absl::StrFormat("%s: %s", is_plain ? name : Quote(name), status.message())};
}

}  // namespace som
