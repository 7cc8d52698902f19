#pragma once

#include <span>

#include "core/data/table.h"
#include "core/map/map.h"
#include "core/train/train.h"
#include "som/v1/job_service.pb.h"
#include "som/v1/query_service.pb.h"

// The core's results as the API's messages, each in a bounded space.
namespace som::server {

google::protobuf::Timestamp Now();

v1::Column ToApi(const Column& column, int64_t index);
v1::Column FeatureOf(const Map& map, int64_t index);
v1::ColumnSummary Summarize(std::span<const Column> columns);

v1::Epoch ToApi(const EpochRecord& record);
v1::Quality ToApi(const Quality& quality);

// Cuts a long mask short, for a reply.
void Abridge(v1::TrainOptions& options);

v1::Map SummarizeImport(const Map& map, const Table& codebook);
// Of a map about which nothing else is known.
absl::StatusOr<v1::Map> SummarizeBare(const Map& map);
v1::Map SummarizeTraining(const TrainResult& result, const Table& table, const v1::Job& job);

}  // namespace som::server
