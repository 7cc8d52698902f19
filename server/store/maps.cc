#include "server/store/maps.h"

#include <utility>

#include "core/io/archive.h"
#include "server/convert/labels.h"
#include "server/convert/summaries.h"
#include "server/store/names.h"
#include "server/store/page.h"

namespace som::server {

absl::StatusOr<v1::Map> Maps::Add(const Map& map, v1::Map summary, const std::string& request_id) {
  return AddWithPast(map, {.summary = std::move(summary)}, request_id);
}

absl::StatusOr<v1::Map> Maps::AddWithPast(const Map& map, Past past,
                                          const std::string& request_id) {
  SOM_ASSIGN_OR_RETURN(StagedRevision staged, Stage(map, std::move(past.summary)));
  staged.history = std::move(past.history);
  staged.hits = std::move(past.hits);
  return Publish(std::move(staged), request_id);
}

absl::StatusOr<v1::Map> Maps::AddRelabelled(const std::string& earlier, const Map& map,
                                            const std::string& request_id) {
  SOM_ASSIGN_OR_RETURN(Past past, PastOf(earlier));
  return AddWithPast(map, std::move(past), request_id);
}

absl::StatusOr<v1::Map> Maps::Publish(StagedRevision staged, const std::string& request_id) {
  Database& catalog = folder_.catalog();
  std::vector<Database::Row> earlier;
  SOM_RETURN_IF_ERROR(catalog.Transact([&]() -> absl::Status {
    SOM_ASSIGN_OR_RETURN(
        earlier, catalog.Query("SELECT summary FROM revisions WHERE request_id = ?1 AND ?1 != ''",
                               {request_id}));
    return earlier.empty() ? Insert(staged, request_id) : absl::OkStatus();
  }));
  if (!earlier.empty()) return Parse<v1::Map>(earlier[0][0]);
  staged.blob->Keep();
  return staged.summary;
}

absl::StatusOr<StagedRevision> Maps::Stage(const Map& map, v1::Map summary) {
  SOM_RETURN_IF_ERROR(CheckName("map", summary.name()));
  StagedRevision staged;
  staged.summary = std::move(summary);
  SOM_ASSIGN_OR_RETURN(staged.blob,
                       folder_.blobs().Write([&](ByteSink sink) { return SaveMap(map, sink); }));
  SummarizeLabels(map.labels, staged.summary);
  *staged.summary.mutable_create_time() = Now();
  return staged;
}

absl::Status Maps::Insert(StagedRevision& staged, const std::string& request_id) {
  const std::string& name = staged.summary.name();
  SOM_ASSIGN_OR_RETURN(
      const int64_t number,
      folder_.catalog().Number("INSERT INTO revision_counters VALUES (?, 1)"
                               " ON CONFLICT DO UPDATE SET last = last + 1 RETURNING last",
                               {name}));
  staged.summary.set_revision(number);
  ForgetReferences();
  return folder_.catalog().Run(
      "INSERT INTO revisions (map, number, blob, request_id, summary, history, hits)"
      " VALUES (?, ?, ?, ?, ?, ?, ?)",
      {name, number, staged.blob->name(), request_id, &staged.summary, &staged.history,
       &staged.hits});
}

template <typename Message>
absl::StatusOr<Message> Maps::Read(const char* sql, const std::string& reference) {
  std::vector<Database::Row> rows;
  SOM_RETURN_IF_ERROR(folder_.catalog().Transact([&]() -> absl::Status {
    SOM_ASSIGN_OR_RETURN(const Revision revision, Find(reference));
    SOM_ASSIGN_OR_RETURN(rows, folder_.catalog().Query(sql, {revision.map, revision.number}));
    return absl::OkStatus();
  }));
  return Parse<Message>(rows.at(0).at(0));
}

absl::StatusOr<v1::Map> Maps::Get(const std::string& reference) {
  SOM_ASSIGN_OR_RETURN(
      v1::Map map,
      Read<v1::Map>("SELECT summary FROM revisions WHERE map = ? AND number = ?", reference));
  SOM_RETURN_IF_ERROR(FillTags(map));
  return map;
}

absl::StatusOr<v1::History> Maps::History(const std::string& reference) {
  return Read<v1::History>("SELECT history FROM revisions WHERE map = ? AND number = ?", reference);
}

absl::StatusOr<v1::Hits> Maps::Hits(const std::string& reference) {
  return Read<v1::Hits>("SELECT hits FROM revisions WHERE map = ? AND number = ?", reference);
}

absl::StatusOr<Past> Maps::PastOf(const std::string& reference) {
  Past past;
  SOM_ASSIGN_OR_RETURN(past.summary, Get(reference));
  past.summary.clear_tags();
  const std::string pinned = ReferenceTo({past.summary.name(), past.summary.revision()});
  SOM_ASSIGN_OR_RETURN(past.history, History(pinned));
  SOM_ASSIGN_OR_RETURN(past.hits, Hits(pinned));
  return past;
}

absl::StatusOr<v1::ListMapsResponse> Maps::List(const v1::ListMapsRequest& request) {
  Database& catalog = folder_.catalog();
  SOM_ASSIGN_OR_RETURN(const int64_t limit, RowsToFetch(request));
  std::vector<Database::Row> rows;
  if (request.name().empty()) {
    // With max(), SQLite takes the other columns from the row that has the maximum.
    SOM_ASSIGN_OR_RETURN(rows, catalog.Query("SELECT map, summary, max(number) FROM revisions"
                                             " WHERE map > ? GROUP BY 1 ORDER BY 1 LIMIT ?",
                                             {request.page_token(), limit}));
  } else {
    SOM_ASSIGN_OR_RETURN(const Revision latest, Find(request.name()));
    SOM_ASSIGN_OR_RETURN(const int64_t after, NumericToken(request.page_token(), 0));
    SOM_ASSIGN_OR_RETURN(rows, catalog.Query("SELECT number, summary FROM revisions"
                                             " WHERE map = ? AND number > ? ORDER BY 1 LIMIT ?",
                                             {latest.map, after, limit}));
  }
  v1::ListMapsResponse page;
  SOM_ASSIGN_OR_RETURN(*page.mutable_next_page_token(), FillPage(rows, limit, page.mutable_maps()));
  for (v1::Map& map : *page.mutable_maps()) SOM_RETURN_IF_ERROR(FillTags(map));
  return page;
}

absl::StatusOr<int64_t> Maps::Count() {
  return folder_.catalog().Number("SELECT count(DISTINCT map) FROM revisions");
}

absl::StatusOr<std::shared_ptr<const Projector>> Maps::Open(const std::string& reference) {
  SOM_ASSIGN_OR_RETURN(const Revision revision, Recall(reference));
  auto projector = prepared_.Get(revision.blob, [&]() -> absl::StatusOr<Cache<Projector>::Handle> {
    SOM_ASSIGN_OR_RETURN(const Bytes bytes, folder_.blobs().Open(revision.blob));
    SOM_ASSIGN_OR_RETURN(Map map, LoadMap(bytes));
    return std::make_shared<const Projector>(std::move(map));
  });
  if (projector.ok()) return projector;
  SOM_RETURN_IF_ERROR(Find(ReferenceTo(revision)).status());  // Deleted just now, not damaged.
  return Unreadable("map " + ReferenceTo(revision), projector.status());
}

absl::Status Maps::Delete(const std::string& reference) {
  SOM_ASSIGN_OR_RETURN(const Revision revision, Find(reference));
  std::vector<Database::Row> rows;
  SOM_RETURN_IF_ERROR(folder_.TransactOnReserve([&]() -> absl::Status {
    ForgetReferences();
    SOM_ASSIGN_OR_RETURN(
        rows, folder_.catalog().Query(
                  "DELETE FROM revisions WHERE map = ? AND (? OR number = ?) RETURNING blob",
                  {revision.map, int64_t{revision.map == reference}, revision.number}));
    return absl::OkStatus();
  }));
  for (const Database::Row& row : rows) {
    prepared_.Drop(row[0].bytes);
    folder_.Release(row[0].bytes);
  }
  return absl::OkStatus();
}

}  // namespace som::server
