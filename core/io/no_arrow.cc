// Takes the place of core/io/arrow in a build without the Arrow library.

#include "core/io/arrow.h"

namespace som {
namespace {

absl::Status Lacking(const char* action) {
  return Invalid(
      "this server was built without Arrow, so it cannot %s; use CSV or .npy, or the server of "
      "somd's container image",
      action);
}

}  // namespace

absl::StatusOr<Table> ReadParquet(const Bytes& /*bytes*/, const ReadOptions& /*options*/,
                                  const FeatureSpace* /*features*/) {
  return Lacking("read Parquet files");
}

absl::StatusOr<Table> ReadArrow(const Bytes& /*bytes*/, const ReadOptions& /*options*/,
                                const FeatureSpace* /*features*/) {
  return Lacking("read Arrow files");
}

absl::Status WriteParquet(const Table& /*table*/, ByteSink /*sink*/) {
  return Lacking("write Parquet files");
}

absl::StatusOr<std::unique_ptr<ResultWriter>> MakeParquetWriter() {
  return Lacking("write Parquet files");
}

}  // namespace som
