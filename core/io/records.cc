#include "core/io/records.h"

#include <algorithm>
#include <atomic>

#include "core/base/limits.h"
#include "core/base/parallel.h"

namespace som {
namespace {

constexpr int64_t kBlockBytes = 1 << 19;
constexpr size_t kNowhere = std::string_view::npos;

size_t FindLineEnd(std::string_view text, size_t at) {
  // In windows, or a file without LF would be searched to its end for every line.
  constexpr size_t kWindow = 2048;
  for (; at < text.size(); at += kWindow) {
    const std::string_view window = text.substr(at, kWindow);
    const size_t lf = window.find('\n');
    const size_t end = std::min(lf, window.substr(0, lf).find('\r'));
    if (end != kNowhere) return at + end;
  }
  return text.size();
}

size_t FindClosingQuote(std::string_view text, size_t opening) {
  size_t at = text.find('"', opening + 1);
  while (at != kNowhere && text.substr(at).starts_with("\"\"")) at = text.find('"', at + 2);
  return at;
}

// A quote further into a field, as in 5" nail, is an ordinary character.
bool StartsField(std::string_view before, char delimiter) {
  const size_t last = before.find_last_not_of(delimiter == '\t' ? " " : " \t");
  if (last == kNowhere) return true;
  return delimiter == ' ' ? last + 1 < before.size() : before[last] == delimiter;
}

size_t FindRecordEnd(std::string_view text, size_t begin, Syntax syntax) {
  size_t end = FindLineEnd(text, begin);
  if (!syntax.quotes) return end;
  for (size_t at = begin; (at = text.substr(0, end).find('"', at)) != kNowhere; ++at) {
    if (!StartsField(text.substr(begin, at - begin), syntax.delimiter)) continue;
    at = FindClosingQuote(text, at);
    if (at == kNowhere) break;
    if (at > end) end = FindLineEnd(text, at);
  }
  return end;
}

// Adds the record that starts at `at`, unless it is blank, and returns where the next one starts.
size_t TakeRecord(std::string_view text, size_t at, Syntax syntax,
                  std::vector<std::string_view>& records) {
  const size_t end = FindRecordEnd(text, at, syntax);
  const std::string_view record = text.substr(at, end - at);
  const auto is_content = [&](char c) { return c != ' ' && (c != '\t' || c == syntax.delimiter); };
  if (std::ranges::any_of(record, is_content)) records.push_back(record);
  return end + 1;
}

}  // namespace

absl::StatusOr<std::vector<std::string_view>> SplitRecords(std::string_view text, Syntax syntax) {
  struct Part {
    size_t begin = 0;
    size_t end = 0;
    std::vector<std::string_view> records;
  };
  const auto scan = [&](size_t begin, size_t limit) {
    Part part{begin, begin};
    while (part.end < limit) part.end = TakeRecord(text, part.end, syntax, part.records);
    return part;
  };
  // Each block supposes that its first line end is outside quotes. If not, it is scanned again.
  std::vector<Part> parts(CeilDiv(text.size(), kBlockBytes));
  ParallelFor(text.size(), kBlockBytes, [&](int64_t begin, int64_t end) {
    const size_t start = begin == 0 ? 0 : FindLineEnd(text.substr(0, end), begin - 1) + 1;
    parts[begin / kBlockBytes] = scan(start, end);
  });
  size_t at = 0;
  size_t count = 0;
  for (size_t i = 0; i < parts.size(); at = parts[i++].end) {
    if (parts[i].begin != at) parts[i] = scan(at, std::min(text.size(), (i + 1) * kBlockBytes));
    count += parts[i].records.size();
  }

  std::vector<std::string_view> records;
  records.reserve(count);
  for (const Part& part : parts) {
    // Only a block's last record can be longer than the block.
    if (!part.records.empty() && std::ssize(part.records.back()) > kMaxLineBytes) {
      return Invalid("line %d is longer than the limit of %d MiB",
                     LineOf(text, part.records.back()), kMaxLineBytes >> 20);
    }
    records.insert(records.end(), part.records.begin(), part.records.end());
  }
  return records;
}

std::vector<std::string_view> FirstRecords(std::string_view text, Syntax syntax, size_t count) {
  constexpr size_t kFewest = 4;
  std::vector<std::string_view> records;
  for (size_t at = 0; at < text.size() && records.size() < count;) {
    at = TakeRecord(text, at, syntax, records);
    if (at > kBlockBytes && records.size() >= kFewest) break;
  }
  return records;
}

int64_t LineOf(std::string_view text, std::string_view part) {
  const size_t position = part.data() - text.data();
  int64_t line = 1;
  for (size_t at = FindLineEnd(text, 0); at < position; at = FindLineEnd(text, at + 1)) {
    line += !text.substr(at).starts_with("\r\n");
  }
  return line;
}

int64_t RecordsPerBlock(Records records) {
  if (records.empty()) return 1;
  const int64_t bytes = records.back().data() + records.back().size() - records.front().data();
  return CeilDiv(std::ssize(records), CeilDiv(bytes, kBlockBytes));
}

absl::Status ForEachBlock(Records records, absl::FunctionRef<absl::Status(int64_t, int64_t)> body) {
  const int64_t block = RecordsPerBlock(records);
  std::vector<absl::Status> results(CeilDiv(records.size(), block));
  std::atomic<int64_t> failed_at = std::ssize(records);
  ParallelFor(records.size(), block, [&](int64_t begin, int64_t end) {
    if (begin > failed_at) return;
    results[begin / block] = body(begin, end);
    if (!results[begin / block].ok()) failed_at = begin;
  });
  for (const absl::Status& result : results) SOM_RETURN_IF_ERROR(result);
  return absl::OkStatus();
}

Field FieldReader::Next() {
  const size_t closing = syntax_.quotes && rest_.starts_with('"') ? FindClosingQuote(rest_, 0) : 0;
  size_t end = closing == kNowhere ? 0 : closing;
  while (end < rest_.size() && !IsDelimiter(rest_[end])) ++end;
  Field field{Trim(rest_.substr(0, end))};
  if (closing != 0) {
    field.broken = closing == kNowhere || closing + 1 != field.text.size();
    field.quoted = !field.broken;
    if (field.quoted) field.text = rest_.substr(1, closing - 1);
  }
  SkipIfField(end);
  return field;
}

std::vector<Field> SplitFields(std::string_view record, Syntax syntax) {
  std::vector<Field> fields;
  for (FieldReader reader(record, syntax); !reader.done() && std::ssize(fields) <= kMaxColumns;) {
    fields.push_back(reader.Next());
  }
  return fields;
}

bool IsBare(std::string_view record, Syntax syntax) {
  return std::ranges::all_of(
      record, [&](char c) { return c == syntax.delimiter || c == ' ' || c == '\t'; });
}

std::string_view Trim(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  for (size_t before = kNowhere; text.size() != before;) {
    before = text.size();
    if (text.starts_with(' ') || text.starts_with('\t')) text.remove_prefix(1);
    if (text.ends_with(' ') || text.ends_with('\t')) text.remove_suffix(1);
    if (text.starts_with(kNoBreakSpace)) text.remove_prefix(kNoBreakSpace.size());
    if (text.ends_with(kNoBreakSpace)) text.remove_suffix(kNoBreakSpace.size());
  }
  return text;
}

}  // namespace som
