#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <mutex>
#include <optional>
#include <stop_token>

#include "core/train/train.h"
#include "server/store/store.h"

namespace som::server {

// One attempt at a job: how far it is, and its checkpoints. All but job(), rows_trained() and
// Stop() are for the thread that trains.
class JobRun final : public Checkpoints {
 public:
  using Seconds = std::chrono::duration<double>;

  // `advanced` is called whenever the run has put progress on disk.
  JobRun(Store& store, JobRecord record, Seconds checkpoint_interval,
         std::function<void()> advanced);

  // As the run began.
  const JobRecord& record() const { return record_; }
  v1::Job job() const;
  int64_t rows_trained() const { return rows_trained_; }

  // Comes before any work.
  absl::Status Begin();
  void Stop() { stop_.request_stop(); }
  std::stop_token stop() const { return stop_.get_token(); }

  // Changes the job as it is shown. Keep also changes it on disk, as progress.
  void Show(absl::FunctionRef<void(v1::Job&)> change);
  absl::Status Keep(absl::FunctionRef<void(v1::Job&)> change);
  // For a training on so many rows.
  ProgressCallback TrackProgress(int64_t rows);

  std::optional<Bytes> Last() override;
  bool Due() override { return Clock::now() >= next_checkpoint_; }
  // A checkpoint that cannot be written is logged, and the training goes on.
  void Save(Writer write) override;
  // Makes Last() forget a checkpoint that was of no use. False if there was none.
  bool DiscardCheckpoint(const absl::Status& cause);

 private:
  using Clock = std::chrono::steady_clock;

  absl::Status Commit(Writer write);
  void PlanCheckpoint(Seconds wait);

  Store& store_;
  JobRecord record_;
  Seconds interval_;
  std::function<void()> advanced_;
  std::stop_source stop_;
  Clock::time_point began_;
  Clock::time_point next_checkpoint_;

  std::atomic<int64_t> rows_trained_ = 0;
  mutable std::mutex mutex_;
  v1::Job job_;
};

}  // namespace som::server
