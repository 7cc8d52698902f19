#include "core/data/one_hot.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "core/base/parallel.h"
#include "core/data/text.h"

namespace som {
namespace {

constexpr int64_t kNoSlot = -1;

// A column of categories, and where its features go among the new table's numbers.
struct Source {
  TextColumn cells;
  std::vector<int64_t> slots;
  std::vector<int64_t> slot_of_level;
};

// The same for spellings that differ in letter case, or that give the same number.
std::string LooseValue(const std::string& value) {
  // Longer codes may differ in digits that a float64 does not hold.
  constexpr size_t kLongestNumber = 15;
  double number = 0;
  if (value.size() > kLongestNumber || !absl::SimpleAtod(value, &number) ||
      !std::isfinite(number)) {
    return Folded(WithoutBlanks(value));
  }
  std::string shortest;
  AppendNumber(number, shortest);
  return shortest;
}

// The exact spelling comes first, so that `a b` and `a_b`, or `01` and `1`, stay apart. A loose one
// counts if just one category has it.
Source SourceOf(const Table& table, int64_t column,
                const absl::flat_hash_map<std::string, int64_t>& slots) {
  Source source{table.AsText(column)};
  absl::flat_hash_map<std::string, int64_t> loose;
  for (const auto& [value, slot] : slots) {
    source.slots.push_back(slot);
    const auto [entry, added] = loose.try_emplace(LooseValue(value), slot);
    if (!added) entry->second = kNoSlot;
  }
  const auto slot_of = [&](const std::string& level) {
    for (const std::string& spelling : {Composed(level), Composed(WithoutBlanks(level))}) {
      if (const auto found = slots.find(spelling); found != slots.end()) return found->second;
    }
    const auto found = loose.find(LooseValue(level));
    return found == loose.end() ? kNoSlot : found->second;
  };
  for (const std::string& level : source.cells.levels) {
    source.slot_of_level.push_back(slot_of(level));
  }
  return source;
}

template <typename T>
void FillRow(std::span<const Source> sources, int64_t row, std::span<T> out) {
  for (const Source& source : sources) {
    const int32_t code = source.cells.codes[row];
    const T rest = source.cells.levels[code].empty() ? std::numeric_limits<T>::quiet_NaN() : 0;
    for (const int64_t slot : source.slots) out[slot] = rest;
    if (source.slot_of_level[code] != kNoSlot) out[source.slot_of_level[code]] = 1;
  }
}

absl::StatusOr<Table> WithFeatures(const Table& table, std::span<const Category> categories) {
  if (categories.empty()) return table;
  std::vector<Column> columns = table.columns();
  int64_t width = std::ssize(columns) - std::ssize(table.texts());
  std::map<int64_t, absl::flat_hash_map<std::string, int64_t>> slots;
  for (const Category& category : categories) {
    if (!slots[category.column].try_emplace(Composed(category.value), width++).second) {
      return Invalid("two features stand for the category %s", Quote(category.feature));
    }
    columns.push_back({category.feature});
  }
  std::vector<Source> sources;
  sources.reserve(slots.size());
  for (const auto& entry : slots) sources.push_back(SourceOf(table, entry.first, entry.second));

  const auto widen = [&]<typename T>(MatrixSpan<const T> numbers) {
    const auto wide =
        std::make_shared<MatrixOf<T>>(MatrixOf<T>::Uninitialized(table.rows(), width));
    ParallelFor(table.rows(), CeilDiv(1 << 16, width), [&](int64_t begin, int64_t end) {
      for (int64_t row = begin; row < end; ++row) {
        if (numbers.cols() > 0) std::ranges::copy(numbers.row(row), wide->row(row).begin());
        FillRow<T>(sources, row, wide->row(row));
      }
    });
    return Table::Create(std::move(columns), wide->view(), wide,
                         {table.texts().begin(), table.texts().end()});
  };
  return std::visit(widen, table.numbers());
}

absl::Status AddCategories(const Table& table, int64_t column, std::vector<Category>& categories) {
  const std::string& name = table.columns()[column].name;
  if (!table.has_names() || name.empty()) {
    return Invalid("--one-hot needs columns with names; give the file a header");
  }
  const auto is_its_feature = [prefix = name + '='](const Column& other) {
    return other.name.starts_with(prefix);
  };
  if (std::ranges::any_of(table.columns(), is_its_feature) ||
      std::ranges::count(categories, column, &Category::column) > 0) {
    return absl::OkStatus();
  }
  std::vector<std::string> values = table.AsText(column).levels;
  std::erase(values, "");
  if (values.empty() || std::ssize(values) > kMaxCategories) {
    return Invalid("--one-hot: %s has %d categories, and must have 1 to %d",
                   DescribeColumn(name, column), values.size(), kMaxCategories);
  }
  for (std::string& value : values) value = Composed(value);
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  for (const std::string& value : values)
    categories.push_back({column, absl::StrCat(name, "=", value), value});
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Table> WithOneHot(const Table& table, std::span<const std::string> choices) {
  std::vector<Category> categories;
  for (const std::string& choice : choices) {
    const absl::StatusOr<std::vector<int64_t>> columns = FindColumns(table.columns(), choice);
    if (!columns.ok()) return Invalid("--one-hot: %s", columns.status().message());
    for (const int64_t column : *columns) {
      SOM_RETURN_IF_ERROR(AddCategories(table, column, categories));
    }
  }
  return WithFeatures(table, categories);
}

std::vector<std::pair<int64_t, int64_t>> CategoriesAndSources(std::span<const Column> columns) {
  absl::flat_hash_map<std::string, int64_t> by_name;
  std::vector<std::pair<int64_t, int64_t>> found;
  for (int64_t i = 0; i < std::ssize(columns); ++i) {
    const std::string& name = columns[i].name;
    for (size_t sign = 0; (sign = name.find('=', sign + 1)) != std::string::npos;) {
      if (by_name.empty()) {
        for (int64_t j = 0; j < std::ssize(columns); ++j) by_name[columns[j].name] = j;
      }
      const auto source = by_name.find(name.substr(0, sign));
      if (source == by_name.end()) continue;
      found.emplace_back(i, source->second);
      break;
    }
  }
  return found;
}

std::vector<Category> CategoriesIn(const FeatureSpace& space, std::span<const Column> columns) {
  const auto has_sign = [](const std::string& name) { return name.find('=') != std::string::npos; };
  if (std::ranges::none_of(space.names, has_sign)) return {};
  absl::flat_hash_map<std::string, int64_t> by_name;
  for (int64_t i = 0; i < std::ssize(columns); ++i) by_name[columns[i].name] = i;
  for (int64_t i = 0; i < std::ssize(columns); ++i) by_name.emplace(LooseName(columns[i].name), i);
  const auto find = [&](const std::string& name) {
    return by_name.contains(name) ? by_name.find(name) : by_name.find(LooseName(name));
  };
  std::vector<Category> categories;
  for (const std::string& feature : space.names) {
    if (!has_sign(feature) || find(feature) != by_name.end()) continue;
    for (size_t sign = 0; (sign = feature.find('=', sign + 1)) < feature.size() - 1;) {
      const auto source = find(feature.substr(0, sign));
      if (source == by_name.end()) continue;
      categories.push_back({source->second, feature, feature.substr(sign + 1)});
      break;
    }
  }
  return categories;
}

absl::StatusOr<Table> WithCategoriesOf(const FeatureSpace& space, const Table& table) {
  return WithFeatures(table, CategoriesIn(space, table.columns()));
}

std::vector<std::string> NotesOnUnseenCategories(const FeatureSpace& space, const Table& table) {
  constexpr size_t kMostNotes = 8;
  std::vector<Column> columns = table.columns();
  for (const auto& [category, source] : CategoriesAndSources(columns)) {
    columns[category].name.clear();
  }
  std::map<int64_t, absl::flat_hash_map<std::string, int64_t>> known;
  for (const Category& category : CategoriesIn(space, columns)) {
    known[category.column][Composed(category.value)] = 0;
  }
  std::vector<std::string> notes;
  for (const auto& [column, slots] : known) {
    const Source source = SourceOf(table, column, slots);
    const auto is_unseen = [&](int32_t code) {
      return source.slot_of_level[code] == kNoSlot && !source.cells.levels[code].empty();
    };
    const std::vector<int32_t>& codes = source.cells.codes;
    const auto first = std::ranges::find_if(codes, is_unseen);
    if (first == codes.end()) continue;
    notes.push_back(absl::StrFormat(
        "%s has a category that the map has not seen, such as %s, in %d of %d rows",
        DescribeColumn(columns[column].name, column), Quote(source.cells.levels[*first]),
        std::ranges::count_if(codes, is_unseen), codes.size()));
    if (notes.size() == kMostNotes) break;
  }
  return notes;
}

}  // namespace som
