#pragma once

#include <memory>
#include <utility>

#include "server/store/datasets.h"
#include "server/store/folder.h"
#include "server/store/job_records.h"
#include "server/store/maps.h"

namespace som::server {

// Everything that the server keeps.
struct Store {
  explicit Store(std::unique_ptr<Folder> opened) : folder(std::move(opened)) {}

  std::unique_ptr<Folder> folder;
  Datasets datasets{*folder};
  Maps maps{*folder};
  JobRecords jobs{*folder};
};

}  // namespace som::server
