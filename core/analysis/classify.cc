#include "core/analysis/classify.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <mutex>
#include <numeric>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/numbers.h"
#include "core/base/parallel.h"
#include "core/data/text.h"
#include "core/data/text_column_builder.h"
#include "core/math/chosen_rows.h"
#include "core/search/searcher.h"

namespace som {
namespace {

constexpr int64_t kBlock = 1 << 16;

std::vector<int32_t> Winners(const Matches& matches, int32_t units) {
  std::vector<std::atomic<bool>> wins(units);
  ParallelFor(matches.rows(), kBlock, [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) {
      const int32_t unit = matches(row, 0).unit;
      if (unit != kNoUnit && !wins[unit]) wins[unit] = true;
    }
  });
  std::vector<int32_t> winners;
  for (int32_t unit = 0; unit < units; ++unit) {
    if (wins[unit]) winners.push_back(unit);
  }
  return winners;
}

absl::Status Borrow(const Map& map, std::span<const int32_t> borrowers,
                    std::vector<Verdict>& verdicts) {
  if (borrowers.empty()) return absl::OkStatus();
  std::vector<int32_t> lenders;
  for (int32_t unit = 0; unit < map.grid.units(); ++unit) {
    if (map.labels.ClassOf(unit) != kNoClass) lenders.push_back(unit);
  }
  const Matrix labelled = ChosenRows(map.codebook, lenders);
  SOM_ASSIGN_OR_RETURN(
      const Matches nearest,
      Searcher(labelled, map.measure).FindNearest(ChosenRows(map.codebook, borrowers), 1));
  for (size_t i = 0; i < borrowers.size(); ++i) {
    verdicts[borrowers[i]].source = lenders[nearest(i, 0).unit];
  }
  return absl::OkStatus();
}

int64_t Support(const UnitLabels& labels, int32_t unit) {
  const std::span<const int64_t> votes = labels.VotesOf(unit);
  return std::reduce(votes.begin(), votes.end());
}

// The share of the unit's `place`th class.
double Share(const UnitLabels& labels, int32_t unit, size_t place, int64_t support) {
  return support == 0 ? 1 : static_cast<double>(labels.VotesOf(unit)[place]) / support;
}

absl::StatusOr<std::vector<Verdict>> ClassifyUnits(const Map& map, std::span<const int32_t> units) {
  const UnitLabels& labels = map.labels;
  if (!labels.classifies()) return Invalid("the map has no labels; give it some with `som label`");
  std::vector<Verdict> verdicts(map.grid.units());
  std::vector<int32_t> borrowers;
  for (const int32_t unit : units) {
    verdicts[unit].source = unit;
    if (labels.ClassOf(unit) == kNoClass) borrowers.push_back(unit);
  }
  SOM_RETURN_IF_ERROR(Borrow(map, borrowers, verdicts));
  for (const int32_t unit : units) {
    const int32_t source = verdicts[unit].source;
    verdicts[unit] = {labels.ClassOf(source), source, Support(labels, unit),
                      Share(labels, source, 0, Support(labels, source))};
  }
  return verdicts;
}

// A label column that was read as numbers spells 1.0 as 1, so numbers are the same by value.
std::string KeyOf(const std::string& name) {
  double number = 0;
  if (!absl::SimpleAtod(name, &number) || !(std::abs(number) < 1e15)) return name;
  std::string key;
  AppendNumber(number, key);
  return key;
}

// The distinct classes of both lists, sorted if they are few, and where each list's own are.
struct SharedClasses {
  SharedClasses(std::span<const std::string> truth, std::span<const std::string> predicted) {
    TextColumnBuilder builder;
    absl::flat_hash_map<std::string, int32_t> code_of;
    for (const std::string& name : predicted) {
      code_of[name] = of_predicted.emplace_back(builder.CodeOf(name));
    }
    for (const std::string& name : predicted)
      code_of.try_emplace(KeyOf(name), builder.CodeOf(name));
    for (const std::string& name : truth) {
      auto known = code_of.find(name);
      if (known == code_of.end()) known = code_of.find(KeyOf(name));
      of_truth.push_back(known != code_of.end() ? known->second
                         : name.empty()         ? kNoClass
                                                : builder.CodeOf(name));
    }
    names = std::move(builder).Finish().levels;
    if (std::ssize(names) > kMostConfusionClasses) return;
    const std::vector<std::string> unsorted = names;
    std::ranges::sort(names);
    for (std::vector<int32_t>* codes : {&of_truth, &of_predicted}) {
      for (int32_t& code : *codes) {
        if (code != kNoClass)
          code = std::ranges::lower_bound(names, unsorted[code]) - names.begin();
      }
    }
  }

  std::vector<std::string> names;
  std::vector<int32_t> of_truth;
  std::vector<int32_t> of_predicted;
};

}  // namespace

absl::StatusOr<std::vector<Verdict>> Classify(const Map& map) {
  std::vector<int32_t> all(map.grid.units());
  std::iota(all.begin(), all.end(), 0);
  return ClassifyUnits(map, all);
}

absl::StatusOr<std::vector<Verdict>> Classify(const Map& map, const Matches& matches) {
  return ClassifyUnits(map, Winners(matches, map.grid.units()));
}

std::vector<double> ClassShares(const UnitLabels& labels, int32_t unit) {
  std::vector<double> shares(labels.classes.names.size());
  const std::span<const int32_t> codes = labels.classes.CodesOf(unit);
  const int64_t support = Support(labels, unit);
  for (size_t i = 0; i < codes.size(); ++i) shares[codes[i]] = Share(labels, unit, i, support);
  return shares;
}

std::optional<int64_t> FindClassColumn(const Map& map, const Table& table) {
  const std::vector<Column>& columns = table.columns();
  auto found = std::ranges::find(columns, map.labels.column, &Column::name);
  if (map.labels.column.empty() || found == columns.end()) {
    found = std::ranges::find(columns, Role::kLabel, &Column::role);
  }
  return found == columns.end() ? std::nullopt : std::optional(found - columns.begin());
}

absl::StatusOr<Score> ScoreClasses(const Map& map, const TextColumn& truth,
                                   const Matches& matches) {
  SOM_ASSIGN_OR_RETURN(const std::vector<Verdict> verdicts, Classify(map, matches));
  const SharedClasses shared(truth.levels, map.labels.classes.names);
  Score total;
  if (std::ssize(shared.names) <= kMostConfusionClasses) total.classes = shared.names;
  const int64_t side = std::ssize(total.classes);
  total.confusion = MatrixOf<int64_t>(side, side);
  std::vector<bool> is_known(shared.names.size());
  for (const int32_t code : shared.of_predicted) is_known[code] = true;
  std::mutex mutex;
  ParallelFor(matches.rows(), kBlock, [&](int64_t begin, int64_t end) {
    Score part{.confusion = MatrixOf<int64_t>(side, side)};
    for (int64_t row = begin; row < end; ++row) {
      const int32_t unit = matches(row, 0).unit;
      const int32_t actual = shared.of_truth[truth.codes[row]];
      if (unit == kNoUnit || actual == kNoClass) continue;
      const int32_t predicted = shared.of_predicted[verdicts[unit].label];
      ++part.rows;
      part.correct += actual == predicted;
      part.borrowed += verdicts[unit].source != unit;
      part.unknown += !is_known[actual];
      if (side > 0) ++part.confusion(actual, predicted);
    }
    const std::scoped_lock lock(mutex);
    total.rows += part.rows;
    total.correct += part.correct;
    total.borrowed += part.borrowed;
    total.unknown += part.unknown;
    std::ranges::transform(total.confusion.values(), part.confusion.values(),
                           total.confusion.data(), std::plus());
  });
  return total;
}

}  // namespace som
