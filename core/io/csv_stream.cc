#include "core/io/csv_stream.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "core/data/text.h"
#include "core/io/csv_carry.h"
#include "core/io/read_file.h"

namespace som {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr size_t kLongestTop = 1 << 20;

// From the start of `text` to the end of `part`.
std::string_view Through(std::string_view text, std::string_view part) {
  return text.substr(0, part.data() + part.size() - text.data());
}

// A title or a header alone cannot be read, but may yet be followed by rows. Once a few lines are
// mostly digits, waiting would only hide the error.
bool HasRows(std::string_view text) {
  constexpr int kEnough = 3;
  const auto is_row = [](std::string_view line) {
    return std::ranges::count_if(line, absl::ascii_isdigit) >
           std::ranges::count_if(line, absl::ascii_isalpha);
  };
  const auto lines = FirstRecords(text, {.quotes = false}, kHeadRecords);
  return lines.size() == kHeadRecords || std::ranges::count_if(lines, is_row) >= kEnough;
}

}  // namespace

int64_t CsvStream::EndLine() const {
  return lines_before_ + LineOf(text_, text().substr(text_.size()));
}

absl::StatusOr<std::vector<std::string_view>> CsvStream::WholeRecords(Syntax syntax, bool ended) {
  // This closes a quote that is still open and opens none, so the last record is the unfinished
  // one.
  constexpr std::string_view kStopper = "x\"";
  const size_t size = text_.size();
  if (std::cmp_greater(size, kMaxLineBytes)) {
    const size_t start = std::min(size, text_.find_first_not_of("\r\n"));
    return InFile(
        options_,
        Invalid("line %d is longer than the limit of %d MiB, or has an unclosed quote",
                lines_before_ + LineOf(text_, text().substr(start)), kMaxLineBytes >> 20));
  }
  if (!ended) text_ += kStopper;
  auto records = SplitRecords(text_, syntax);
  text_.resize(size);
  if (!records.ok()) return InFile(options_, records.status());
  if (!ended) records->pop_back();
  return records;
}

// Those at the end are rows only if another follows, so they stay in the text until then.
void CsvStream::DropBare(std::vector<std::string_view>& records) const {
  const Syntax syntax = reader_->dialect().syntax;
  const size_t width = reader_->header().names.size();
  std::erase_if(records, [&](std::string_view row) { return reader_->RepeatsHeader(row); });
  while (!records.empty() && IsBare(records.back(), syntax)) records.pop_back();
  std::erase_if(
      records, [&](std::string_view row) { return row.size() + 1 < width && IsBare(row, syntax); });
}

absl::Status CsvStream::Open(std::string_view top) {
  SOM_ASSIGN_OR_RETURN(CsvBatches reader, CsvBatches::Open(top, options_, map_.features));
  if (rows_ > 0 && (reader.rows_begin() != reader_->rows_begin() ||
                    reader.dialect().syntax.delimiter != reader_->dialect().syntax.delimiter ||
                    reader.columns().size() != reader_->columns().size())) {
    return InFile(
        options_,
        Invalid(
            "the first lines were read in a way that later ones contradict; say what they are with "
            "--delimiter, and --header or --no-header"));
  }
  if (rows_ == 0) {
    SOM_ASSIGN_OR_RETURN(columns_, CarriedRoles(reader, top, options_.roles, map_));
  }
  reader_ = std::move(reader);
  return absl::OkStatus();
}

// The top of a file decides how all of it is read. So until enough has come, it is read anew each
// time, and only the new rows are given.
absl::Status CsvStream::FlushTop(bool ended, BatchSink sink) {
  if (text_.starts_with(kByteOrderMark)) text_.erase(0, kByteOrderMark.size());
  const std::string_view lines = ended ? text() : text().substr(0, text_.find_last_of("\r\n") + 1);
  const bool must_read = ended || HasRows(lines);
  const auto fail_or_wait = [&](const absl::Status& error) {
    return must_read || rows_ > 0 ? error : absl::OkStatus();
  };
  const absl::StatusOr<CsvDialect> dialect = FindDialect(lines, options_);
  if (!dialect.ok()) return fail_or_wait(InFile(options_, dialect.status()));
  SOM_ASSIGN_OR_RETURN(std::vector<std::string_view> records, WholeRecords(dialect->syntax, ended));
  if (records.empty() && !ended) return absl::OkStatus();
  const std::string_view top =
      records.empty() ? text()
                      : Through(text_, records[std::min(records.size(), kHeadRecords) - 1]);
  if (top.find('\0') < 2 || !IsUtf8(top)) {
    const size_t bad = top.find('\0') < 2 ? 0 : ValidUtf8Length(top);
    return InFile(options_, NotText(LineOf(top, top.substr(bad)), options_.encoding));
  }
  if (const absl::Status opened = Open(top); !opened.ok()) return fail_or_wait(opened);
  settled_ = records.size() >= kHeadRecords || top.size() >= kLongestTop;

  const char* const first_row = text_.data() + reader_->rows_begin();
  std::erase_if(records,
                [&](std::string_view row) { return row.data() + row.size() <= first_row; });
  DropBare(records);
  SOM_RETURN_IF_ERROR(
      Give(Records(records).subspan(std::min<size_t>(rows_, records.size())), sink));
  if (records.empty()) settled_ = false;
  if (settled_) Forget(records);
  return absl::OkStatus();
}

absl::Status CsvStream::Give(Records rows, BatchSink sink) {
  if (rows.empty()) return absl::OkStatus();
  const auto line_of = [&](std::string_view part) { return lines_before_ + LineOf(text_, part); };
  const std::string_view read = Through(text_, rows.back());
  if (const size_t valid = ValidUtf8Length(read); valid < read.size()) {
    return InFile(options_, NotText(line_of(read.substr(valid)), options_.encoding));
  }
  const CsvDialect& dialect = reader_->dialect();
  const auto is_totals = [&](std::string_view row) { return IsTotalsRow(row, dialect.syntax); };
  if (totals_rows_ < 2) totals_rows_ += std::ranges::count_if(rows, is_totals);
  totals_line_ = is_totals(rows.back()) ? line_of(rows.back()) : 0;
  if (ended_) SOM_RETURN_IF_ERROR(RefuseTotals(rows_ + std::ssize(rows)));

  const size_t step = RowsPerBatch(answer_width_ + std::ssize(columns_));
  while (!rows.empty()) {
    const Records some = rows.first(std::min(step, rows.size()));
    SOM_ASSIGN_OR_RETURN(const Table table, reader_->Read(text_, some, lines_before_));
    const auto carry = [&](std::span<const int64_t> chosen) {
      return CarryCells(some, dialect, columns_, chosen);
    };
    SOM_RETURN_IF_ERROR(sink({table, rows_, columns_, carry}));
    rows_ += std::ssize(some);
    rows = rows.subspan(some.size());
  }
  return absl::OkStatus();
}

absl::Status CsvStream::RefuseTotals(int64_t rows) const {
  if (totals_line_ == 0 || totals_rows_ > 1 || rows < 3) return absl::OkStatus();
  return InFile(options_, TotalsRow(totals_line_));
}

// The last row's line end stays, so that a CR is never parted from its LF.
void CsvStream::Forget(Records given) {
  if (given.empty()) return;
  const size_t size = Through(text_, given.back()).size();
  lines_before_ += LineOf(text_, text().substr(size)) - 1;
  text_.erase(0, size);
}

absl::Status CsvStream::Flush(bool ended, BatchSink sink) {
  const bool has_new_line = text_.find_first_of("\r\n", seen_) != std::string::npos;
  if (!ended && !has_new_line && std::ssize(text_) <= kMaxLineBytes) return absl::OkStatus();
  ended_ = ended;
  if (settled_) {
    SOM_ASSIGN_OR_RETURN(auto records, WholeRecords(reader_->dialect().syntax, ended));
    DropBare(records);
    SOM_RETURN_IF_ERROR(Give(records, sink));
    Forget(records);
  } else {
    SOM_RETURN_IF_ERROR(FlushTop(ended, sink));
  }
  seen_ = text_.size();
  return ended ? RefuseTotals(rows_) : absl::OkStatus();
}

}  // namespace som
