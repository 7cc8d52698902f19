#include "core/io/csv_header.h"

#include <algorithm>
#include <span>

#include "core/base/limits.h"
#include "core/data/text.h"
#include "core/io/csv.h"

namespace som {
namespace {

using Fields = std::span<const Field>;

bool IsFilled(const Field& field) { return !field.text.empty(); }

bool IsComment(Fields fields) {
  return !fields[0].quoted && fields[0].text.starts_with('#') && fields[0].text != "#N/A";
}

// What one record holds.
struct Tally {
  int64_t numbers = 0;
  int64_t words = 0;  // In numeric columns.
  int64_t empty = 0;  // In columns that others fill, but for the first, which often has no name.
};

class HeaderFinder {
 public:
  HeaderFinder(std::string_view text, const CsvDialect& dialect, const FeatureSpace* features)
      : text_(text),
        cells_(dialect.cells),
        features_(features),
        head_(HeadOf(text, dialect.syntax)),
        width_(UsualWidth(head_)),
        numeric_(width_),
        used_(width_) {
    for (size_t j = 0; j < width_; ++j) Survey(j);
  }

  absl::StatusOr<CsvHeader> Find(std::optional<bool> header) {
    if (head_.empty()) return Invalid("the file is empty");
    if (static_cast<int64_t>(width_) > kMaxColumns) {
      return Invalid("the file has more columns than the limit of %d", kMaxColumns);
    }
    size_t start = FindStart();
    std::vector<Field> names;
    if (header != false) {
      SOM_ASSIGN_OR_RETURN(const bool is_header, IsHeader(start, header.has_value()));
      if (is_header) {
        names = head_[start];
      } else if (start > 0) {
        SOM_ASSIGN_OR_RETURN(names, UnevenHeader(head_[start - 1], head_[start]));
        start -= !names.empty();
      }
      if (names.empty() && header == true) names = head_[start];
    }
    for (const Fields title : std::span(head_).first(start)) {
      if (std::ranges::all_of(title, [&](const Field& f) { return IsNumber(f); })) {
        return Ragged(LineOf(text_, head_[start][0].text), head_[start].size(),
                      LineOf(text_, title[0].text), title.size());
      }
    }

    CsvHeader found{.present = !names.empty(), .first_line = head_[start][0].text};
    found.names.resize(found.present ? names.size() : width_);
    for (size_t j = 0; j < names.size(); ++j) {
      if (names[j].broken) return BrokenQuote(LineOf(text_, names[j].text), names[j]);
      found.names[j] = Trim(CsvText(names[j]));
    }
    if (found.present && found.names[0].starts_with("# ")) found.names[0].erase(0, 2);
    found.has_row_names =
        names.size() > 1 && (found.names[0].empty() || found.names[0] == "Unnamed: 0");
    found.quotes_everything = std::ranges::all_of(head_.back(), &Field::quoted);
    return found;
  }

 private:
  CellKind KindOf(const Field& field) const { return cells_.Read(field.text).kind; }
  bool IsNumber(const Field& field) const { return KindOf(field) == CellKind::kNumber; }

  void Survey(size_t column) {
    int64_t numbers = 0;
    int64_t words = 0;
    int64_t filled = 0;
    for (const Fields fields : head_) {
      if (fields.size() != width_) continue;
      const CellKind kind = KindOf(fields[column]);
      filled += IsFilled(fields[column]);
      numbers += kind != CellKind::kWord && kind != CellKind::kMissing;
      // Words above a column's first number may be a title or its name.
      words += kind == CellKind::kWord && numbers > 0;
    }
    numeric_[column] = numbers > 0 && numbers >= words;
    used_[column] = filled > 0;
  }

  Tally TallyOf(Fields fields) const {
    Tally tally;
    int64_t crosses = 0;
    for (size_t j = 0; j < std::min(width_, fields.size()); ++j) {
      tally.empty += j > 0 && used_[j] && !IsFilled(fields[j]);
      if (!numeric_[j]) continue;
      const CellKind kind = KindOf(fields[j]);
      tally.words += kind == CellKind::kWord;
      tally.numbers += kind != CellKind::kWord && kind != CellKind::kMissing;
      crosses += SameName(fields[j].text, "x");
    }
    // On its own, x is a likelier name than a gap.
    if (crosses == 1 && tally.numbers == 0) ++tally.words;
    return tally;
  }

  // The first record of the table's width that is not a title, padded out as spreadsheets do.
  size_t FindStart() const {
    std::optional<size_t> last_of_words;
    std::optional<size_t> first_of_data;
    for (size_t i = 0; i < head_.size(); ++i) {
      if (head_[i].size() != width_) continue;
      const auto [numbers, words, empty] = TallyOf(head_[i]);
      const int64_t filled = std::ranges::count_if(head_[i], IsFilled);
      if (IsNumber(head_[i][0]) || (empty == 0 && (filled > 1 || width_ <= 2))) {
        if (words > numbers && numbers == 0) return i;
        return last_of_words.value_or(first_of_data.value_or(i));
      }
      const bool is_title = filled == 1 && words == 1 && IsFilled(head_[i][0]);
      if (first_of_data || is_title) continue;
      (words > numbers ? last_of_words : first_of_data) = i;
    }
    const auto has_width = [&](Fields fields) { return fields.size() == width_; };
    return last_of_words.value_or(
        first_of_data.value_or(std::ranges::find_if(head_, has_width) - head_.begin()));
  }

  // True if there are three or more numbers, and they rise in equal steps, as years do.
  bool IsSeries(Fields fields) const {
    std::vector<double> values;
    for (const Field& field : fields) {
      if (IsNumber(field)) values.push_back(cells_.Read(field.text).value);
    }
    for (size_t i = 2; i < values.size(); ++i) {
      if (values[i] - values[i - 1] != values[1] - values[0]) return false;
    }
    return values.size() >= 3 && values[1] > values[0];
  }

  bool NamesFeatures(Fields fields) const {
    if (features_ == nullptr || features_->names.empty()) return false;
    const auto has = [&](const std::string& name) {
      return std::ranges::any_of(fields, [&](const Field& field) { return field.text == name; });
    };
    return has(features_->names.front()) && has(features_->names.back());
  }

  absl::StatusOr<bool> IsHeader(size_t index, bool promised) const {
    const Fields first = head_[index];
    const Tally tally = TallyOf(first);
    if (tally.words > tally.numbers || NamesFeatures(first)) return true;
    if (std::ranges::count(numeric_, true) == 0) {
      return std::ranges::any_of(first, [&](auto& f) { return KindOf(f) == CellKind::kWord; });
    }
    const Fields next = head_[std::min(index + 1, head_.size() - 1)];
    const auto is_bare_number = [&](const Field& f) { return !f.quoted && IsNumber(f); };
    const auto has_bare_number = [&](Fields row) {
      return std::ranges::any_of(row, is_bare_number);
    };
    if (tally.numbers > 0 && std::ranges::all_of(first, &Field::quoted) &&
        std::any_of(head_.begin() + index, head_.end(), has_bare_number)) {
      return true;
    }
    // pandas numbers the columns that have no names, and leaves the index's name empty.
    const bool counts = IsSeries(first) && !IsSeries(next);
    if (first.size() > 2 && first[0].text.empty() && first[1].text == "0" && first[2].text == "1" &&
        (counts || first.size() == 3)) {
      return true;
    }
    if (tally.words == 0 && !(counts && (first[0].text == "0" || !IsNumber(first[0]))))
      return false;
    if (promised) return true;
    return Invalid(
        "line %d could be column names or a row of data; say which with --header or --no-header",
        LineOf(text_, first[0].text));
  }

  // The names in a line of another width above the first row, or none if it is a title.
  absl::StatusOr<std::vector<Field>> UnevenHeader(std::vector<Field> names, Fields row) const {
    const auto filled = [](Fields fields) -> size_t {
      return std::find_if(fields.rbegin(), fields.rend(), IsFilled).base() - fields.begin();
    };
    const size_t found = names.size();
    const std::string_view line = names[0].text;
    const bool is_comment = IsComment(names);
    if (std::ranges::any_of(names, [&](auto& f) { return IsNumber(f); })) {
      if (is_comment || filled(names) < 2) return std::vector<Field>();
      return Ragged(LineOf(text_, row[0].text), width_, LineOf(text_, line), found);
    }
    if (names[0].text == "#" && found == width_ + 1)
      return std::vector(names.begin() + 1, names.end());
    if (is_comment) return std::vector<Field>();
    names.resize(filled(names));
    // Only the header ends in a delimiter, or only the rows do.
    if (found != width_ && names.size() >= filled(row) && names.size() <= width_) return names;
    // R's write.table gives its row names no field in the header.
    if (found + 1 == width_ &&
        (names[0].quoted || !IsNumber(row[0]) || (found > 1 && row[0].text == "1"))) {
      names.insert(names.begin(), Field{});
      return names;
    }
    if (names.size() == 1 && width_ > 2) return std::vector<Field>();
    return Invalid(
        "line %d has %d fields but line %d has %d; correct the header, check --delimiter and "
        "--decimal, or pass --no-header if it is a title",
        LineOf(text_, line), found, LineOf(text_, row[0].text), width_);
  }

  std::string_view text_;
  const CellReader& cells_;
  const FeatureSpace* features_;
  FieldRows head_;
  size_t width_;
  std::vector<bool> numeric_;
  std::vector<bool> used_;
};

}  // namespace

absl::StatusOr<CsvHeader> FindHeader(std::string_view text, const CsvDialect& dialect,
                                     std::optional<bool> header, const FeatureSpace* features) {
  return HeaderFinder(text, dialect, features).Find(header);
}

absl::Status Ragged(int64_t line, size_t found, int64_t first_line, size_t wanted) {
  return Invalid(
      "line %d has %d field%s but line %d has %d; give each row the same columns, or check "
      "--delimiter",
      line, found, found == 1 ? "" : "s", first_line, wanted);
}

absl::Status BrokenQuote(int64_t line, const Field& field) {
  return Invalid(
      "line %d: the quotes in %s do not pair up; close the field with a quote, and double any "
      "quote inside it",
      line, Quote(field.text));
}

}  // namespace som
