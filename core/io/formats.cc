#include "core/io/formats.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/ascii.h"
#include "core/base/limits.h"
#include "core/data/roles.h"
#include "core/data/text.h"
#include "core/io/csv.h"
#include "core/io/npy.h"
#include "core/io/read_file.h"
#include "core/io/sompak.h"

namespace som {
namespace {

constexpr const char* kGzip = "compressed with gzip; unpack it first";
constexpr const char* kFcs = "in FCS, a format that is not read; save the events as CSV or .npy";

// By name, since some of these would pass for delimited text.
absl::Status RefuseOtherEndings(const std::string& file_name) {
  constexpr std::array<std::pair<std::string_view, const char*>, 4> kEndings = {{
      {".lrn", "in ESOM's .lrn, a format that is not read; save the rows as CSV, without the key"},
      {".wts", "in ESOM's .wts, a format that is not read; save the codebook as CSV or .npy"},
      {".fcs", kFcs},
      {".gz", kGzip},
  }};
  const std::string name = absl::AsciiStrToLower(file_name);
  for (const auto& [ending, advice] : kEndings) {
    if (name.ends_with(ending)) return Invalid("the file is %s", advice);
  }
  return absl::OkStatus();
}

absl::Status RefuseOtherFormats(std::string_view bytes) {
  constexpr std::array<std::pair<std::string_view, const char*>, 9> kSignatures = {{
      {"PK\x03\x04", "a spreadsheet or a ZIP archive; save the table as CSV or .npy"},
      {"\xD0\xCF\x11\xE0", "a spreadsheet; save the table as CSV"},
      {"\x1F\x8B", kGzip},
      {"FCS2.0    ", kFcs},
      {"FCS3.0    ", kFcs},
      {"FCS3.1    ", kFcs},
      {"FCS3.2    ", kFcs},
      {"PAR1\x15", "in Parquet; save the table as CSV or .npy"},
      {kNpyMagic, "a .npy array; check --format"},
  }};
  for (const auto& [signature, advice] : kSignatures) {
    if (bytes.starts_with(signature)) return Invalid("the file is %s", advice);
  }
  return absl::OkStatus();
}

// The file as UTF-8, without a byte order mark.
absl::StatusOr<Bytes> Decode(const Bytes& bytes, const std::string& encoding) {
  SOM_RETURN_IF_ERROR(RefuseOtherFormats(bytes.view));
  Bytes text = bytes;
  bool complete = false;
  const bool is_utf8 = encoding.empty() || SameName(encoding, "UTF-8");
  if (is_utf8) {
    text.view = bytes.view.substr(0, ValidUtf8Length(bytes.view));
    complete = text.view.size() == bytes.view.size();
  } else {
    SOM_ASSIGN_OR_RETURN(Decoded decoded, ToUtf8(bytes.view, encoding));
    text = OwnBytes(std::move(decoded.text));
    complete = decoded.complete;
  }
  if (!complete || text.view.substr(0, 2).find('\0') != std::string_view::npos) {
    return Invalid(
        "line %d is not %s text; name the file's encoding with --encoding, such as windows-1252 or "
        "UTF-16",
        complete ? 1 : LineOf(text.view, text.view.substr(text.view.size())),
        is_utf8 ? "UTF-8" : Quote(encoding));
  }
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.view.starts_with(kByteOrderMark)) text.view.remove_prefix(kByteOrderMark.size());
  return text;
}

absl::StatusOr<FileContent> ReadArray(const Bytes& bytes, const ReadOptions& options) {
  SOM_ASSIGN_OR_RETURN(const NpyArray array, ReadNpy(bytes, options.missing));
  FileContent content{Format::kNpy};
  SOM_ASSIGN_OR_RETURN(content.rows.vectors, array.table.WithRoles(options.roles));
  if (array.shape.size() == 3) {
    const auto side = [&](int axis) {
      return static_cast<int32_t>(std::min(array.shape[axis], kMaxUnits + 1));
    };
    content.rows.size = {side(0), side(1)};
  }
  return content;
}

}  // namespace

absl::StatusOr<Format> FormatOfName(const std::string& file_name) {
  constexpr std::array<std::pair<std::string_view, Format>, 5> kEndings = {{
      {".csv", Format::kCsv},
      {".npy", Format::kNpy},
      {".cod", Format::kSompak},
      {".dat", Format::kSompak},
      {".data", Format::kSompak},
  }};
  const std::string name = absl::AsciiStrToLower(file_name);
  for (const auto& [ending, format] : kEndings) {
    if (name.ends_with(ending)) return format;
  }
  return Invalid("%s names no known format; end it in .csv, .npy, .cod, .dat or .data",
                 Quote(file_name));
}

absl::StatusOr<FileContent> ReadFile(const Bytes& bytes, const ReadOptions& options,
                                     const FeatureSpace* features) {
  if (bytes.view.empty()) return Invalid("the file is empty");
  if (!options.format) SOM_RETURN_IF_ERROR(RefuseOtherEndings(options.file_name));
  const Format named = FormatOfName(options.file_name).value_or(Format::kCsv);
  if (options.format ? options.format == Format::kNpy
                     : named == Format::kNpy || bytes.view.starts_with(kNpyMagic)) {
    return ReadArray(bytes, options);
  }
  SOM_ASSIGN_OR_RETURN(const Bytes text, Decode(bytes, options.encoding));
  FileContent content;
  if (options.format ? options.format == Format::kSompak
                     : LooksLikeSompak(text.view, named == Format::kSompak)) {
    content.format = Format::kSompak;
    SOM_ASSIGN_OR_RETURN(content.rows, ReadSompak(text.view, options));
  } else {
    SOM_ASSIGN_OR_RETURN(content.rows.vectors, ReadCsv(text.view, options, features));
  }
  return content;
}

absl::Status InFile(const ReadOptions& options, const absl::Status& status) {
  const std::string& name = options.file_name;
  if (name.empty()) return status;
  const bool is_plain = IsUtf8(name) && std::ranges::none_of(name, absl::ascii_iscntrl);
  return {status.code(),
          absl::StrFormat("%s: %s", is_plain ? name : Quote(name), status.message())};
}

absl::StatusOr<Table> ReadTable(const Bytes& bytes, const ReadOptions& options,
                                const FeatureSpace* features) {
  absl::StatusOr<FileContent> content = ReadFile(bytes, options, features);
  if (!content.ok()) return InFile(options, content.status());
  if (content->format == Format::kNpy && content->rows.size) {
    return InFile(options, Invalid("the array has 3 axes; reshape it to rows x columns"));
  }
  return WithoutRowNumbers(content->rows.vectors, options.roles, features);
}

absl::Status WriteTable(const Table& table, Format format, ByteSink sink) {
  if (format == Format::kCsv) return WriteCsv(table, sink);
  if (table.ColumnsWith(Role::kFeature).empty()) {
    return Invalid("the table has no features, so only CSV can hold it");
  }
  return format == Format::kNpy ? WriteNpy(table, sink) : WriteSompak(table, nullptr, sink);
}

}  // namespace som
