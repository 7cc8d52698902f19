#include "core/data/feature_space.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "core/base/parallel.h"
#include "core/data/one_hot.h"
#include "core/data/stains.h"
#include "core/data/text.h"

namespace som {
namespace {

constexpr int64_t kNoColumn = -1;

std::string Describe(const Table& table, int64_t column) {
  return DescribeColumn(table.columns()[column].name, column);
}

// Gives each name that has no column yet the one free column whose name has the same key.
template <typename KeyOf>
void MatchByKey(std::span<const std::string> names, std::span<const Column> columns, KeyOf key_of,
                std::vector<int64_t>& matched) {
  if (std::ranges::count(matched, kNoColumn) == 0) return;
  std::vector<bool> taken(columns.size());
  for (const int64_t column : matched) {
    if (column != kNoColumn) taken[column] = true;
  }
  absl::flat_hash_map<decltype(key_of(names[0])), int64_t> free;
  free.reserve(columns.size());
  for (int64_t i = 0; i < std::ssize(columns); ++i) {
    if (taken[i]) continue;
    const auto [entry, added] = free.try_emplace(key_of(columns[i].name), i);
    if (!added) entry->second = kNoColumn;
  }
  for (size_t j = 0; j < names.size(); ++j) {
    if (matched[j] != kNoColumn) continue;
    if (const auto entry = free.find(key_of(names[j])); entry != free.end()) {
      matched[j] = std::exchange(entry->second, kNoColumn);
    }
  }
}

absl::Status AbsentColumn(const std::string& name, std::span<const Column> columns) {
  for (const Column& column : columns) {
    if (absl::EqualsIgnoreCase(column.name, name)) {
      return Invalid("the map needs column %s, but the rows spell it %s; rename it", Quote(name),
                     Quote(column.name));
    }
  }
  if (const size_t sign = name.find('='); sign != std::string::npos) {
    return Invalid("the map needs column %s, or %s with its categories, but the rows have only %s",
                   Quote(name), Quote(name.substr(0, sign)), ListNames(columns));
  }
  return Invalid("the map needs column %s, but the rows have only %s", Quote(name),
                 ListNames(columns));
}

absl::StatusOr<std::vector<int64_t>> MatchByName(std::span<const std::string> names,
                                                 std::span<const Column> columns) {
  std::vector<int64_t> matched(names.size(), kNoColumn);
  for (size_t j = 0; j < std::min(names.size(), columns.size()); ++j) {
    if (names[j] == columns[j].name) matched[j] = j;
  }
  MatchByKey(
      names, columns, [](std::string_view name) { return name; }, matched);
  MatchByKey(names, columns, WithoutBlanks, matched);
  MatchByKey(names, columns, LooseName, matched);
  const auto channel = [](std::string_view name) { return LooseName(ChannelOf(name)); };
  MatchByKey(names, columns, channel, matched);
  for (size_t j = 0; j < names.size(); ++j) {
    if (matched[j] == kNoColumn) return AbsentColumn(names[j], columns);
    if (columns[matched[j]].text) {
      return Invalid("the map needs numbers in column %s, but it holds text", Quote(names[j]));
    }
  }
  return matched;
}

absl::StatusOr<std::vector<double>> WeightsOf(const Table& table, int64_t rows_before) {
  const std::vector<int64_t> columns = table.ColumnsWith(Role::kWeight);
  if (columns.empty()) return std::vector<double>();
  std::vector<double> weights(table.rows());
  for (size_t row = 0; row < weights.size(); ++row) {
    weights[row] = table.NumberAt(row, columns[0]);
    if (std::isfinite(weights[row]) && weights[row] >= 0) continue;
    return Invalid("row %d, %s: the weight is %s; give a number, 0 or more", rows_before + row + 1,
                   Describe(table, columns[0]),
                   std::isnan(weights[row]) ? "missing" : absl::StrFormat("%g", weights[row]));
  }
  return weights;
}

bool ChangesNothing(const FeatureSpace& space, std::span<const int64_t> slots, MatrixView numbers) {
  for (int64_t j = 0; j < std::ssize(slots); ++j) {
    if (slots[j] != j || !space.normalizations[j].empty()) return false;
  }
  return std::ssize(slots) == numbers.cols();
}

bool HasNoValues(const Table& table) {
  const auto all_missing = [](auto numbers) {
    return std::ranges::all_of(numbers.values(), [](auto value) { return std::isnan(value); });
  };
  return table.texts().empty() && std::visit(all_missing, table.numbers());
}

absl::Status CheckChain(std::span<const NormalizeChoice> chain) {
  constexpr size_t kLongestChain = 16;
  if (chain.empty() || chain.size() > kLongestChain) {
    return Invalid("--normalize takes 1 to %d methods in a chain", kLongestChain);
  }
  for (const auto& [method, cofactor] : chain) {
    if (method != NormalizeMethod::kArcsinh || (std::isfinite(cofactor) && cofactor > 0)) continue;
    return Invalid("--normalize: the cofactor of arcsinh must be above 0, not %g", cofactor);
  }
  return absl::OkStatus();
}

// A pattern may match other columns as well, so long as it matches some feature. A column of
// categories stands for them.
absl::StatusOr<std::vector<int64_t>> FeaturesOf(const Table& table, const NormalizeRule& rule) {
  const auto categories = CategoriesAndSources(table.columns());
  std::vector<int64_t> features;
  for (const std::string& choice : rule.columns) {
    const absl::StatusOr<std::vector<int64_t>> columns = FindColumns(table.columns(), choice);
    if (!columns.ok()) return Invalid("--normalize: %s", columns.status().message());
    const size_t before = features.size();
    std::vector<bool> chosen(table.columns().size());
    for (const int64_t column : *columns) chosen[column] = true;
    for (const auto& [category, source] : categories) {
      if (chosen[source] && table.columns()[source].role != Role::kFeature) chosen[category] = true;
    }
    for (int64_t column = 0; column < std::ssize(chosen); ++column) {
      if (chosen[column] && table.columns()[column].role == Role::kFeature) {
        features.push_back(column);
      }
    }
    if (features.size() > before) continue;
    return Invalid("--normalize: %s is not a feature", Describe(table, columns->front()));
  }
  return features;
}

// For each of the table's columns, the index of its rule. One without a rule has the number of
// rules, or one more if it is a category: scaled by its spread, a rare one would outweigh all else.
absl::StatusOr<std::vector<size_t>> AssignRules(const Table& table,
                                                std::span<const NormalizeRule> rules) {
  const size_t none = rules.size();
  size_t general = none;
  std::vector<size_t> rule_of(table.columns().size(), none);
  for (size_t rule = 0; rule < rules.size(); ++rule) {
    SOM_RETURN_IF_ERROR(CheckChain(rules[rule].chain));
    if (rules[rule].columns.empty() && std::exchange(general, rule) != none) {
      return Invalid("--normalize is given twice for all columns; write a chain as log,var");
    }
    SOM_ASSIGN_OR_RETURN(const std::vector<int64_t> columns, FeaturesOf(table, rules[rule]));
    for (const int64_t column : columns) {
      if (std::exchange(rule_of[column], rule) == none) continue;
      return Invalid("--normalize is given twice for %s; write a chain as COL=log,var",
                     Describe(table, column));
    }
  }
  for (const auto& [category, source] : CategoriesAndSources(table.columns())) {
    if (rule_of[category] == none && table.columns()[source].role != Role::kFeature) {
      rule_of[category] = none + 1;
    }
  }
  std::ranges::replace(rule_of, none, general);
  return rule_of;
}

}  // namespace

absl::Status CheckRules(const Table& table, std::span<const NormalizeRule> rules) {
  return AssignRules(table, rules).status();
}

absl::StatusOr<FeatureSpace> FitFeatureSpace(const Table& table, NormalizeMethod method,
                                             std::span<const NormalizeRule> rules) {
  if (table.rows() == 0) return Invalid("there are no rows to train on");
  const std::vector<int64_t> columns = table.ColumnsWith(Role::kFeature);
  if (columns.empty()) {
    return Invalid("there are no features to train on: every column (%s) %s",
                   ListNames(table.columns()),
                   HasNoValues(table) ? "has only missing values"
                                      : "is empty, holds text or has another role");
  }
  SOM_ASSIGN_OR_RETURN(const std::vector<size_t> rule_of, AssignRules(table, rules));
  std::vector<std::vector<int64_t>> slots(rules.size() + 2);
  for (const int64_t column : columns) slots[rule_of[column]].push_back(table.SlotOf(column));
  std::vector<std::vector<Normalization>> fitted;
  for (size_t rule = 0; rule < slots.size(); ++rule) {
    const std::vector<NormalizeChoice> plain = {
        {rule == rules.size() ? method : NormalizeMethod::kNone}};
    fitted.push_back(FitNormalizations(table.numbers(), slots[rule],
                                       rule < rules.size() ? rules[rule].chain : plain));
  }
  FeatureSpace space;
  space.normalizations.reserve(columns.size());
  std::vector<size_t> taken(fitted.size());
  for (size_t j = 0; j < columns.size(); ++j) {
    const size_t rule = rule_of[columns[j]];
    space.normalizations.push_back(std::move(fitted[rule][taken[rule]++]));
    if (!IsValid(space.normalizations[j])) {
      return Invalid(
          "%s has values too large to normalise; rescale it, or leave it out with --ignore",
          Describe(table, columns[j]));
    }
    if (table.has_names()) space.names.push_back(table.columns()[columns[j]].name);
  }
  return space;
}

absl::StatusOr<std::vector<int64_t>> MatchColumns(const FeatureSpace& space, const Table& table) {
  if (!space.names.empty() && table.has_names()) return MatchByName(space.names, table.columns());
  std::vector<int64_t> columns = table.ColumnsWith(Role::kFeature);
  if (std::ssize(columns) != space.dimension()) {
    return Invalid(
        "the map has %d features but the rows have %d; they are matched by position, because the "
        "%s no column names%s",
        space.dimension(), columns.size(), table.has_names() ? "map has" : "rows have",
        std::ssize(columns) > space.dimension() ? "; leave the others out with --ignore" : "");
  }
  return columns;
}

absl::StatusOr<Samples> ToSamples(const FeatureSpace& space, const Table& raw,
                                  int64_t rows_before) {
  SOM_ASSIGN_OR_RETURN(const Table table, WithCategoriesOf(space, raw));
  SOM_ASSIGN_OR_RETURN(const std::vector<int64_t> columns, MatchColumns(space, table));
  SOM_ASSIGN_OR_RETURN(std::vector<double> weights, WeightsOf(table, rows_before));
  const std::vector<int64_t> slots = table.SlotsOf(columns);
  if (const auto* floats = std::get_if<MatrixView>(&table.numbers());
      floats != nullptr && ChangesNothing(space, slots, *floats)) {
    return Samples{*floats, std::move(weights), table.owner()};
  }

  const auto rows =
      std::make_shared<Matrix>(Matrix::Uninitialized(table.rows(), space.dimension()));
  if (!NormalizeColumns(table.numbers(), slots, space.normalizations, *rows)) {
    const int64_t at = FindInfinity(rows->view()).value_or(0);
    return Invalid(
        "row %d, %s: the value is too large for float32, even after the map's normalisation; "
        "correct it or rescale the column",
        rows_before + at / rows->cols() + 1, Describe(table, columns[at % rows->cols()]));
  }
  return Samples{rows->view(), std::move(weights), rows};
}

MatrixOf<double> ToOriginalUnits(const FeatureSpace& space, MatrixView normalized) {
  constexpr int64_t kValuesPerBlock = 1 << 15;
  auto original = MatrixOf<double>::Uninitialized(normalized.rows(), normalized.cols());
  const int64_t block = 1 + kValuesPerBlock / (1 + normalized.cols());
  ParallelFor(normalized.rows(), block, [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) {
      for (int64_t j = 0; j < normalized.cols(); ++j) {
        original(row, j) = Denormalize(space.normalizations[j], normalized(row, j));
      }
    }
  });
  return original;
}

}  // namespace som
