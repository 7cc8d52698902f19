#pragma once

#include "core/train/cost.h"
#include "server/jobs/job_run.h"

// The search that a job with `spec.tune` makes before it trains.
namespace som::server {

// Checks the search, and gives the cost of the whole job.
absl::StatusOr<TrainingCost> EstimateTrials(const Table& table, const TrainOptions& options,
                                            const v1::JobSpec& spec, int threads);

// Runs the trials that the job still lacks, keeping each, and makes `options` the chosen one's.
absl::StatusOr<v1::Tuning> RunTrials(const Table& table, JobRun& run, TrainOptions& options);

}  // namespace som::server
