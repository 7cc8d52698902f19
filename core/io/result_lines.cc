#include "core/io/result_lines.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <type_traits>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "core/base/csv_field.h"
#include "core/data/text.h"
#include "core/io/write_lines.h"

namespace som {
namespace {

bool IsNone(int64_t count) { return count < 0; }
bool IsNone(double real) { return std::isnan(real); }
bool IsNone(std::string_view text) { return text.empty(); }

void AppendCount(int64_t count, std::string& line) {
  std::array<char, 20> digits;
  line.append(digits.data(), std::to_chars(digits.begin(), digits.end(), count).ptr);
}

class CsvWriter final : public ResultWriter {
 public:
  absl::Status Write(const ResultTable& batch, ByteSink sink) override {
    const auto& columns = batch.columns;
    if (!std::exchange(began_, true)) {
      std::string header;
      for (const ResultColumn& column : columns) {
        AppendCsvField(column.name, header);
        header += &column == &columns.back() ? '\n' : ',';
      }
      SOM_RETURN_IF_ERROR(sink(header));
    }
    const auto append = [&](int64_t row, std::string& line) {
      for (const ResultColumn& column : columns) {
        std::visit([&](const auto& values) { Append(column, row, values[row], line); },
                   column.values);
        line += ',';
      }
      line.pop_back();
    };
    return WriteLines(batch.rows, std::ssize(columns), append, sink);
  }

 private:
  template <typename Value>
  static void Append(const ResultColumn& column, int64_t row, Value value, std::string& line) {
    if (column.spellings.empty()) {
      if (!IsNone(value)) Append(value, line);
      return;
    }
    const std::string_view spelling = column.spellings[row];
    // In quotes, a gap would turn into the text "NA".
    if (IsNone(value) && IsMissingText(spelling)) {
      line += spelling;
    } else {
      AppendCsvField(spelling, line);
    }
  }
  static void Append(int64_t count, std::string& line) { AppendCount(count, line); }
  static void Append(double real, std::string& line) { AppendNumber(real, line); }
  static void Append(std::string_view text, std::string& line) { AppendCsvField(text, line); }

  bool began_ = false;
};

void AppendJsonString(std::string_view text, std::string& line) {
  line += '"';
  for (const char c : text) {
    if (absl::ascii_iscntrl(c)) {
      absl::StrAppendFormat(&line, "\\u%04x", c);
      continue;
    }
    if (c == '"' || c == '\\') line += '\\';
    line += c;
  }
  line += '"';
}

// By JSON's grammar, in which 007 and 1. are not numbers.
bool IsJsonNumber(std::string_view text) {
  const auto skip = [&](std::string_view any_of) {
    const bool found = !text.empty() && any_of.find(text[0]) != std::string_view::npos;
    text.remove_prefix(found);
    return found;
  };
  const auto skip_digits = [&] {
    const size_t count = std::ranges::find_if_not(text, absl::ascii_isdigit) - text.begin();
    text.remove_prefix(count);
    return count > 0;
  };
  skip("-");
  return (skip("0") || skip_digits()) && (!skip(".") || skip_digits()) &&
         (!skip("eE") || (skip("+-"), skip_digits())) && text.empty();
}

class JsonLinesWriter final : public ResultWriter {
 public:
  absl::Status Write(const ResultTable& batch, ByteSink sink) override {
    const auto& columns = batch.columns;
    for (size_t j = keys_.size(); j < columns.size(); ++j) {
      std::string& key = keys_.emplace_back(j == 0 ? "{" : ",");
      AppendJsonString(columns[j].name, key);
      key += ':';
    }
    const auto append = [&](int64_t row, std::string& line) {
      for (size_t j = 0; j < columns.size(); ++j) {
        line += keys_[j];
        std::visit([&](const auto& values) { Append(columns[j], values[row], line); },
                   columns[j].values);
      }
      line += '}';
    };
    return WriteLines(batch.rows, std::ssize(columns), append, sink);
  }

 private:
  template <typename Value>
  static void Append(const ResultColumn& column, Value value, std::string& line) {
    if (IsNone(value)) {
      line += "null";
      // NOLINTNEXTLINE(bugprone-branch-clone): the discarded branches look alike to it.
    } else if constexpr (std::is_same_v<Value, int64_t>) {
      AppendCount(value, line);
    } else if constexpr (std::is_same_v<Value, double>) {
      AppendNumber(value, line);
    } else if (!column.spellings.empty() && IsJsonNumber(value)) {
      // Cell by cell, since the rest of a stream's column is not known yet.
      line += value;
    } else {
      AppendJsonString(value, line);
    }
  }

  std::vector<std::string> keys_;
};

}  // namespace

std::unique_ptr<ResultWriter> MakeCsvWriter() { return std::make_unique<CsvWriter>(); }

std::unique_ptr<ResultWriter> MakeJsonLinesWriter() { return std::make_unique<JsonLinesWriter>(); }

}  // namespace som
