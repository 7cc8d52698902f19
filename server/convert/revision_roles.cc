#include "server/convert/revision_roles.h"

#include "server/convert/enums.h"

namespace som::server {

std::string ColumnWith(Role role, const v1::Map& revision) {
  for (const v1::Column& column : revision.columns().first()) {
    if (column.role() == ApiEnum<v1::Role>(role)) return column.name();
  }
  return "";
}

}  // namespace som::server
