#include "core/io/csv_dialect.h"

#include <algorithm>
#include <map>

#include "absl/strings/ascii.h"
#include "core/data/text.h"

namespace som {
namespace {

bool IsWord(const Field& field) { return CellReader().Read(field.text).kind == CellKind::kWord; }

bool IsNumeric(const Field& field) {
  const CellKind kind = CellReader().Read(field.text).kind;
  return kind == CellKind::kNumber || kind == CellKind::kForeign;
}

// The right delimiter leaves the most bytes as whole numbers in rows of one width, and best of all
// under a header of that width. 1,5;2,5 has two digits that commas set apart, and six bytes that
// semicolons do.
int64_t Score(const FieldRows& head, char delimiter) {
  constexpr int64_t kHeaderBonus = 4;
  const size_t width = UsualWidth(head);
  if (width < 2) return 0;
  int64_t numeric_bytes = 0;
  int64_t numbers = 0;
  int64_t rows = 0;
  bool has_header = false;
  for (const std::vector<Field>& fields : head) {
    if (fields.size() != width) continue;
    ++rows;
    if (numeric_bytes == 0 && std::ranges::none_of(fields, IsNumeric)) has_header = true;
    for (const Field& field : fields) {
      if (!IsNumeric(field)) continue;
      ++numbers;
      numeric_bytes += std::ssize(field.text);
    }
  }
  // Blanks are in most text, so they count only where they set many numbers apart.
  if (delimiter == ' ' && 5 * numbers < rows * static_cast<int64_t>(width)) return 0;
  if (numeric_bytes == 0) return 2 * rows > std::ssize(head) ? 1 : 0;
  return 1 + numeric_bytes * (has_header ? kHeaderBonus : 1);
}

char FindDelimiter(std::string_view text, std::optional<char> decimal_mark) {
  char best = decimal_mark == ',' ? ';' : ',';
  int64_t best_score = 0;
  for (const char delimiter : {'\t', ';', ',', '|', ' '}) {
    const auto is_split = [&](std::string_view record) {
      return record.find(delimiter) != std::string_view::npos;
    };
    if (delimiter == decimal_mark ||
        std::ranges::none_of(FirstRecords(text, {delimiter}, kHeadRecords), is_split)) {
      continue;
    }
    if (const int64_t score = Score(HeadOf(text, {delimiter}), delimiter); score > best_score) {
      best = delimiter;
      best_score = score;
    }
  }
  return best;
}

// The numbers that have one of the two marks.
struct MarkEvidence {
  int64_t sure = 0;
  std::string_view unsure;  // One like 1,234, where the mark could also separate thousands.
  bool grouping = false;    // One like 1.234,5, which leaves no doubt about either.
};

MarkEvidence EvidenceFor(char mark, const FieldRows& head) {
  const CellReader cells(mark);
  const CellReader grouped(mark, {}, true);
  const CellReader other(mark == '.' ? ',' : '.', {}, true);
  MarkEvidence evidence;
  for (const std::vector<Field>& fields : head) {
    for (const Field& field : fields) {
      if (field.text.find(mark) == std::string_view::npos) continue;
      if (grouped.Read(field.text).kind != CellKind::kNumber) continue;
      if (other.Read(field.text).kind != CellKind::kNumber) {
        ++evidence.sure;
        evidence.grouping |= cells.Read(field.text).kind != CellKind::kNumber;
      } else if (evidence.unsure.empty()) {
        evidence.unsure = field.text;
      }
    }
  }
  return evidence;
}

absl::StatusOr<CellReader> FindSpelling(std::string_view text, Syntax syntax,
                                        const ReadOptions& options) {
  if (options.decimal_mark) return CellReader(*options.decimal_mark, options.missing, true);
  const FieldRows head = HeadOf(text, syntax);
  const MarkEvidence point = EvidenceFor('.', head);
  const MarkEvidence comma = EvidenceFor(',', head);
  if (comma.sure > point.sure) return CellReader(',', options.missing, comma.grouping);
  if (point.sure > 0) return CellReader('.', options.missing, point.grouping);
  // Semicolons are what spreadsheets write where the comma is the decimal mark.
  const bool expects_comma = syntax.delimiter == ';';
  const std::string_view doubt = expects_comma ? point.unsure : comma.unsure;
  if (doubt.empty()) return CellReader(comma.unsure.empty() ? '.' : ',', options.missing);
  return Invalid(
      "line %d: %s could have a decimal mark or a thousands separator; give the file's decimal "
      "mark with --decimal . or --decimal ,",
      LineOf(text, doubt), Quote(doubt));
}

}  // namespace

FieldRows HeadOf(std::string_view text, Syntax syntax) {
  FieldRows head;
  for (const std::string_view record : FirstRecords(text, syntax, kHeadRecords)) {
    if (!IsBare(record, syntax)) head.push_back(SplitFields(record, syntax));
  }
  return head;
}

size_t UsualWidth(const FieldRows& head) {
  // Rows with numbers outvote any amount of prose. Of equals, the first wins.
  std::map<size_t, std::pair<int64_t, int64_t>> votes;
  for (const std::vector<Field>& fields : head) {
    auto& [with_numbers, all] = votes[fields.size()];
    with_numbers += !fields[0].text.starts_with('#') && !std::ranges::all_of(fields, IsWord);
    ++all;
  }
  size_t width = 0;
  for (const std::vector<Field>& fields : head) {
    if (votes[fields.size()] > votes[width]) width = fields.size();
  }
  return width;
}

absl::StatusOr<CsvDialect> FindDialect(std::string_view text, const ReadOptions& options) {
  if (const char mark = options.decimal_mark.value_or('.'); mark != '.' && mark != ',') {
    return Invalid("--decimal takes a point or a comma, not %s", Quote({&mark, 1}));
  }
  const char delimiter =
      options.delimiter ? *options.delimiter : FindDelimiter(text, options.decimal_mark);
  if (delimiter != '\t' && delimiter != ' ' &&
      (!absl::ascii_ispunct(delimiter) ||
       std::string_view("\".+-").find(delimiter) != std::string_view::npos)) {
    return Invalid("%s cannot separate fields; --delimiter takes the likes of , ; | and tab",
                   Quote({&delimiter, 1}));
  }
  const Syntax syntax{delimiter};
  SOM_ASSIGN_OR_RETURN(CellReader cells, FindSpelling(text, syntax, options));
  return CsvDialect{syntax, std::move(cells)};
}

}  // namespace som
