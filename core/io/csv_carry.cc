#include "core/io/csv_carry.h"

#include <algorithm>
#include <deque>
#include <string>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "core/base/parallel.h"
#include "core/io/csv.h"

namespace som {
namespace {

// Puts the fields of one block of rows into their columns.
class CellCopier {
 public:
  CellCopier(const CellReader& cells, std::deque<std::string>& respelt)
      : cells_(cells),
        decimal_comma_(cells.Read("0,5").kind == CellKind::kNumber),
        respelt_(respelt) {}

  void Copy(const Field& field, Role role, int64_t row, ResultColumn& column) {
    const std::string_view text = role == Role::kId ? Unescaped(field) : Spelling(field);
    if (!column.spellings.empty()) column.spellings[row] = text;
    if (auto* reals = std::get_if<ResultColumn::Reals>(&column.values)) {
      (*reals)[row] = cells_.Read(field.text).value;
    } else if (role == Role::kId || !IsGap(field)) {
      std::get<ResultColumn::Texts>(column.values)[row] = text;
    }
  }

 private:
  bool IsGap(const Field& field) const {
    return (!field.quoted && IsMissingText(field.text)) || cells_.IsUsersMarker(field.text);
  }

  std::string_view Unescaped(const Field& field) {
    const bool plain = !field.text.starts_with('\'') &&
                       (!field.quoted || field.text.find('"') == std::string_view::npos);
    return plain ? field.text : respelt_.emplace_back(CsvText(field));
  }

  std::string_view Spelling(const Field& field) {
    const bool marked = field.text.find(',') != std::string_view::npos ||
                        (decimal_comma_ && field.text.find('.') != std::string_view::npos);
    if (!marked || cells_.Read(field.text).kind != CellKind::kNumber) return Unescaped(field);
    std::string& number = respelt_.emplace_back(field.text);
    std::erase(number, decimal_comma_ ? '.' : ',');
    std::ranges::replace(number, ',', '.');
    return number;
  }

  const CellReader& cells_;
  bool decimal_comma_;
  std::deque<std::string>& respelt_;
};

ResultColumn EmptyColumn(const Column& column, size_t rows) {
  ResultColumn empty;
  if (column.role == Role::kFeature && !column.text) {
    empty.values = ResultColumn::Reals(rows, NAN);
  } else {
    empty.values = ResultColumn::Texts(rows);
  }
  if (column.role != Role::kId) empty.spellings.resize(rows);
  return empty;
}

// The word that "Sample ID", "sample_id" and "sampleId" end in.
std::string LastWord(std::string_view name) {
  size_t begin = name.size();
  while (begin > 0 && absl::ascii_isalpha(name[begin - 1])) {
    --begin;
    if (begin > 0 && absl::ascii_isupper(name[begin]) && absl::ascii_islower(name[begin - 1]))
      break;
  }
  return absl::AsciiStrToLower(std::string(name.substr(begin)));
}

// How well a column would serve as the id. 0: not at all.
int FitAsId(const std::string& name, bool is_first_and_text) {
  const std::string word = LastWord(name);
  if (word == "id") return 3;
  if (is_first_and_text) return 2;
  return word == "name" || word == "number" ? 1 : 0;
}

}  // namespace

absl::StatusOr<std::vector<Column>> CarriedRoles(const CsvBatches& reader, std::string_view top,
                                                 const RoleChoices& choices, const Map& map) {
  const CsvDialect& dialect = reader.dialect();
  const auto first = FirstRecords(top.substr(reader.rows_begin()), dialect.syntax, 1);
  SOM_ASSIGN_OR_RETURN(const Table needed, reader.Read(top, first, 0));
  absl::flat_hash_set<std::string> needed_names;
  for (const Column& column : needed.columns()) needed_names.insert(column.name);
  const bool starts_with_text =
      dialect.cells.Read(FieldReader(first[0], dialect.syntax).Next().text).kind == CellKind::kWord;

  std::vector<Column> columns = reader.columns();
  SOM_ASSIGN_OR_RETURN(const auto chosen, ChosenRoles(columns, choices));
  const bool has_id = !choices.id.empty() || reader.header().has_row_names;
  Column* id = nullptr;
  int best_fit = 0;
  for (size_t j = 0; j < columns.size(); ++j) {
    Column& column = columns[j];
    const bool is_needed = needed_names.contains(column.name);
    if (column.role == Role::kFeature ? is_needed : column.role == Role::kId && has_id) continue;
    column.role = Role::kIgnored;
    if (has_id || is_needed || chosen[j] || column.name == map.labels.column) continue;
    if (const int fit = FitAsId(column.name, j == 0 && starts_with_text); fit > best_fit) {
      best_fit = fit;
      id = &column;
    }
  }
  if (id != nullptr) id->role = Role::kId;
  return columns;
}

ResultTable CarryCells(Records rows, const CsvDialect& dialect, std::span<const Column> columns,
                       std::span<const int64_t> chosen) {
  ResultTable carried{std::ssize(rows), std::vector<ResultColumn>(chosen.size())};
  if (chosen.empty()) return carried;
  std::vector<ResultColumn*> target_of(std::ranges::max(chosen) + 1);
  for (size_t i = 0; i < chosen.size(); ++i) {
    carried.columns[i] = EmptyColumn(columns[chosen[i]], rows.size());
    target_of[chosen[i]] = &carried.columns[i];
  }
  const int64_t block = RecordsPerBlock(rows);
  const auto respelt =
      std::make_shared<std::vector<std::deque<std::string>>>(CeilDiv(carried.rows, block));
  ParallelFor(carried.rows, block, [&](int64_t begin, int64_t end) {
    CellCopier copier(dialect.cells, (*respelt)[begin / block]);
    for (int64_t row = begin; row < end; ++row) {
      FieldReader fields(rows[row], dialect.syntax);
      for (size_t j = 0; j < target_of.size() && !fields.done(); ++j) {
        const Field field = fields.Next();
        if (target_of[j] != nullptr) copier.Copy(field, columns[j].role, row, *target_of[j]);
      }
    }
  });
  carried.owner = respelt;
  return carried;
}

}  // namespace som
