#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include "core/analysis/projector.h"
#include "server/store/cache.h"
#include "server/store/folder.h"
#include "som/v1/map_service.pb.h"
#include "som/v1/query_service.pb.h"

namespace som::server {

// Where a revision is.
struct Revision {
  std::string map;
  int64_t number = 0;
  std::string blob;
};

// What is on record of a revision, beside its map.
struct Past {
  v1::Map summary;
  v1::History history;
  v1::Hits hits;  // Only the counts.
};

// A map that is on disk but not in the catalogue. It vanishes unless its blob is kept.
struct StagedRevision : Past {
  std::unique_ptr<NewBlob> blob;
};

// The maps of a folder. A `reference` is NAME, NAME@NUMBER or NAME@TAG. Safe to use from many
// threads.
class Maps {
 public:
  explicit Maps(Folder& folder) : folder_(folder) {}

  // A repeat of `request_id` gives the revision that it made before.
  absl::StatusOr<v1::Map> Add(const Map& map, v1::Map summary, const std::string& request_id);
  absl::StatusOr<v1::Map> AddWithPast(const Map& map, Past past, const std::string& request_id);

  // The same for `map`, which differs from the revision `earlier` only in its labels, and so keeps
  // all that is on record of its training.
  absl::StatusOr<v1::Map> AddRelabelled(const std::string& earlier, const Map& map,
                                        const std::string& request_id);

  // Add in two steps, so that the second can be part of a larger transaction. Insert gives the
  // summary its number.
  absl::StatusOr<StagedRevision> Stage(const Map& map, v1::Map summary);
  absl::Status Insert(StagedRevision& staged, const std::string& request_id);

  absl::StatusOr<Revision> Find(const std::string& reference);
  absl::StatusOr<v1::Map> Get(const std::string& reference);
  absl::StatusOr<v1::History> History(const std::string& reference);
  // On the training rows; none for an imported map.
  absl::StatusOr<v1::Hits> Hits(const std::string& reference);
  // All three, without the tags.
  absl::StatusOr<Past> PastOf(const std::string& reference);
  absl::StatusOr<v1::ListMapsResponse> List(const v1::ListMapsRequest& request);
  absl::StatusOr<int64_t> Count();

  // The result outlives the revision's deletion.
  absl::StatusOr<std::shared_ptr<const Projector>> Open(const std::string& reference);

  absl::StatusOr<v1::Map> Tag(const std::string& reference, const std::string& tag);
  absl::StatusOr<v1::Map> Untag(const std::string& reference, const std::string& tag);

  // A bare NAME deletes every revision.
  absl::Status Delete(const std::string& reference);

 private:
  absl::StatusOr<v1::Map> Publish(StagedRevision staged, const std::string& request_id);
  // `sql` selects one message, given the map and the number.
  template <typename Message>
  absl::StatusOr<Message> Read(const char* sql, const std::string& reference);
  absl::Status FillTags(v1::Map& map);
  // As Find, but a reference that was used before needs no query.
  absl::StatusOr<Revision> Recall(const std::string& reference);
  // For within each transaction that changes what a reference means.
  void ForgetReferences();

  Folder& folder_;
  Cache<Projector> prepared_{16};
  // Changed only within transactions, so it never holds what a commit has outdated.
  std::unordered_map<std::string, Revision> references_;
  std::mutex references_mutex_;
};

// NAME@NUMBER.
std::string ReferenceTo(const Revision& revision);

}  // namespace som::server
