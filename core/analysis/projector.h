#pragma once

#include <memory>
#include <span>
#include <stop_token>

#include "core/analysis/anomalies.h"
#include "core/analysis/classify.h"
#include "core/analysis/quality.h"
#include "core/base/status.h"
#include "core/data/table.h"
#include "core/map/map.h"
#include "core/search/device.h"
#include "core/search/match.h"

namespace som {

class Searcher;

// A map made ready for new rows. Keep it, so that small requests do not pay for the preparation.
// Safe to use from many threads.
class Projector {
 public:
  explicit Projector(Map map);
  ~Projector();

  const Map& map() const { return map_; }

  // The `k` best units of each raw row, in order.
  absl::StatusOr<Matches> Project(const Table& table, int k, Device device = Device::kAuto,
                                  const std::stop_token& stop = {}) const;

  absl::StatusOr<Quality> Judge(const Table& table, Adjacency adjacency,
                                Device device = Device::kAuto,
                                const std::stop_token& stop = {}) const;

  // Project, for normalised rows. On a stream, `rows_before` counts towards the choice of device.
  absl::StatusOr<Matches> FindNearest(MatrixView rows, int k, Device device,
                                      const std::stop_token& stop, int64_t rows_before = 0) const;
  absl::Status CheckMatchCount(int k) const;

  // These are prepared at their first use. There is a verdict for each unit.
  absl::StatusOr<std::span<const Verdict>> Verdicts() const;
  const AnomalyJudge& anomaly_judge() const;

 private:
  struct Lazy;

  Map map_;
  std::unique_ptr<const Searcher> searcher_;
  std::unique_ptr<Lazy> lazy_;
};

}  // namespace som
