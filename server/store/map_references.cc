// Which revision NAME, NAME@NUMBER or NAME@TAG means.

#include "server/store/maps.h"
#include "server/store/names.h"

namespace som::server {
namespace {

constexpr int64_t kMostTags = 100;
constexpr size_t kMostReferences = 1000;
constexpr size_t kLongestReference = 500;

std::string NameIn(const std::string& reference) {
  return reference.substr(0, reference.find('@'));
}

bool IsNumber(const std::string& text) {
  return text.find_first_not_of("0123456789") == std::string::npos;
}

absl::StatusOr<std::vector<Database::Row>> Select(Database& catalog, const std::string& reference) {
  const std::string name = NameIn(reference);
  if (name == reference) {
    return catalog.Query("SELECT number, blob FROM revisions WHERE map = ? ORDER BY 1 DESC LIMIT 1",
                         {name});
  }
  const std::string choice = reference.substr(name.size() + 1);
  return catalog.Query(IsNumber(choice)
                           ? "SELECT number, blob FROM revisions WHERE map = ? AND number = ?"
                           : "SELECT number, blob FROM revisions JOIN tags USING (map, number)"
                             " WHERE map = ? AND tag = ?",
                       {name, choice});
}

}  // namespace

std::string ReferenceTo(const Revision& revision) {
  return absl::StrFormat("%s@%d", revision.map, revision.number);
}

absl::StatusOr<Revision> Maps::Find(const std::string& reference) {
  SOM_ASSIGN_OR_RETURN(const auto rows, Select(folder_.catalog(), reference));
  const std::string name = NameIn(reference);
  if (!rows.empty()) return Revision{name, rows[0][0].number, rows[0][1].bytes};
  if (name == reference) {
    return absl::NotFoundError(
        absl::StrFormat("there is no map \"%s\"; `som map ls` lists them", name));
  }
  SOM_RETURN_IF_ERROR(Find(name).status());
  return absl::NotFoundError(
      absl::StrFormat("map \"%1$s\" has no revision or tag \"%2$s\"; `som map ls %1$s` lists them",
                      name, reference.substr(name.size() + 1)));
}

absl::StatusOr<Revision> Maps::Recall(const std::string& reference) {
  {
    const std::lock_guard lock(references_mutex_);
    if (const auto known = references_.find(reference); known != references_.end())
      return known->second;
  }
  Revision revision;
  SOM_RETURN_IF_ERROR(folder_.catalog().Transact([&]() -> absl::Status {
    SOM_ASSIGN_OR_RETURN(revision, Find(reference));
    const std::lock_guard lock(references_mutex_);
    if (references_.size() == kMostReferences) references_.clear();
    if (reference.size() <= kLongestReference) references_.emplace(reference, revision);
    return absl::OkStatus();
  }));
  return revision;
}

void Maps::ForgetReferences() {
  const std::lock_guard lock(references_mutex_);
  references_.clear();
}

absl::Status Maps::FillTags(v1::Map& map) {
  SOM_ASSIGN_OR_RETURN(
      const auto rows,
      folder_.catalog().Query("SELECT tag FROM tags WHERE map = ? AND number = ? ORDER BY 1",
                              {map.name(), map.revision()}));
  for (const Database::Row& row : rows) map.add_tags(row[0].bytes);
  return absl::OkStatus();
}

absl::StatusOr<v1::Map> Maps::Tag(const std::string& reference, const std::string& tag) {
  SOM_RETURN_IF_ERROR(CheckName("tag", tag));
  if (IsNumber(tag)) return Invalid("the tag \"%s\" would read as a revision; use a word", tag);
  Database& catalog = folder_.catalog();
  Revision revision;
  SOM_RETURN_IF_ERROR(catalog.Transact([&]() -> absl::Status {
    SOM_ASSIGN_OR_RETURN(revision, Find(reference));
    ForgetReferences();
    SOM_RETURN_IF_ERROR(catalog.Run("REPLACE INTO tags (map, tag, number) VALUES (?, ?, ?)",
                                    {revision.map, tag, revision.number}));
    SOM_ASSIGN_OR_RETURN(const int64_t tags,
                         catalog.Number("SELECT count(*) FROM tags WHERE map = ? AND number = ?",
                                        {revision.map, revision.number}));
    if (tags <= kMostTags) return absl::OkStatus();
    return absl::FailedPreconditionError(
        absl::StrFormat("a revision has at most %d tags; remove one first", kMostTags));
  }));
  return Get(ReferenceTo(revision));
}

absl::StatusOr<v1::Map> Maps::Untag(const std::string& reference, const std::string& tag) {
  SOM_ASSIGN_OR_RETURN(const Revision revision, Find(NameIn(reference) + "@" + tag));
  SOM_RETURN_IF_ERROR(folder_.catalog().Transact([&] {
    ForgetReferences();
    return folder_.catalog().Run("DELETE FROM tags WHERE map = ? AND tag = ?", {revision.map, tag});
  }));
  return Get(ReferenceTo(revision));
}

}  // namespace som::server
