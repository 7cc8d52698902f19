#pragma once

#include <cstdint>

#include "core/analysis/placer.h"
#include "core/io/result_writer.h"
#include "som/v1/query_service.pb.h"

namespace som::server {

absl::StatusOr<Placer> PlacerFor(const Projector& projector, const v1::ProjectRequest& request);
absl::StatusOr<ResultFormat> FromApi(const v1::ResultFile& file);
v1::Drift ToApi(const Drift& drift);

// The most that one row takes in a Projection.
int64_t RowBytes(const Placer& placer);

// For the first message of an answer.
void ListClasses(const Placer& placer, v1::Projection& reply);

// Puts the rows [begin, end) of a placement into `reply`.
void FillProjection(const Placer& placer, const Placement& placed, int64_t begin, int64_t end,
                    v1::Projection& reply);

}  // namespace som::server
