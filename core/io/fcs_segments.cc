#include <algorithm>
#include <optional>

#include "absl/strings/ascii.h"
#include "core/io/cells.h"
#include "core/io/fcs.h"

namespace som {
namespace {

constexpr size_t kHeaderBytes = 58;
constexpr size_t kMaxTextBytes = size_t{64} << 20;

// From the first byte to the last.
struct Extent {
  int64_t first = 0;
  int64_t last = 0;

  bool is_in(std::string_view bytes) const {
    return first >= static_cast<int64_t>(kHeaderBytes) && first <= last &&
           first < std::ssize(bytes);
  }
  std::string_view Of(std::string_view bytes) const {
    return bytes.substr(first, last - first + 1);
  }
};

Extent ExtentOf(std::string_view first, std::string_view last) {
  return {ParseCount(Trim(first)).value_or(0), ParseCount(Trim(last)).value_or(0)};
}

Extent ExtentInHeader(std::string_view bytes, size_t at) {
  return ExtentOf(bytes.substr(at, 8), bytes.substr(at + 8, 8));
}

// Takes a key or a value off `text`. Only in a value is a doubled delimiter a literal one: after a
// key it is an empty value, which the standard forbids and instruments write.
std::string TakeWord(std::string_view& text, char delimiter, bool is_value) {
  std::string word;
  for (;;) {
    const size_t end = std::min(text.find(delimiter), text.size());
    word += text.substr(0, end);
    text.remove_prefix(std::min(end + 1, text.size()));
    if (!is_value || word.empty() || !text.starts_with(delimiter)) return word;
    word += delimiter;
    text.remove_prefix(1);
  }
}

absl::Status AddKeywords(std::string_view text, std::map<std::string, std::string>& keywords) {
  if (text.size() > kMaxTextBytes) {
    return Invalid("the FCS keywords are longer than the limit of %d MiB", kMaxTextBytes >> 20);
  }
  const char delimiter = text[0];
  for (text.remove_prefix(1); !text.empty();) {
    const std::string key = absl::AsciiStrToUpper(TakeWord(text, delimiter, false));
    keywords.emplace(Trim(key), TakeWord(text, delimiter, true));
  }
  return absl::OkStatus();
}

}  // namespace

bool IsFcs(std::string_view first_bytes) {
  return first_bytes.size() >= 10 && first_bytes.starts_with("FCS") && first_bytes[4] == '.' &&
         first_bytes.substr(6, 4) == "    ";
}

std::string FcsSegments::ValueOf(const std::string& key) const {
  const auto found = keywords.find(key);
  return found == keywords.end() ? "" : std::string(Trim(found->second));
}

absl::StatusOr<FcsSegments> SplitFcs(std::string_view bytes) {
  if (!IsFcs(bytes)) return Invalid("this is not an FCS file; check --format");
  const Extent text = bytes.size() < kHeaderBytes ? Extent{} : ExtentInHeader(bytes, 10);
  if (!text.is_in(bytes) || text.last > std::ssize(bytes)) {
    return Invalid("the FCS file is cut short or damaged: it lacks its keywords");
  }
  FcsSegments file;
  SOM_RETURN_IF_ERROR(AddKeywords(text.Of(bytes), file.keywords));
  // Some instruments keep other things than keywords there, such as a ZIP of their settings.
  const Extent more = ExtentOf(file.ValueOf("$BEGINSTEXT"), file.ValueOf("$ENDSTEXT"));
  if (more.is_in(bytes) && bytes[more.first] == bytes[text.first]) {
    SOM_RETURN_IF_ERROR(AddKeywords(more.Of(bytes), file.keywords));
  }
  // The header has no room for offsets past 99,999,999.
  Extent data = ExtentInHeader(bytes, 26);
  if (data.first == 0 || data.last == 0 || data.last == 99'999'999) {
    data = ExtentOf(file.ValueOf("$BEGINDATA"), file.ValueOf("$ENDDATA"));
  }
  if (data.is_in(bytes)) file.data = data.Of(bytes);
  return file;
}

}  // namespace som
