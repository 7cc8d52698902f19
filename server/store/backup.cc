#include "server/store/backup.h"

#include <ctime>
#include <numeric>
#include <string>
#include <vector>

#include "core/base/parallel.h"
#include "server/log.h"

namespace som::server {
namespace {

constexpr int64_t kTarBlock = 512;

// Eleven octal digits end at 8 GiB. Past that, a size is a flag and a big-endian number.
std::string SizeField(uint64_t size) {
  if (size < uint64_t{1} << 33) return absl::StrFormat("%011o", size);
  std::string field("\x80\0\0\0", 4);
  for (int shift = 56; shift >= 0; shift -= 8) field += static_cast<char>(size >> shift);
  return field;
}

absl::Status WriteMember(const std::string& name, std::string_view content, ByteSink sink) {
  std::string header(kTarBlock, '\0');
  const auto put = [&](size_t at, const std::string& text) {
    header.replace(at, text.size(), text);
  };
  put(0, name);
  put(100, "0000600");  // Mode, then owner and group.
  put(108, "0000000");
  put(116, "0000000");
  put(124, SizeField(content.size()));
  put(136, absl::StrFormat("%011o", std::time(nullptr)));
  put(148, "        ");  // The checksum counts itself as blanks.
  put(156, "0");         // A regular file.
  put(257, "ustar  ");
  const auto add = [](unsigned sum, unsigned char byte) { return sum + byte; };
  put(148, absl::StrFormat("%06o", std::accumulate(header.begin(), header.end(), 0U, add)) + '\0');
  SOM_RETURN_IF_ERROR(sink(header));
  SOM_RETURN_IF_ERROR(sink(content));
  return sink(std::string(RoundUp(std::ssize(content), kTarBlock) - content.size(), '\0'));
}

// `owners` are blobs, each with the kind and the name of its resource.
absl::Status CheckNoneIsLost(const Blobs& blobs, const std::vector<Database::Row>& owners) {
  std::vector<const Database::Row*> lost;
  for (const Database::Row& row : owners) {
    if (absl::IsDataLoss(blobs.Open(row[0].bytes).status())) lost.push_back(&row);
  }
  if (lost.empty()) return absl::OkStatus();
  const Database::Row& first = *lost[0];
  return absl::DataLossError(absl::StrFormat(
      "no backup was made, as the data folder has lost the blob of %2$s \"%3$s\"%4$s; put "
      "blobs/%1$s back from an earlier backup, or run `som %2$s rm %3$s`",
      first[0].bytes, first[1].bytes, first[2].bytes,
      lost.size() > 1 ? absl::StrFormat(" and %d more", lost.size() - 1) : ""));
}

}  // namespace

absl::Status WriteBackup(Folder& folder, ByteSink sink) {
  const std::shared_ptr<void> hold = folder.HoldBlobs();
  Database& catalog = folder.catalog();
  Bytes snapshot;
  std::vector<Database::Row> blobs;
  std::vector<Database::Row> owners;
  SOM_RETURN_IF_ERROR(catalog.Transact([&]() -> absl::Status {
    SOM_ASSIGN_OR_RETURN(snapshot, catalog.Snapshot());
    SOM_ASSIGN_OR_RETURN(blobs,
                         catalog.Query("SELECT DISTINCT blob FROM blobs_in_use WHERE blob != ''"));
    SOM_ASSIGN_OR_RETURN(owners,
                         catalog.Query("SELECT blob, 'dataset', name FROM datasets UNION ALL"
                                       " SELECT blob, 'map', map || '@' || number FROM revisions"));
    return absl::OkStatus();
  }));
  SOM_RETURN_IF_ERROR(CheckNoneIsLost(folder.blobs(), owners));
  for (const Database::Row& row : blobs) {
    const std::string& name = row[0].bytes;
    const absl::StatusOr<Bytes> blob = folder.blobs().Open(name);
    if (absl::IsDataLoss(blob.status())) {
      // A job cannot be removed, so its loss must not stand in the way of every backup.
      LogError("the backup lacks a job's blob, as the data folder does", {{"blob", name}});
      continue;
    }
    SOM_RETURN_IF_ERROR(blob.status());
    SOM_RETURN_IF_ERROR(WriteMember("blobs/" + name, blob->view, sink));
  }
  // Last, so that a server refuses what is unpacked from a file that was cut short.
  SOM_RETURN_IF_ERROR(WriteMember("catalog.db", snapshot.view, sink));
  return sink(std::string(2 * kTarBlock, '\0'));
}

}  // namespace som::server
