#pragma once

#include <string_view>

#include "core/io/formats.h"

// The text files of SOM_PAK and the SOM Toolbox. A map's units are listed row by row.
namespace som {

// Whether `text` starts as such a file does. A column of whole numbers could be either this or CSV,
// and then the file's name decides.
bool LooksLikeSompak(std::string_view text, bool has_sompak_name);

// The rows in the file's order, and the grid if the header gives one. `text` is UTF-8.
absl::StatusOr<Codebook> ReadSompak(std::string_view text, const ReadOptions& options);

// Writes the rows in their order, under a map's header if `map` is given.
absl::Status WriteSompak(const Table& table, const Map* map, ByteSink sink);

}  // namespace som
