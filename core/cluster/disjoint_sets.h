#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

namespace som {

// Sets of the numbers below a count, each known by one of its members.
class DisjointSets {
 public:
  explicit DisjointSets(int32_t count) : parents_(count) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  bool IsRoot(int32_t member) const { return parents_[member] == member; }

  // Writes nothing if `member` is a root.
  int32_t RootOf(int32_t member) {
    while (!IsRoot(member)) member = parents_[member] = parents_[parents_[member]];
    return member;
  }

  // The root of `kept` stays one.
  void Unite(int32_t kept, int32_t other) { parents_[RootOf(other)] = RootOf(kept); }

 private:
  std::vector<int32_t> parents_;
};

}  // namespace som
