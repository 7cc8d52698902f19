#include "core/base/parallel.h"

#include <algorithm>

#include "tbb/global_control.h"
#include "tbb/parallel_for.h"
#include "tbb/task_arena.h"

namespace som {

void ParallelFor(int64_t count, int64_t block, absl::FunctionRef<void(int64_t, int64_t)> body) {
  if (count <= block) {
    if (count > 0) body(0, count);
    return;
  }
  tbb::parallel_for(int64_t{0}, CeilDiv(count, block), [&](int64_t index) {
    body(index * block, std::min(count, (index + 1) * block));
  });
}

int ThreadCount() { return tbb::this_task_arena::max_concurrency(); }

int ThreadIndex() { return std::max(0, tbb::this_task_arena::current_thread_index()); }

void RunWithThreads(int threads, absl::FunctionRef<void()> work) {
  tbb::task_arena(threads).execute([&] { work(); });
}

void RunIsolated(absl::FunctionRef<void()> work) {
  tbb::this_task_arena::isolate([&] { work(); });
}

std::shared_ptr<void> LimitThreads(int threads) {
  return std::make_shared<tbb::global_control>(tbb::global_control::max_allowed_parallelism,
                                               threads);
}

}  // namespace som
