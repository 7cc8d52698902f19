#include "core/base/parallel.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <future>
#include <thread>

#include "absl/cleanup/cleanup.h"
#include "tbb/global_control.h"
#include "tbb/parallel_for.h"
#include "tbb/task_arena.h"
#include "tbb/task_group.h"

#ifdef SOM_TSAN
#include <sanitizer/tsan_interface.h>
#endif

namespace som {
namespace {

#ifdef SOM_TSAN
// TSan cannot see into oneTBB, so it is told what a loop guarantees and no more: a body comes after
// the loop's start and the last body of its ThreadIndex(), and before the loop's end.
class LoopOrder {
 public:
  LoopOrder() { __tsan_release(&start_); }
  ~LoopOrder() {
    for (char& slot : slots_) __tsan_acquire(&slot);
  }
  void BeforeBody() {
    __tsan_acquire(&start_);
    __tsan_acquire(&slots_[ThreadIndex()]);
  }
  void AfterBody() { __tsan_release(&slots_[ThreadIndex()]); }

 private:
  char start_ = 0;
  std::vector<char> slots_ = std::vector<char>(ThreadCount());
};
#else
struct LoopOrder {
  void BeforeBody() {}
  void AfterBody() {}
};
#endif

// For good: a thread needs a privilege to take its priority back, so oneTBB's own cannot be used.
void GiveWay() {
  // Leaves a quarter of a processor beside another busy program, where 19 would leave 1.5%.
  constexpr int kNicer = 5;
  setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, gettid()) + kNicer);
}

}  // namespace

void ParallelFor(int64_t count, int64_t block, absl::FunctionRef<void(int64_t, int64_t)> body) {
  if (count <= block) {
    if (count > 0) body(0, count);
    return;
  }
  LoopOrder order;
  tbb::parallel_for(int64_t{0}, CeilDiv(count, block), [&](int64_t index) {
    order.BeforeBody();
    const absl::Cleanup after = [&] { order.AfterBody(); };
    body(index * block, std::min(count, (index + 1) * block));
  });
}

int ThreadCount() { return tbb::this_task_arena::max_concurrency(); }

int ThreadIndex() { return std::max(0, tbb::this_task_arena::current_thread_index()); }

void RunWithThreads(int threads, absl::FunctionRef<void()> work) {
  tbb::task_arena(threads).execute([&] { work(); });
}

void RunInBackground(int threads, absl::FunctionRef<void()> work) {
  tbb::task_arena arena(threads, /*reserved_for_masters=*/threads);
  arena.initialize();
  tbb::task_group group;
  std::vector<std::jthread> helpers;
  // The helpers take part in the arena's loops while they wait for this task to be dropped.
  const tbb::task_handle unfinished = group.defer([] {});
  for (int i = 1; i < threads; ++i) {
    helpers.emplace_back([&] {
      GiveWay();
      arena.execute([&] { group.wait(); });
    });
  }
  std::async(std::launch::async, [&] {
    GiveWay();
    arena.execute([&] { work(); });
  }).get();
}

void RunIsolated(absl::FunctionRef<void()> work) {
  tbb::this_task_arena::isolate([&] { work(); });
}

std::shared_ptr<void> LimitThreads(int threads) {
  return std::make_shared<tbb::global_control>(tbb::global_control::max_allowed_parallelism,
                                               threads);
}

}  // namespace som
