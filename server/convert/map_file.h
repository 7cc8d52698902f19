#pragma once

#include "core/io/archive.h"
#include "server/store/maps.h"

// A whole revision as one file, to move between servers.
namespace som::server {

absl::Status WriteMapFile(const Map& map, const Past& past, ByteSink sink);

struct WholeRevision {
  Map map;
  Past past;  // Without a name, a number, tags or a job, which meant something on another server.
};

// Trusts nothing in the file. Whatever is wrong with it is INVALID_ARGUMENT, unless it is too new.
absl::StatusOr<WholeRevision> ReadMapFile(const Bytes& bytes);

}  // namespace som::server
