#include "core/cluster/profile.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <map>

#include "core/analysis/shown_values.h"
#include "core/base/parallel.h"

namespace som {
namespace {

constexpr double kMarkedContrast = 0.5;
constexpr int64_t kMostDistinctive = 3;
constexpr int64_t kFeaturesInBlock = 16;

// A row or a prototype, as a part of its cluster.
struct Member {
  int32_t cluster = 0;
  int64_t weight = 0;
};

// Of one feature's known values, each less the first unit's, so that a large offset cancels.
struct Sums {
  double weight = 0;
  double normalized = 0;
  double squares = 0;

  void Add(const Sums& other, double times) {
    weight += times * other.weight;
    normalized += times * other.normalized;
    squares += times * other.squares;
  }
};

// A value that only float32's rounding parts from 0, such as an absent category's, is 0.
double InOriginalUnits(const Normalization& steps, double normalized) {
  if (std::isnan(normalized)) return NAN;
  const double value = Denormalize(steps, normalized);
  const double rounding = normalized * std::numeric_limits<float>::epsilon();
  const bool is_zero =
      Denormalize(steps, normalized - rounding) * Denormalize(steps, normalized + rounding) < 0;
  return is_zero ? 0 : value;
}

// Both means are taken where the contrast is, so that they cannot point the other way.
FeatureProfile Compare(const Sums& inside, const Sums& all, double offset,
                       const Normalization& steps) {
  Sums outside = all;
  outside.Add(inside, -1);
  const auto mean = [](double sum, double weight) { return weight > 0 ? sum / weight : NAN; };
  const double center = mean(all.normalized, all.weight);
  const double deviation = std::sqrt(mean(all.squares, all.weight) - center * center);
  const double here = mean(inside.normalized, inside.weight);
  const double elsewhere = mean(outside.normalized, outside.weight);
  const double contrast = (here - elsewhere) / deviation;
  return {.mean = InOriginalUnits(steps, offset + here),
          .mean_elsewhere = InOriginalUnits(steps, offset + elsewhere),
          .contrast = std::isfinite(contrast) ? contrast : 0};
}

void AddFeatures(const Map& map, std::span<const Member> members, MatrixView normalized,
                 std::vector<ClusterProfile>& profiles) {
  for (ClusterProfile& profile : profiles) profile.features.resize(normalized.cols());
  ParallelFor(normalized.cols(), kFeaturesInBlock, [&](int64_t begin, int64_t end) {
    MatrixOf<Sums> sums(std::ssize(profiles), end - begin);
    for (int64_t i = 0; i < std::ssize(members); ++i) {
      for (int64_t j = begin; j < end && members[i].weight > 0; ++j) {
        const double value = double{normalized(i, j)} - map.codebook(0, j);
        if (std::isnan(value)) continue;
        sums(members[i].cluster, j - begin)
            .Add({1, value, value * value}, static_cast<double>(members[i].weight));
      }
    }
    for (int64_t j = begin; j < end; ++j) {
      Sums all;
      for (int64_t i = 0; i < sums.rows(); ++i) all.Add(sums(i, j - begin), 1);
      const Normalization steps = ShownThrough(map, j);
      for (int64_t i = 0; i < sums.rows(); ++i)
        profiles[i].features[j] = Compare(sums(i, j - begin), all, map.codebook(0, j), steps);
    }
  });
}

void AddDistinctive(ClusterProfile& profile) {
  const auto strength = [&](int64_t j) { return std::abs(profile.features[j].contrast); };
  std::vector<int64_t>& marked = profile.distinctive;
  for (int64_t j = 0; j < std::ssize(profile.features); ++j) {
    if (strength(j) >= kMarkedContrast) marked.push_back(j);
  }
  std::ranges::stable_sort(marked, std::greater(), strength);
  marked.resize(std::min(std::ssize(marked), kMostDistinctive));
}

void AddClasses(const Map& map, std::vector<ClusterProfile>& profiles) {
  std::vector<std::map<int32_t, int64_t>> votes(profiles.size());
  for (int32_t unit = 0; unit < map.labels.classes.items(); ++unit) {
    const std::span<const int32_t> classes = map.labels.classes.CodesOf(unit);
    for (size_t i = 0; i < classes.size(); ++i) {
      votes[map.clusters[unit]][classes[i]] += map.labels.VotesOf(unit)[i];
    }
  }
  for (size_t cluster = 0; cluster < profiles.size(); ++cluster) {
    int64_t most = 0;
    int64_t total = 0;
    for (const auto& [code, count] : votes[cluster]) {
      if (count > most) profiles[cluster].leading_class = code;
      most = std::max(most, count);
      total += count;
    }
    if (total > 0) profiles[cluster].purity = static_cast<double>(most) / total;
  }
}

std::vector<ClusterProfile> Profile(const Map& map, std::span<const Member> members,
                                    MatrixView normalized) {
  std::vector<ClusterProfile> profiles(CountClusters(map));
  for (const int32_t cluster : map.clusters) ++profiles[cluster].units;
  for (const Member& member : members) profiles[member.cluster].weight += member.weight;
  AddFeatures(map, members, normalized, profiles);
  std::ranges::for_each(profiles, AddDistinctive);
  AddClasses(map, profiles);
  return profiles;
}

}  // namespace

std::vector<ClusterProfile> ProfileClusters(const Map& map, std::span<const int64_t> hits) {
  std::vector<Member> members(map.grid.units());
  for (int32_t unit = 0; unit < map.grid.units(); ++unit) {
    members[unit] = {map.clusters[unit], hits.empty() ? 1 : hits[unit]};
  }
  return Profile(map, members, map.codebook);
}

absl::StatusOr<std::vector<ClusterProfile>> ProfileClusters(const Map& map, const Table& table,
                                                            const Matches& matches) {
  std::vector<Member> members(table.rows());
  for (int64_t row = 0; row < table.rows(); ++row) {
    if (const int32_t unit = matches(row, 0).unit; unit != kNoUnit)
      members[row] = {map.clusters[unit], 1};
  }
  SOM_ASSIGN_OR_RETURN(const Samples samples, BesidePrototypes(map, table));
  return Profile(map, members, samples.rows);
}

}  // namespace som
