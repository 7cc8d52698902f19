#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/base/status.h"
#include "core/data/table.h"
#include "core/io/bytes.h"
#include "core/map/map.h"

// Our own files, which keep a table or a map whole. They are versioned and checksummed: damage is
// DATA_LOSS, and a newer version is FAILED_PRECONDITION.
namespace som {

absl::Status SaveTable(const Table& table, ByteSink sink);
// The table's numbers share the memory of `bytes`.
absl::StatusOr<Table> LoadTable(const Bytes& bytes);

// What a map file holds of the map's past, so that a revision can move between servers whole.
struct MapRecord {
  std::string summary;         // The server's, as it serialised it.
  std::vector<double> epochs;  // kEpochFigures for each.
  std::vector<int64_t> hits;   // One a unit, or none.

  // Phase, steps, radius, rate, quantization error and change. NaN where there is none.
  static constexpr int64_t kEpochFigures = 6;
};

absl::Status SaveMap(const Map& map, ByteSink sink, const MapRecord& record = {});
// Trusts nothing in the file. Fills `record` unless it is null.
absl::StatusOr<Map> LoadMap(const Bytes& bytes, MapRecord* record = nullptr);

// Whether the file starts as ours do.
bool IsArchive(const Bytes& bytes);

}  // namespace som
