#pragma once

#include "core/train/train.h"
#include "server/jobs/job_run.h"
#include "server/store/store.h"

namespace som::server {

// The rows with the roles that training from `start` gives them. A starting map learns which column
// now has its classes.
absl::StatusOr<Table> FitToStart(const Table& table, const RoleChoices& choices, Start& start);

// Trains, from the last checkpoint if there is one, and puts the map on disk.
absl::StatusOr<StagedRevision> RunJob(Store& store, JobRun& run);

}  // namespace som::server
