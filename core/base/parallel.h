#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "absl/functional/function_ref.h"

namespace som {

// Calls body(begin, end) on consecutive blocks of `block` items that cover [0, count). The blocks
// do not depend on the thread count, so results combined in block order do not either.
void ParallelFor(int64_t count, int64_t block, absl::FunctionRef<void(int64_t, int64_t)> body);

constexpr int64_t CeilDiv(int64_t count, int64_t block) { return (count + block - 1) / block; }
constexpr int64_t RoundUp(int64_t count, int64_t block) { return CeilDiv(count, block) * block; }

// The most threads that a ParallelFor started here can use.
int ThreadCount();

// Within a ParallelFor body: this thread's number, below ThreadCount(). A thread that waits for an
// inner loop runs other bodies meanwhile, so per-thread state cannot be held across one.
int ThreadIndex();

// Runs `work` with its parallel loops on at most `threads` threads.
void RunWithThreads(int threads, absl::FunctionRef<void()> work);

// As RunWithThreads, but on new threads that give way to the process's others, so that short work
// stays quick while `work` fills every processor. What `work` throws is thrown here.
void RunInBackground(int threads, absl::FunctionRef<void()> work);

// Runs `work` so that this thread takes on no other loop's bodies while it waits for those of
// `work`. Needed under a lock that other bodies may ask for.
void RunIsolated(absl::FunctionRef<void()> work);

// Caps the threads of the whole process for as long as the result lives.
std::shared_ptr<void> LimitThreads(int threads);

}  // namespace som
