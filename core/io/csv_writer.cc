#include <algorithm>

#include "absl/strings/str_replace.h"
#include "core/data/text.h"
#include "core/io/cells.h"
#include "core/io/csv.h"
#include "core/io/write_lines.h"

namespace som {
namespace {

std::string InQuotes(const std::string& text) {
  return '"' + absl::StrReplaceAll(text, {{"\"", "\"\""}}) + '"';
}

std::string HeaderLine(std::span<const Column> columns) {
  // Quotes tell a reader that a name like 2020 is not data.
  const bool all_words = std::ranges::all_of(columns, [](const Column& column) {
    return column.name == "x" || CellReader().Read(column.name).kind == CellKind::kWord;
  });
  std::string line;
  for (const Column& column : columns) {
    const std::string field = CsvField(column.name);
    line += all_words || field.starts_with('"') ? field : InQuotes(field);
    line += &column == &columns.back() ? '\n' : ',';
  }
  return line;
}

}  // namespace

std::string CsvField(std::string_view text) {
  std::string field;
  AppendCsvField(text, field);
  return field;
}

std::string CsvText(const Field& field) {
  std::string text(field.text);
  if (text.starts_with('\'') && StartsLikeFormula(text)) text.erase(0, 1);
  if (field.quoted && text.find('"') != std::string::npos) {
    absl::StrReplaceAll({{"\"\"", "\""}}, &text);
  }
  return text;
}

absl::Status WriteCsv(const Table& table, ByteSink sink) {
  const std::vector<Column>& columns = table.columns();
  if (table.has_names()) SOM_RETURN_IF_ERROR(sink(HeaderLine(columns)));
  std::vector<std::vector<std::string>> spellings;
  for (const TextColumn& text : table.texts()) {
    std::vector<std::string>& fields = spellings.emplace_back(text.levels.size());
    std::ranges::transform(text.levels, fields.begin(), CsvField);
  }
  const auto append = [&](int64_t row, std::string& out) {
    const size_t start = out.size();
    for (size_t j = 0; j < columns.size(); ++j) {
      const int64_t slot = table.SlotOf(j);
      if (j > 0) out += ',';
      if (columns[j].text) {
        out += spellings[slot][table.texts()[slot].codes[row]];
      } else {
        // As float64 even if it is held in float32, since that is how it will be read.
        AppendNumber(table.NumberAt(row, j), out);
      }
    }
    // Bare delimiters at the end of a file would not count as a row.
    if (out.size() - start < columns.size()) out.insert(start, "\"\"");
  };
  return WriteLines(table.rows(), std::ssize(columns), append, sink);
}

}  // namespace som
