#pragma once

#include <memory>
#include <optional>
#include <stop_token>

#include "core/analysis/classify.h"
#include "server/api/calls.h"
#include "server/convert/enums.h"

// What the handlers that put rows on a map share.
namespace som::server {

// What the first message of a call settles.
struct Query {
  std::shared_ptr<const Projector> projector;
  Device device = Device::kAuto;
  std::stop_token stop;

  const Map& map() const { return projector->map(); }
  const Grid& grid() const { return map().grid; }
  absl::StatusOr<Table> Read(const Upload& rows) const { return rows.ToTable(&map().features); }
  absl::StatusOr<Matches> Winners(const Table& table) const {
    return projector->Project(table, 1, device, stop);
  }

  // The column of `table` with its true classes. A label column that `rows` chooses comes first.
  std::optional<int64_t> ClassColumn(const v1::Rows& rows, const Table& table) const {
    if (rows.roles().labels().empty()) return FindClassColumn(map(), table);
    return table.ColumnsWith(Role::kLabel).at(0);
  }
};

template <typename Request>
absl::StatusOr<Query> Begin(Store& store, const Request& request,
                            const std::stop_token& stop = {}) {
  Query query{.stop = stop};
  SOM_ASSIGN_OR_RETURN(query.projector, store.maps.Open(request.map()));
  SOM_RETURN_IF_ERROR(ReadEnum(request.device(), query.device));
  return query;
}

// Names the request's revision by number, so that all that is read later is of the same one.
template <typename Request>
absl::Status PinRevision(Store& store, Request& request) {
  SOM_ASSIGN_OR_RETURN(const Revision revision, store.maps.Find(request.map()));
  request.set_map(ReferenceTo(revision));
  return absl::OkStatus();
}

template <typename Request>
absl::StatusOr<Table> ReceiveTable(Store& store, const Query& query, const Request& first,
                                   Reader<Request>& reader) {
  SOM_ASSIGN_OR_RETURN(const Upload rows, Receive(store, first, reader));
  return query.Read(rows);
}

}  // namespace som::server
