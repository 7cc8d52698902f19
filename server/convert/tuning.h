#pragma once

#include <vector>

#include "core/train/tune.h"
#include "som/v1/tuning.pb.h"

// A search for a map's settings, between the API and the core.
namespace som::server {

using ApiTrials = google::protobuf::RepeatedPtrField<v1::Trial>;

absl::StatusOr<TuneOptions> FromApi(const v1::TuneOptions& message);

absl::StatusOr<std::vector<Trial>> FromApi(const ApiTrials& messages);
ApiTrials ToApi(const std::vector<Trial>& trials);

v1::Tuning ToApi(const Tuning& tuning, const TuneOptions& options);

}  // namespace som::server
