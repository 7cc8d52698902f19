#pragma once

#include "core/io/formats.h"
#include "core/train/options.h"
#include "som/v1/options.pb.h"
#include "som/v1/rows.pb.h"

// Options between the API and the core. Defaults and checks are the core's.
namespace som::server {

absl::StatusOr<TrainOptions> FromApi(const v1::TrainOptions& message);
v1::TrainOptions ToApi(const TrainOptions& options);

absl::StatusOr<ReadOptions> FromApi(const v1::ReadOptions& message);
RoleChoices FromApi(const v1::RoleChoices& message);
absl::StatusOr<Format> FromApi(const v1::FileKind& message);

}  // namespace som::server
