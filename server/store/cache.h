#pragma once

#include <algorithm>
#include <iterator>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "core/base/status.h"
#include "server/memory.h"

namespace som::server {

// The few values that were used last, for as long as nothing else needs their memory. Safe to use
// from many threads.
template <typename T>
class Cache {
 public:
  using Handle = std::shared_ptr<const T>;

  explicit Cache(size_t capacity) : capacity_(capacity) {}

  // Calls `load` if need be, without holding up other callers.
  template <typename Load>
  absl::StatusOr<Handle> Get(const std::string& key, const Load& load) {
    if (Handle cached = Find(key)) return cached;
    SOM_ASSIGN_OR_RETURN(Handle loaded, load());
    Drop(key);
    const std::lock_guard lock(mutex_);
    entries_.emplace_front(key, loaded);
    if (entries_.size() > capacity_) entries_.pop_back();
    return loaded;
  }

  void Drop(const std::string& key) {
    const std::lock_guard lock(mutex_);
    entries_.remove_if([&](const Entry& entry) { return entry.first == key; });
  }

 private:
  using Entry = std::pair<std::string, Handle>;

  Handle Find(const std::string& key) {
    const std::lock_guard lock(mutex_);
    const auto found = std::find_if(entries_.begin(), entries_.end(),
                                    [&](const Entry& entry) { return entry.first == key; });
    if (found == entries_.end()) return nullptr;
    entries_.splice(entries_.begin(), entries_, found);
    return found->second;
  }

  bool DropOldestIdle() {
    const std::lock_guard lock(mutex_);
    const auto idle = std::find_if(entries_.rbegin(), entries_.rend(), [](const Entry& entry) {
      return entry.second.use_count() == 1;
    });
    if (idle == entries_.rend()) return false;
    entries_.erase(std::next(idle).base());
    return true;
  }

  size_t capacity_;
  std::mutex mutex_;
  std::list<Entry> entries_;  // Most recent first.
  SpareMemory spare_{[this] { return DropOldestIdle(); }};
};

}  // namespace som::server
