#include "core/plot/coloring.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "absl/strings/numbers.h"

namespace som::plot {
namespace {

// Numbers by value, so that 2 comes before 10, and then the other names.
bool ComesBefore(const std::string& a, const std::string& b) {
  const auto rank = [](const std::string& name) {
    double number = 0;
    const bool is_number = absl::SimpleAtod(name, &number) && std::isfinite(number);
    return std::make_tuple(!is_number, is_number ? number : 0, std::string_view{name});
  };
  return rank(a) < rank(b);
}

}  // namespace

Coloring::Coloring(const std::string& title, std::span<const std::string> names,
                   std::span<const int64_t> counts, Palette palette) {
  std::vector<int64_t> frequent(names.size());
  std::iota(frequent.begin(), frequent.end(), 0);
  std::ranges::stable_sort(frequent, std::greater(), [&](int64_t i) { return counts[i]; });
  frequent.resize(std::min<size_t>(frequent.size(), kDistinctColors));
  std::vector<std::string> chosen;
  int64_t covered = 0;
  for (const int64_t i : frequent) {
    if (counts[i] > 0) chosen.push_back(names[i]);
    covered += counts[i];
  }
  const int64_t all = std::accumulate(counts.begin(), counts.end(), int64_t{0});
  if (4 * covered < 3 * all) return;
  std::ranges::sort(chosen, ComesBefore);
  key_.title = title.empty() ? "Class" : title;
  for (size_t i = 0; i < chosen.size(); ++i) {
    key_.entries.push_back({chosen[i], CategoryColor(palette, i, chosen.size())});
  }
  if (covered < all) key_.entries.push_back({"(others)", kUnclassified});
}

Color Coloring::Of(const std::string& name) const {
  const auto found = std::ranges::find(key_.entries, name, &Key::Entry::text);
  return found == key_.entries.end() ? kUnclassified : found->color;
}

Key ClusterKey(const Map& map, Palette palette) {
  Key key{.title = "Cluster"};
  const int32_t count = CountClusters(map);
  for (int32_t cluster = 0; cluster < count; ++cluster) {
    key.entries.push_back(
        {std::to_string(cluster + 1), Mix(kPaper, CategoryColor(palette, cluster, count), 0.6)});
  }
  return key;
}

}  // namespace som::plot
