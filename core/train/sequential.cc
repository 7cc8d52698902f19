#include "core/train/sequential.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/parallel.h"
#include "core/search/searcher.h"
#include "core/train/journal.h"
#include "core/train/rates.h"
#include "core/train/rows.h"
#include "hwy/cache_control.h"

namespace som {
namespace {

// Gives each unit the rate 1 / wins, where a row of weight g counts as g wins.
class Wins {
 public:
  explicit Wins(int64_t units) : wins_(units), inverses_(units, INFINITY) {}

  void CountAndScale(int32_t winner, double weight, std::span<float> pulls) {
    wins_[winner] += weight;
    inverses_[winner] = 1 / wins_[winner];
    const double* inverses = inverses_.data();
#pragma omp simd
    for (size_t unit = 0; unit < wins_.size(); ++unit) {
      const double share = weight * inverses[unit];
      pulls[unit] *= static_cast<float>(share < 1 ? share : 1);
    }
  }

 private:
  std::vector<double> wins_;
  std::vector<double> inverses_;
};

Matrix ProbesOf(MatrixView rows) {
  const std::vector<int64_t> chosen = ProbeRows(rows.rows());
  Matrix probes = Matrix::Uninitialized(std::ssize(chosen), rows.cols());
  for (int64_t i = 0; i < probes.rows(); ++i) std::ranges::copy(rows.row(chosen[i]), &probes(i, 0));
  return probes;
}

struct Trainer {
  const Samples& samples;
  Rule& rule;
  const std::stop_token& stop;
  TrainResult& result;
  RowOrder order;
  LiveCodebook codebook;
  Journal journal;
  Matrix probes = ProbesOf(samples.rows);
  std::optional<Wins> wins;

  void Step(int64_t row, double radius, double rate) {
    const double weight = samples.weights.empty() ? 1 : samples.weights[row];
    // SOM_PAK's rule: as far as `weight` steps in a row would go.
    if (weight != 1 && !wins) rate = -std::expm1(weight * std::log1p(-rate));
    codebook.Present(samples.rows.row(row));
    const int32_t winner = rule.Pull(row, radius, rate, codebook);
    if (wins) wins->CountAndScale(winner, weight, codebook.pulls());
  }

  absl::Status RunSteps(const PhaseClock& clock, int64_t step, int64_t end) {
    constexpr int64_t kAhead = 2;
    const int64_t prefetched = std::min<int64_t>(samples.rows.cols(), 256);
    std::array<int64_t, 256> rows{};
    while (step < end) {
      const int64_t count = std::min<int64_t>(rows.size(), end - step);
      order.Fill(std::span(rows).first(count));
      for (int64_t i = 0; i < count; ++i, ++step) {
        if (stop.stop_requested()) return CheckStop(stop);
        const float* coming = &samples.rows(rows[std::min(i + kAhead, count - 1)], 0);
        for (int64_t j = 0; j < prefetched; j += 16) hwy::Prefetch(coming + j);
        hwy::Prefetch(coming + prefetched - 1);
        Step(rows[i], clock.Radius(step), clock.Rate(step));
      }
    }
    codebook.CopyTo(result.map.codebook);
    return absl::OkStatus();
  }

  absl::StatusOr<double> ProbeError() const {
    const Map& map = result.map;
    SOM_ASSIGN_OR_RETURN(const Matches matches,
                         Searcher(map.codebook, map.measure).FindNearest(probes, 1, stop));
    return MeasureQuality(map, matches, Adjacency::kWithDiagonals).quantization_error;
  }

  absl::Status RunPhase(const Phase& phase, int32_t number) {
    const int64_t steps = StepsOf(phase, order.rows());
    const PhaseClock clock(phase, steps, result.resolved);
    order.Restart();
    wins.reset();
    if (phase.decay == RateDecay::kWins) wins.emplace(codebook.units());
    for (int64_t step = 0; step < steps;) {
      EpochRecord record{.phase = number, .radius = clock.Radius(step), .rate = clock.Rate(step)};
      SOM_ASSIGN_OR_RETURN(record.quantization_error, ProbeError());
      for (const int64_t end = std::min(steps, step + order.rows()); step < end;) {
        const int64_t count = std::min(end - step, journal.StepsToSnapshot());
        SOM_RETURN_IF_ERROR(RunSteps(clock, step, step + count));
        journal.Advance(count);
        step += count;
      }
      if (journal.EndEpoch(record, CeilDiv(steps - step, order.rows()))) break;
    }
    return absl::OkStatus();
  }
};

}  // namespace

absl::Status TrainSequentially(const Samples& samples, const ColumnSummary& summary, Rule& rule,
                               std::span<const Phase> phases, const ProgressCallback& progress,
                               const std::stop_token& stop, TrainResult& result) {
  std::vector<int64_t> rows = RowsThatCount(samples);
  std::erase_if(rows, [&](int64_t row) { return !rule.LearnsFrom(row); });
  if (rows.empty()) return Invalid("there is nothing to train on: no row with values has a label");
  SOM_ASSIGN_OR_RETURN(Journal journal, Journal::Open(phases, std::ssize(rows), progress, result));
  SOM_ASSIGN_OR_RETURN(
      LiveCodebook codebook,
      LiveCodebook::Create(result.map.codebook, result.map.measure, summary, rule.Repels()));
  result.resolved.device = Device::kCpu;
  Trainer trainer{.samples = samples,
                  .rule = rule,
                  .stop = stop,
                  .result = result,
                  .order = {std::move(rows), *result.resolved.order, result.resolved.seed},
                  .codebook = std::move(codebook),
                  .journal = std::move(journal)};
  for (int32_t p = 0; p < std::ssize(phases); ++p) {
    SOM_RETURN_IF_ERROR(trainer.RunPhase(phases[p], p));
  }
  return absl::OkStatus();
}

}  // namespace som
