#include "core/analysis/projector.h"

#include <mutex>
#include <optional>

#include "core/base/parallel.h"
#include "core/search/cuda/gpu.h"
#include "core/search/searcher.h"

namespace som {

struct Projector::Lazy {
  std::once_flag classified;
  absl::StatusOr<std::vector<Verdict>> verdicts;
  std::once_flag judge_made;
  std::optional<AnomalyJudge> judge;
};

Projector::Projector(Map map)
    : map_(std::move(map)),
      searcher_(std::make_unique<Searcher>(map_.codebook, map_.measure)),
      lazy_(std::make_unique<Lazy>()) {}

Projector::~Projector() = default;

absl::Status Projector::CheckMatchCount(int k) const {
  if (k >= 1 && k <= map_.grid.units()) return absl::OkStatus();
  return Invalid("cannot give the %d best units of a map of %d; ask for 1 to %d", k,
                 map_.grid.units(), map_.grid.units());
}

absl::StatusOr<Matches> Projector::Project(const Table& table, int k, Device device,
                                           const std::stop_token& stop) const {
  SOM_ASSIGN_OR_RETURN(const Samples samples, ToSamples(map_.features, table));
  return FindNearest(samples.rows, k, device, stop);
}

absl::StatusOr<Matches> Projector::FindNearest(MatrixView rows, int k, Device device,
                                               const std::stop_token& stop,
                                               int64_t rows_before) const {
  // A long stream repays the start of a GPU, unless it comes a few rows at a time.
  constexpr int64_t kLargeBatch = 1 << 15;
  SOM_RETURN_IF_ERROR(CheckMatchCount(k));
  const Workload workload{.rows = rows.rows() + (rows.rows() >= kLargeBatch ? rows_before : 0),
                          .features = map_.codebook.cols(),
                          .units = map_.grid.units(),
                          .k = k,
                          .metric = map_.measure.metric};
  SOM_ASSIGN_OR_RETURN(const Device chosen, ChooseDevice(device, workload));
  if constexpr (cuda::kBuiltWithCuda) {
    if (chosen == Device::kCuda) {
      auto matches = cuda::FindNearest(map_.codebook, map_.measure, rows, k, stop);
      if (!FallsBackToCpu(device, matches.status())) return matches;
    }
  }
  return searcher_->FindNearest(rows, k, stop);
}

absl::StatusOr<Quality> Projector::Judge(const Table& table, Adjacency adjacency, Device device,
                                         const std::stop_token& stop) const {
  SOM_ASSIGN_OR_RETURN(const Matches matches,
                       Project(table, MatchesForQuality(map_.grid), device, stop));
  Quality quality = MeasureQuality(map_, matches, adjacency);
  SOM_RETURN_IF_ERROR(CheckJudged(quality));
  return quality;
}

absl::StatusOr<std::span<const Verdict>> Projector::Verdicts() const {
  std::call_once(lazy_->classified,
                 [&] { RunIsolated([&] { lazy_->verdicts = Classify(map_); }); });
  SOM_RETURN_IF_ERROR(lazy_->verdicts.status());
  return std::span<const Verdict>(*lazy_->verdicts);
}

const AnomalyJudge& Projector::anomaly_judge() const {
  std::call_once(lazy_->judge_made, [&] { lazy_->judge.emplace(map_); });
  return *lazy_->judge;
}

}  // namespace som
