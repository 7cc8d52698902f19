#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/data/table.h"
#include "server/store/cache.h"
#include "server/store/folder.h"
#include "som/v1/dataset_service.pb.h"

namespace som::server {

struct StoredDataset {
  v1::Dataset summary;
  std::string blob;  // Tells it from an earlier or later dataset of the same name.
};

// A table that is on disk but not in the catalogue. It vanishes unless its blob is kept.
struct StagedDataset {
  v1::Dataset summary;  // Without a name.
  std::unique_ptr<NewBlob> blob;
};

// The datasets of a folder. Safe to use from many threads.
class Datasets {
 public:
  explicit Datasets(Folder& folder) : folder_(folder) {}

  // A repeat of `request_id` gives the dataset that it made before.
  absl::StatusOr<v1::Dataset> Add(const std::string& name, const Table& table,
                                  const std::string& request_id);
  absl::StatusOr<std::optional<v1::Dataset>> MadeBy(const std::string& request_id);
  // Whether Add would accept the name, for a refusal before the upload.
  absl::Status CheckNew(const std::string& name, const std::string& request_id);

  // Add in steps, so that Insert can be part of a larger transaction.
  absl::StatusOr<StagedDataset> Stage(const Table& table);
  absl::Status Insert(const StagedDataset& staged, const std::string& request_id);
  // After the commit.
  void Adopt(NewBlob& blob);

  absl::StatusOr<StoredDataset> Get(const std::string& name);
  absl::StatusOr<v1::ListDatasetsResponse> List(const v1::ListDatasetsRequest& request);
  absl::StatusOr<int64_t> Count();

  // The table shares the blob's memory, and outlives the dataset's deletion.
  absl::StatusOr<Table> Open(const std::string& name);

  absl::Status Delete(const std::string& name);
  // Frees what belonged to a dataset whose row has been deleted.
  void Release(const std::string& blob);

 private:
  absl::StatusOr<Cache<Table>::Handle> Load(const std::string& blob);

  Folder& folder_;
  Cache<Table> verified_{8};
};

}  // namespace som::server
