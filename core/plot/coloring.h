#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/map/map.h"
#include "core/plot/color.h"

namespace som::plot {

// Says what colours stand for.
struct Key {
  struct Entry {
    std::string text;
    Color color;

    bool operator==(const Entry&) const = default;
  };
  std::string title;
  std::vector<Entry> entries;

  bool operator==(const Key&) const = default;
};

// Colours for names, the same wherever the names appear.
class Coloring {
 public:
  Coloring() = default;
  // With too many names, only the most frequent get a colour, or none does.
  Coloring(const std::string& title, std::span<const std::string> names,
           std::span<const int64_t> counts, Palette palette);

  // No colour tells any names apart.
  bool empty() const { return key_.entries.empty(); }
  const Key& key() const { return key_; }
  Color Of(const std::string& name) const;

 private:
  Key key_;
};

// As users number them, from 1.
Key ClusterKey(const Map& map, Palette palette);

}  // namespace som::plot
