#pragma once

#include <cstdint>
#include <functional>
#include <new>
#include <string>

// The memory budget. Jobs are estimated before they start, and are never refused midway. What a
// call will need is not known until its rows are parsed, so its allocations are checked as they
// happen: this file replaces operator new, and counts every block of 64 KiB or more.
namespace som::server {

// For the whole process.
void SetMemoryLimit(int64_t bytes);
int64_t MemoryLimit();
// What is set aside for gRPC's buffers, stacks and small blocks. As much again is kept from jobs,
// so that calls go on beside the largest one.
int64_t MemoryReserve();
int64_t MemoryForJobs();
// In the blocks that are counted.
int64_t MemoryHeld();

// Memory that is kept only to save time. While this lives, any thread that is short of room may
// call `free_some`, which returns false if it has nothing left to free, and allocates no counted
// block.
class SpareMemory {
 public:
  explicit SpareMemory(std::function<bool()> free_some);
  SpareMemory(const SpareMemory&) = delete;
  ~SpareMemory();

  // Frees spare memory until `bytes` more fit the budget, and says whether they do. Allocating a
  // counted block does so by itself.
  static bool MakeRoom(int64_t bytes);

 private:
  std::function<bool()> free_some_;
};

class OverBudget : public std::bad_alloc {
 public:
  OverBudget(int64_t wanted, int64_t held) : wanted_(wanted), held_(held) {}
  std::string Explain() const;

 private:
  int64_t wanted_;
  int64_t held_;
};

// While a limited one is this thread's latest, a block of 1 MiB or more that would pass the budget
// throws OverBudget.
class MemoryRule {
 public:
  explicit MemoryRule(bool limited);
  MemoryRule(const MemoryRule&) = delete;
  ~MemoryRule();

 private:
  bool was_limited_;
};

// Such as "1.5 GiB".
std::string SizeInWords(int64_t bytes);

}  // namespace som::server
