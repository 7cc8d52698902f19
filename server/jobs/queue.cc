#include "server/jobs/queue.h"

#include <algorithm>
#include <limits>

namespace som::server {
namespace {

constexpr double kSmallShare = 0.1;

std::string InMiB(int64_t bytes) { return absl::StrFormat("%.0f MiB", bytes / 0x1p20); }

}  // namespace

absl::Status JobQueue::CheckFits(int64_t memory) const {
  if (memory <= memory_limit_) return absl::OkStatus();
  return absl::ResourceExhaustedError(absl::StrFormat(
      "this training needs about %s of memory, and the server allows its jobs %s; use fewer "
      "units, rows or columns, or give somd a higher --memory-limit",
      InMiB(memory), InMiB(memory_limit_)));
}

std::optional<int64_t> JobQueue::StartNext() {
  int free_threads = threads_;
  double small = std::numeric_limits<double>::infinity();
  for (const auto& [id, demand] : running_) {
    if (demand.alone) return std::nullopt;
    free_threads -= demand.threads;
    small = std::min(small, kSmallShare * demand.work);
  }
  const int64_t free_memory = memory_limit_ - memory_reserved();
  for (auto job = waiting_.begin(); job != waiting_.end(); ++job) {
    const auto [id, demand] = *job;
    const bool has_turn = job == waiting_.begin() && demand.threads <= free_threads;
    const bool joins = !demand.alone && !running_.contains(id) && demand.memory <= free_memory &&
                       (has_turn || demand.work < small);
    if (!running_.empty() && !joins) continue;
    running_.insert(waiting_.extract(job));
    return id;
  }
  return std::nullopt;
}

int64_t JobQueue::memory_reserved() const {
  int64_t bytes = 0;
  for (const auto& [id, demand] : running_) bytes += demand.memory;
  return bytes;
}

std::string JobQueue::WaitReason(int64_t id) const {
  const auto job = waiting_.find(id);
  if (job == waiting_.end() || running_.empty()) return "";
  if (running_.contains(id)) return "its last run is still stopping";
  if (const int64_t reserved = memory_reserved(); job->second.memory > memory_limit_ - reserved) {
    return absl::StrFormat("it needs %s, and running jobs hold %s of %s", InMiB(job->second.memory),
                           InMiB(reserved), InMiB(memory_limit_));
  }
  const int64_t ahead = std::distance(waiting_.begin(), job);
  return absl::StrFormat("job %d is running%s", running_.begin()->first,
                         ahead > 0 ? absl::StrFormat(", with %d more ahead", ahead) : "");
}

}  // namespace som::server
