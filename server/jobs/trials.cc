#include "server/jobs/trials.h"

#include <algorithm>
#include <utility>

#include "server/convert/tuning.h"

namespace som::server {

absl::StatusOr<TrainingCost> EstimateTrials(const Table& table, const TrainOptions& options,
                                            const v1::JobSpec& spec, int threads) {
  if (spec.start_case() != v1::JobSpec::START_NOT_SET) {
    return Invalid("a search starts each trial afresh; leave out --init-from");
  }
  SOM_ASSIGN_OR_RETURN(const TuneOptions tune, FromApi(spec.tune()));
  SOM_RETURN_IF_ERROR(CheckTuning(table, options, tune));
  const double per_size = (tune.radii.empty() ? 3.0 : tune.radii.size()) * tune.seeds.value_or(2);
  TrainingCost all{.parallel = false};
  for (const TrainOptions& sized : SizesToTry(options, tune.sizes)) {
    SOM_ASSIGN_OR_RETURN(const TrainingCost cost, EstimateTraining(table, sized, {}, threads));
    all.memory_bytes = std::max(all.memory_bytes, cost.memory_bytes);
    all.work += per_size * cost.work;
    all.parallel |= cost.parallel;
  }
  // The rows are copied into those that train and those that are held out.
  all.memory_bytes +=
      std::visit([](auto numbers) { return numbers.values().size_bytes(); }, table.numbers());
  return all;
}

absl::StatusOr<v1::Tuning> RunTrials(const Table& table, JobRun& run, TrainOptions& options) {
  const v1::Job& job = run.record().job;
  SOM_ASSIGN_OR_RETURN(const TuneOptions tune, FromApi(job.spec().tune()));
  SOM_ASSIGN_OR_RETURN(std::vector<Trial> ended, FromApi(job.trials()));
  const auto report = [&](const std::vector<Trial>& trials, int64_t total) {
    const auto change = [&](v1::Job& changed) {
      *changed.mutable_trials() = ToApi(trials);
      changed.mutable_progress()->set_trials_total(total);
    };
    if (std::ssize(trials) > job.trials_size()) return run.Keep(change);
    run.Show(change);
    return absl::OkStatus();
  };
  SOM_ASSIGN_OR_RETURN(const Tuning tuning,
                       Tune(table, options, tune, std::move(ended), report, run.stop()));
  options = tuning.options;
  return ToApi(tuning, tune);
}

}  // namespace som::server
