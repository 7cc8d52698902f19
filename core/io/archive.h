#pragma once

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

absl::Status SaveMap(const Map& map, ByteSink sink);
absl::StatusOr<Map> LoadMap(const Bytes& bytes);

}  // namespace som
