#include "core/io/formats.h"

#include <array>
#include <utility>

#include "absl/strings/ascii.h"
#include "core/data/text.h"
#include "core/io/arrow.h"
#include "core/io/csv.h"
#include "core/io/esom.h"
#include "core/io/npy.h"
#include "core/io/sompak.h"

namespace som {

absl::StatusOr<Format> FormatOfName(const std::string& file_name) {
  constexpr std::array<std::pair<std::string_view, Format>, 14> kEndings = {{
      {".csv", Format::kCsv},
      {".npy", Format::kNpy},
      {".cod", Format::kSompak},
      {".dat", Format::kSompak},
      {".data", Format::kSompak},
      {".lrn", Format::kLrn},
      {".wts", Format::kWts},
      {".fcs", Format::kFcs},
      {".parquet", Format::kParquet},
      {".pq", Format::kParquet},
      {".arrow", Format::kArrow},
      {".arrows", Format::kArrow},
      {".feather", Format::kArrow},
      {".ipc", Format::kArrow},
  }};
  const std::string name = absl::AsciiStrToLower(file_name);
  for (const auto& [ending, format] : kEndings) {
    if (name.ends_with(ending)) return format;
  }
  return Invalid(
      "%s names no known format; end it in .csv, .npy, .parquet, .cod, .dat, .data, .lrn or .wts",
      Quote(file_name));
}

absl::Status WriteTable(const Table& table, Format format, ByteSink sink) {
  if (format == Format::kFcs || format == Format::kArrow) {
    return Invalid("the format %s is read but not written; use .csv, .npy or .parquet",
                   NameOf(format));
  }
  if (format == Format::kWts) return Invalid("a .wts file holds a codebook; use .lrn for rows");
  if (format == Format::kCsv) return WriteCsv(table, sink);
  if (format == Format::kParquet) return WriteParquet(table, sink);
  if (table.ColumnsWith(Role::kFeature).empty()) {
    return Invalid("the table has no features, so only CSV can hold it");
  }
  if (format == Format::kLrn) return WriteLrn(table, sink);
  return format == Format::kNpy ? WriteNpy(table, sink) : WriteSompak(table, nullptr, sink);
}

}  // namespace som
