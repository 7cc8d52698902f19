#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <stop_token>
#include <vector>

#include "core/analysis/projector.h"

namespace som {

struct PlaceOptions {
  int k = 1;                // Units for each row.
  bool shares = false;      // Every class's share.
  bool trajectory = false;  // Each row's step from the one before.
  std::optional<AnomalyOptions> anomalies;
  Device device = Device::kAuto;
};

// All that a map says of some rows. What the map or the options do not call for is empty.
struct Placement {
  Matches matches;
  std::vector<double> steps;
  std::span<const Verdict> verdicts;  // One a unit.
  Anomalies anomalies;
};

// Places a series of rows, batch after batch. How it is cut does not change the result.
class Placer {
 public:
  // `projector` must outlive the placer and its placements.
  static absl::StatusOr<Placer> Create(const Projector& projector, const PlaceOptions& options);

  const Map& map() const { return projector_->map(); }
  const PlaceOptions& options() const { return options_; }

  // A message counts `rows_before` in, where it names a row.
  absl::StatusOr<Placement> Place(const Table& table, const std::stop_token& stop = {},
                                  int64_t rows_before = 0);

 private:
  Placer(const Projector& projector, const PlaceOptions& options)
      : projector_(&projector), options_(options) {}

  const Projector* projector_;
  PlaceOptions options_;
  int32_t last_winner_ = kNoUnit;
};

}  // namespace som
