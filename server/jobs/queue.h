#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "core/base/status.h"

namespace som::server {

// What a job asks of the server.
struct Demand {
  int64_t memory = 0;
  double work = 0;
  int threads = 1;
  bool alone = false;  // No other job may run beside it.
};

// Decides which jobs run. The oldest starts when its threads and memory are free. Any job starts
// at once if its memory is free and it is small beside each running one. Since each such job is
// smaller than the last, they cannot keep the oldest waiting for ever. For one thread at a time.
class JobQueue {
 public:
  JobQueue(int threads, int64_t memory_limit) : threads_(threads), memory_limit_(memory_limit) {}

  // Refuses what could never start.
  absl::Status CheckFits(int64_t memory) const;

  // A job that is added while it runs starts again once it has finished.
  void Add(int64_t id, Demand demand) { waiting_[id] = demand; }
  void Withdraw(int64_t id) { waiting_.erase(id); }

  // A job that may start now, which then counts as running until Finish.
  std::optional<int64_t> StartNext();
  void Finish(int64_t id) { running_.erase(id); }
  void AllowCompany(int64_t id) { running_.at(id).alone = false; }

  bool IsWaiting(int64_t id) const { return waiting_.contains(id); }
  int64_t waiting() const { return std::ssize(waiting_); }
  int64_t memory_reserved() const;
  // Why a waiting job has not started, in words.
  std::string WaitReason(int64_t id) const;

 private:
  using Jobs = std::map<int64_t, Demand>;

  int threads_;
  int64_t memory_limit_;
  Jobs waiting_;
  Jobs running_;
};

}  // namespace som::server
