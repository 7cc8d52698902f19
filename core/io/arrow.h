#pragma once

#include <memory>
#include <string_view>

#include "core/io/formats.h"
#include "core/io/result_writer.h"

// Parquet and Arrow files. In a build without the Arrow library, each call is an error that says
// so.
namespace som {

inline constexpr std::string_view kParquetMagic = "PAR1\x15";
inline constexpr std::string_view kArrowMagic{"ARROW1\0\0", 8};
inline constexpr std::string_view kArrowStreamMagic = "\xFF\xFF\xFF\xFF";

// Columns get their roles as those of a CSV file do. Numbers and booleans are numeric, and a column
// of equally long lists of numbers is a column for each place. Strings, dates and times are text.
// Any other column must be ignored, and is then empty.
absl::StatusOr<Table> ReadParquet(const Bytes& bytes, const ReadOptions& options,
                                  const FeatureSpace* features);

// The same for Arrow's file format, which is also Feather's, and for its stream format.
absl::StatusOr<Table> ReadArrow(const Bytes& bytes, const ReadOptions& options,
                                const FeatureSpace* features);

// Writes every column, with nulls for missing values.
absl::Status WriteParquet(const Table& table, ByteSink sink);

absl::StatusOr<std::unique_ptr<ResultWriter>> MakeParquetWriter();

}  // namespace som
