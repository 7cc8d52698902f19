#pragma once

#include <string>

#include "core/data/table.h"
#include "som/v1/map_service.pb.h"

namespace som::server {

// The column that was the id or the weight in a revision's training. Empty if none had a name.
std::string ColumnWith(Role role, const v1::Map& revision);

}  // namespace som::server
