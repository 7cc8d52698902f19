#pragma once

#include <optional>
#include <span>
#include <string>

#include "core/base/enum_names.h"
#include "core/base/status.h"
#include "core/data/feature_space.h"
#include "core/data/table.h"
#include "core/io/bytes.h"
#include "core/map/map.h"

// Users' files, read and written.
namespace som {

enum class Format { kCsv, kSompak, kNpy, kLrn, kWts, kFcs, kParquet, kArrow };
constexpr EnumNames<8> NamesOf(Format) {
  return {"csv", "sompak", "npy", "lrn", "wts", "fcs", "parquet", "arrow"};
}

// The format that a file name's ending stands for. The error lists the endings that are known.
absl::StatusOr<Format> FormatOfName(const std::string& file_name);

// What is unset is found from the file.
struct ReadOptions {
  std::string file_name;  // Starts each message, and hints at the format. Never opened.
  std::optional<Format> format;
  std::optional<bool> header;
  std::optional<char> delimiter;
  std::optional<char> decimal_mark;
  std::string encoding = "UTF-8";
  std::vector<std::string> missing;  // Markers of a missing value, besides the usual ones.
  bool compensate = false;           // Undoes the spillover between an FCS file's channels.
  RoleChoices roles;
};

// Reads rows. An error names the line and column, and the option that settles the matter.
// For rows that are to be placed on a map, pass its `features`: those columns must then be numeric,
// and the other columns may hold anything.
absl::StatusOr<Table> ReadTable(const Bytes& bytes, const ReadOptions& options,
                                const FeatureSpace* features = nullptr);

struct InputFile {
  Bytes bytes;
  ReadOptions options;
};

// The same for several files, with the first one's roles. If there is more than one, an ignored
// last column has each row's file. It is called kFileColumn, with `_` added while that is taken.
inline constexpr std::string_view kFileColumn = "file";
absl::StatusOr<Table> ReadTables(std::span<const InputFile> files,
                                 const FeatureSpace* features = nullptr);

// Whether ReadTable would take a file that starts so, once it is inflated, for delimited text.
bool IsDelimitedText(std::string_view first_bytes, const ReadOptions& options);

// The error for bytes that `encoding` does not allow.
absl::Status NotText(int64_t line, const std::string& encoding);

// Several tables' rows in order. They must have the same columns, in any order if they have names.
absl::StatusOr<Table> Concatenate(std::span<const Table> tables);

// Reads prototypes in any format, and puts them in unit order.
absl::StatusOr<Codebook> ReadCodebook(const Bytes& bytes, const ReadOptions& options);

// CSV and Parquet hold every column, SOM_PAK text all but the ignored ones, and the others the
// features.
absl::Status WriteTable(const Table& table, Format format, ByteSink sink);

// Writes the prototypes, in original units unless `normalized`.
absl::Status WriteCodebook(const Map& map, Format format, bool normalized, ByteSink sink);

}  // namespace som
