#include "server/store/names.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/ascii.h"

namespace som::server {
namespace {

constexpr size_t kLongestName = 128;
constexpr size_t kLongestStem = 100;

bool FitsInName(char c) {
  return absl::ascii_isalnum(c) || !absl::ascii_isascii(c) || c == '.' || c == '_' || c == '-';
}

std::string Prefix(const std::string& text, size_t size) {
  const auto continues_character = [](char c) { return (c & 0xC0) == 0x80; };
  while (size > 0 && size < text.size() && continues_character(text[size])) --size;
  return text.substr(0, size);
}

}  // namespace

absl::Status CheckName(const std::string& kind, const std::string& name) {
  if (!name.empty() && name.size() <= kLongestName && name[0] != '.' && name[0] != '-' &&
      std::all_of(name.begin(), name.end(), FitsInName)) {
    return absl::OkStatus();
  }
  return Invalid(
      "\"%s\" cannot name a %s: use 1 to %d letters, digits, '.', '_' and '-', and do not start "
      "with '.' or '-'",
      Shorten(name, kLongestName), kind, kLongestName);
}

std::string NameAfterFile(const std::string& file_name) {
  std::string name = std::filesystem::path(file_name).stem();
  std::replace_if(
      name.begin(), name.end(), [](char c) { return !FitsInName(c); }, '-');
  name.erase(0, name.find_first_not_of(".-"));
  return name.empty() ? "rows" : Prefix(name, kLongestStem);
}

std::string Shorten(const std::string& text, size_t size) {
  return text.size() <= size ? text : Prefix(text, size) + "...";
}

}  // namespace som::server
