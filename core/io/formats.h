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

enum class Format { kCsv, kSompak, kNpy };
constexpr EnumNames<3> NamesOf(Format) { return {"csv", "sompak", "npy"}; }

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

// Several files' rows as one table, in order. They must have the same columns.
absl::StatusOr<Table> Concatenate(std::span<const Table> tables);

// Reads prototypes from `.cod`, `.npy` or `.csv`, and puts them in unit order.
absl::StatusOr<Codebook> ReadCodebook(const Bytes& bytes, const ReadOptions& options);

// CSV holds every column, SOM_PAK text all but the ignored ones, and `.npy` the features.
absl::Status WriteTable(const Table& table, Format format, ByteSink sink);

// Writes the prototypes, in original units unless `normalized`.
absl::Status WriteCodebook(const Map& map, Format format, bool normalized, ByteSink sink);

}  // namespace som
