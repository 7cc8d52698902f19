#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/io/formats.h"

// The text files of the Databionic ESOM Tools and somoclu. Units are listed row by row.
namespace som {

// kLrn or kWts, if `text` starts as such a file does.
std::optional<Format> EsomFormatOf(std::string_view text);

// `text` is UTF-8. The key becomes the id, and only columns of type 1 are features.
absl::StatusOr<Table> ReadLrn(std::string_view text, const ReadOptions& options);
// The units in the file's order.
absl::StatusOr<Codebook> ReadWts(std::string_view text, const ReadOptions& options);

// Writes the features, behind the ids if they are distinct whole numbers and else a count from 1.
absl::Status WriteLrn(const Table& table, ByteSink sink);
// `units` is in the file's order.
absl::Status WriteWts(const Table& units, const Grid& grid, ByteSink sink);

// A `.bm` file has this, and then a line for each row with its winner. All count from 0.
std::string BmHeader(const Grid& grid, int64_t rows);
void AppendBmLine(int64_t row_index, Cell cell, std::string& out);

// One height a unit, as rows x columns of the grid.
absl::Status WriteUmx(MatrixSpan<const double> unit_heights, ByteSink sink);

}  // namespace som
