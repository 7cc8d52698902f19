#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "core/base/enum_names.h"
#include "core/base/matrix.h"
#include "core/base/status.h"

namespace som {

enum class Role { kFeature, kLabel, kId, kWeight, kIgnored };
constexpr EnumNames<5> NamesOf(Role) { return {"feature", "label", "id", "weight", "ignored"}; }

struct Column {
  std::string name;  // UTF-8. Empty in a table without a header.
  Role role = Role::kFeature;
  bool text = false;  // A text column is never a feature or a weight.

  bool operator==(const Column&) const = default;
};

// Row i holds levels[codes[i]]. An empty string is a missing value.
struct TextColumn {
  std::vector<std::string> levels;  // Distinct, UTF-8, in order of first appearance.
  std::vector<int32_t> codes;

  bool operator==(const TextColumn&) const = default;
};

// Roles that a user asks for. FindColumn reads `id` and `weight`, and FindColumns the lists.
struct RoleChoices {
  std::vector<std::string> labels;
  std::string id;
  std::string weight;
  std::vector<std::string> ignore;
  std::vector<std::string> features;  // Besides the usual ones.
  std::vector<std::string> only;      // Features in place of the usual ones.
  std::vector<std::string> one_hot;   // Each gives a feature for each of its categories.
};

// The numeric columns of a table, in the precision they came in. NaN is a missing value.
using Numbers = std::variant<MatrixSpan<const float>, MatrixSpan<const double>>;

// Immutable rows with named columns. Copies share their values, so they are cheap.
class Table {
 public:
  // `numbers` holds the numeric columns and `texts` the others, each in the order of `columns`.
  // `owner` keeps the memory of `numbers` alive. Refuses duplicate names and tables past the
  // limits. Does not look at the numbers: readers refuse infinities, where they can name the line.
  static absl::StatusOr<Table> Create(std::vector<Column> columns, Numbers numbers,
                                      std::shared_ptr<const void> owner,
                                      std::vector<TextColumn> texts = {});

  // A table of features alone. `names` is empty or has one name a column. Refuses infinities.
  static absl::StatusOr<Table> FromMatrix(MatrixOf<float> rows,
                                          std::span<const std::string> names = {});
  static absl::StatusOr<Table> FromMatrix(MatrixOf<double> rows,
                                          std::span<const std::string> names = {});
  // The same in memory that `owner` keeps alive.
  static absl::StatusOr<Table> FromMatrix(Numbers rows, std::shared_ptr<const void> owner,
                                          std::span<const std::string> names = {});

  int64_t rows() const;
  const std::vector<Column>& columns() const;
  // The numeric columns all have names, or none has.
  bool has_names() const;
  const Numbers& numbers() const;
  std::span<const TextColumn> texts() const;
  // Keeps the memory of numbers() alive.
  std::shared_ptr<const void> owner() const;

  // Where `column` is within numbers() or texts().
  int64_t SlotOf(int64_t column) const;
  std::vector<int64_t> SlotsOf(std::vector<int64_t> columns) const;
  // One value of a numeric column. Bulk work goes through numbers().
  double NumberAt(int64_t row, int64_t column) const;
  std::vector<int64_t> ColumnsWith(Role role) const;
  // Any column as text: numbers in their shortest exact spelling.
  TextColumn AsText(int64_t column) const;

  // The same rows with other roles for the chosen columns. Columns that lose their role to a
  // chosen one are ignored. One-hot features are added at the end, unless they are there.
  absl::StatusOr<Table> WithRoles(const RoleChoices& choices) const;
  // The same with one role for each column.
  absl::StatusOr<Table> WithEachRole(std::span<const Role> roles) const;

 private:
  struct Values;
  const Values& values() const;

  std::vector<Column> columns_;
  std::shared_ptr<const Values> values_;
};

// Finds a column by exact name, then by name in any letter case, then by number counted from 1.
// The error lists the columns that there are.
absl::StatusOr<int64_t> FindColumn(std::span<const Column> columns, const std::string& name);

// Finds one column as FindColumn does, or else those of a list `a,b` or a pattern such as `FL*-A`.
absl::StatusOr<std::vector<int64_t>> FindColumns(std::span<const Column> columns,
                                                 const std::string& choice);

// For each column, the role that `choices` gives it, if any. A name wins over a pattern.
absl::StatusOr<std::vector<std::optional<Role>>> ChosenRoles(std::span<const Column> columns,
                                                             const RoleChoices& choices);

// For messages: the first few names, as `"a", "b" and 7 more`.
std::string ListNames(std::span<const Column> columns);

// For messages: `column "mass"`, or `column 3` where it has no name.
std::string DescribeColumn(const std::string& name, int64_t index);

// The index of the first infinite value in row-major order, if there is one.
std::optional<int64_t> FindInfinity(const Numbers& numbers);

}  // namespace som
