#include "core/data/text.h"

#include <iconv.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"

namespace som {
namespace {

class Converter {
 public:
  Converter(const char* to, const char* from) : handle_(iconv_open(to, from)) {}
  Converter(const Converter&) = delete;
  Converter& operator=(const Converter&) = delete;
  ~Converter() {
    if (ok()) iconv_close(handle_);
  }

  bool ok() const { return reinterpret_cast<intptr_t>(handle_) != -1; }

  // Returns how many bytes of `input` went into `output`.
  size_t Convert(std::string_view input, std::string& output) {
    constexpr size_t kMaxGrowth = 4;
    output.resize(kMaxGrowth * input.size());
    char* in = const_cast<char*>(input.data());
    char* out = output.data();
    size_t in_left = input.size();
    size_t out_left = output.size();
    iconv(handle_, &in, &in_left, &out, &out_left);
    output.resize(output.size() - out_left);
    return input.size() - in_left;
  }

 private:
  iconv_t handle_;
};

bool IsAscii(char c) { return absl::ascii_isascii(c); }

size_t SkipAscii(std::string_view bytes, size_t at) {
  for (std::array<uint64_t, 4> words; at + sizeof(words) <= bytes.size(); at += sizeof(words)) {
    std::memcpy(words.data(), bytes.data() + at, sizeof(words));
    if ((words[0] | words[1] | words[2] | words[3]) & 0x8080808080808080) break;
  }
  for (uint64_t word = 0; at + sizeof(word) <= bytes.size(); at += sizeof(word)) {
    std::memcpy(&word, bytes.data() + at, sizeof(word));
    if (word & 0x8080808080808080) break;
  }
  while (at < bytes.size() && IsAscii(bytes[at])) ++at;
  return at;
}

// Terminals obey U+0080 to U+009F as they do ESC.
bool HasC1Control(std::string_view text) {
  const auto is_control = [](char lead, char next) {
    return lead == '\xC2' && static_cast<uint8_t>(next) < 0xA0;
  };
  return std::adjacent_find(text.begin(), text.end(), is_control) != text.end();
}

template <typename T>
void AppendShortest(T value, std::string& text) {
  if (std::isnan(value)) return;
  std::array<char, 32> digits;
  // A count or an id reads better as 100000 than as 1e+05.
  const bool whole = std::abs(value) < 1e15 && value == std::trunc(value);
  const auto result =
      whole ? std::to_chars(digits.begin(), digits.end(), value, std::chars_format::fixed)
            : std::to_chars(digits.begin(), digits.end(), value);
  text.append(digits.data(), result.ptr);
}

// Bytes that are not UTF-8 stay as they are.
std::string Mapped(std::string_view text, int options) {
  utf8proc_uint8_t* mapped = nullptr;
  const utf8proc_ssize_t size = utf8proc_map(
      reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &mapped,
      static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | options));
  const std::unique_ptr<void, void (*)(void*)> owner(mapped, std::free);
  return size < 0 ? std::string(text) : std::string(mapped, mapped + size);
}

}  // namespace

size_t ValidUtf8Length(std::string_view bytes) {
  for (size_t at = SkipAscii(bytes, 0); at < bytes.size(); at = SkipAscii(bytes, at)) {
    // UTF-32 has no room for surrogates or for code points past Unicode's last.
    thread_local Converter converter("UTF-32LE", "UTF-8");
    const size_t end = std::find_if(bytes.begin() + at, bytes.end(), IsAscii) - bytes.begin();
    std::string unused;
    at += converter.Convert(bytes.substr(at, end - at), unused);
    if (at < end) return at;
  }
  return bytes.size();
}

absl::StatusOr<Decoded> ToUtf8(std::string_view bytes, const std::string& encoding) {
  Converter converter("UTF-8", encoding.c_str());
  if (!converter.ok()) {
    return Invalid("unknown encoding %s; --encoding takes names such as windows-1252 and UTF-16",
                   Quote(encoding));
  }
  Decoded decoded;
  decoded.complete = converter.Convert(bytes, decoded.text) == bytes.size();
  return decoded;
}

std::string Quote(std::string_view bytes) {
  constexpr size_t kMaxShown = 80;
  const bool cut = bytes.size() > kMaxShown;
  std::string shown(bytes.substr(0, kMaxShown));
  if (cut) shown.resize(std::max(ValidUtf8Length(shown), kMaxShown - 3));
  shown = IsUtf8(shown) && !HasC1Control(shown) ? absl::Utf8SafeCHexEscape(shown)
                                                : absl::CHexEscape(shown);
  return absl::StrCat("\"", shown, cut ? "...\"" : "\"");
}

void AppendNumber(double value, std::string& text) { AppendShortest(value, text); }
void AppendNumber(float value, std::string& text) { AppendShortest(value, text); }

std::string Composed(std::string_view text) {
  return std::ranges::all_of(text, IsAscii) ? std::string(text) : Mapped(text, 0);
}

std::string Folded(std::string_view text) {
  if (std::ranges::all_of(text, IsAscii)) return absl::AsciiStrToLower({text.data(), text.size()});
  return Mapped(text, UTF8PROC_CASEFOLD);
}

std::string LooseName(std::string_view name) {
  constexpr size_t kLongestSymbol = 2;
  const std::string key = Composed(WithoutBlanks(name));
  return key.size() > kLongestSymbol ? Folded(key) : key;
}

std::string WithoutBlanks(std::string_view text) {
  std::string word(text);
  std::replace_if(word.begin(), word.end(), absl::ascii_isspace, '_');
  return word;
}

}  // namespace som
