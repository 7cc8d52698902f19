#include "core/train/sequential.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/parallel.h"
#include "core/search/searcher.h"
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

  void Save(ContainerWriter& file) const { file.Borrow<double>("wins", wins_); }

  absl::Status Restore(const ContainerReader& file) {
    SOM_RETURN_IF_ERROR(RestoreArray<double>(file, "wins", wins_));
    std::ranges::transform(wins_, inverses_.begin(), [](double wins) { return 1 / wins; });
    return absl::OkStatus();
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
  Journal& journal;
  Matrix probes = ProbesOf(samples.rows);
  std::optional<Wins> wins;
  double epoch_error = 0;  // Of the codebook that this epoch began with.

  void Step(int64_t row, double radius, double rate) {
    const double weight = samples.weights.empty() ? 1 : samples.weights[row];
    // SOM_PAK's rule: as far as `weight` steps in a row would go.
    if (weight != 1 && !wins) rate = -std::expm1(weight * std::log1p(-rate));
    codebook.Present(samples.rows.row(row));
    const int32_t winner = rule.Pull(row, radius, rate, codebook);
    if (wins) wins->CountAndScale(winner, weight, codebook.pulls());
  }

  // Takes up to `most` steps, and copies the codebook out. Returns whether it ended early for a
  // checkpoint or a stop, which it looks for every few milliseconds at least.
  bool RunSteps(const PhaseClock& clock, int64_t most) {
    constexpr int64_t kAhead = 2;
    constexpr int64_t kValuesBetweenLooks = 1 << 22;
    const int64_t prefetched = std::min<int64_t>(samples.rows.cols(), 256);
    std::array<int64_t, 256> rows{};
    const int64_t block = std::min<int64_t>(
        rows.size(), CeilDiv(kValuesBetweenLooks, std::ssize(result.map.codebook.values())));
    const int64_t begin = journal.step();
    int64_t step = begin;
    bool interrupted = false;
    while (step < begin + most && !interrupted) {
      const int64_t count = std::min(block, begin + most - step);
      order.Fill(std::span(rows).first(count));
      for (int64_t i = 0; i < count; ++i, ++step) {
        const float* coming = &samples.rows(rows[std::min(i + kAhead, count - 1)], 0);
        for (int64_t j = 0; j < prefetched; j += 16) hwy::Prefetch(coming + j);
        hwy::Prefetch(coming + prefetched - 1);
        Step(rows[i], clock.Radius(step), clock.Rate(step));
      }
      interrupted = stop.stop_requested() || journal.CheckpointDue();
    }
    codebook.CopyTo(result.map.codebook);
    journal.Advance(step - begin);
    return interrupted;
  }

  absl::StatusOr<double> ProbeError() const {
    const Map& map = result.map;
    SOM_ASSIGN_OR_RETURN(const Matches matches,
                         Searcher(map.codebook, map.measure).FindNearest(probes, 1, stop));
    return MeasureQuality(map, matches, Adjacency::kWithDiagonals).quantization_error;
  }

  void BeginPhase() {
    order.Restart();
    wins.reset();
    if (journal.phase().decay == RateDecay::kWins) wins.emplace(codebook.units());
  }

  // Goes as far as the next end of an epoch, snapshot, checkpoint or stop.
  absl::Status RunStretch() {
    const int64_t steps = StepsOf(journal.phase(), order.rows());
    const PhaseClock clock(journal.phase(), steps, result.resolved);
    const int64_t first = journal.step() / order.rows() * order.rows();
    const int64_t end = std::min(steps, first + order.rows());
    if (journal.step() == 0) BeginPhase();
    if (journal.step() == first) {
      SOM_ASSIGN_OR_RETURN(epoch_error, ProbeError());
    }
    const bool interrupted =
        RunSteps(clock, std::min(end - journal.step(), journal.StepsToSnapshot()));
    if (journal.step() == end) {
      journal.EndEpoch({.radius = clock.Radius(first),
                        .quantization_error = epoch_error,
                        .rate = clock.Rate(first)});
    }
    if (interrupted) Save();
    return CheckStop(stop);
  }

  void Save() {
    journal.SaveCheckpoint([&](ContainerWriter& file) {
      file.Borrow("epoch_error", std::span<const double>(&epoch_error, 1));
      order.Save(file);
      if (wins) wins->Save(file);
    });
  }

  absl::Status Restore(const ContainerReader& file) {
    if (journal.finished()) return absl::OkStatus();
    BeginPhase();
    codebook.CopyFrom(result.map.codebook);
    SOM_RETURN_IF_ERROR(RestoreArray(file, "epoch_error", std::span<double>(&epoch_error, 1)));
    SOM_RETURN_IF_ERROR(order.Restore(file, samples.rows.rows()));
    return wins && journal.step() > 0 ? wins->Restore(file) : absl::OkStatus();
  }
};

}  // namespace

absl::Status TrainSequentially(const Samples& samples, const ColumnSummary& summary, Rule& rule,
                               Journal& journal, const std::stop_token& stop, TrainResult& result) {
  std::vector<int64_t> rows = RowsThatCount(samples);
  std::erase_if(rows, [&](int64_t row) { return !rule.LearnsFrom(row); });
  if (rows.empty()) return Invalid("there is nothing to train on: no row with values has a label");
  // Before the journal restores a checkpoint: the units are held within a box around their start.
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
                  .journal = journal};
  {
    SOM_ASSIGN_OR_RETURN(const auto checkpoint, journal.Open(trainer.order.rows()));
    if (checkpoint) SOM_RETURN_IF_ERROR(trainer.Restore(*checkpoint));
  }
  absl::Status status;
  while (status.ok() && !journal.finished()) status = trainer.RunStretch();
  if (absl::IsCancelled(status)) trainer.Save();
  return status;
}

}  // namespace som
