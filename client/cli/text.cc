#include "client/cli/text.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>
#include <cwchar>
#include <cwctype>
#include <string_view>

#include "core/base/status.h"

namespace som::cli {
namespace {

constexpr wchar_t kNotUtf8 = -1;

// Calls visit(character, its bytes) on each character of the text.
template <typename Visit>
void ForEachCharacter(std::string_view text, const Visit& visit) {
  while (!text.empty()) {
    std::mbstate_t state{};
    wchar_t character = 0;
    const size_t size = std::mbrtowc(&character, text.data(), text.size(), &state);
    const bool valid = size <= text.size();
    const size_t step = valid ? std::max<size_t>(size, 1) : 1;
    visit(valid ? character : kNotUtf8, text.substr(0, step));
    text.remove_prefix(step);
  }
}

size_t Width(const std::string& printable) {
  size_t width = 0;
  ForEachCharacter(printable, [&](wchar_t character, std::string_view) {
    width += std::max(0, wcwidth(character));
  });
  return width;
}

}  // namespace

std::string Printable(const std::string& text) {
  std::string printable;
  ForEachCharacter(text, [&](wchar_t character, std::string_view bytes) {
    printable += character == kNotUtf8 || std::iswcntrl(character) != 0 ? "?" : bytes;
  });
  return printable;
}

absl::Status CheckUtf8(const std::string& text) {
  bool valid = true;
  ForEachCharacter(
      text, [&](wchar_t character, std::string_view) { valid = valid && character != kNotUtf8; });
  return valid ? absl::OkStatus() : Invalid("\"%s\" is not UTF-8", text);
}

std::string Grouped(int64_t number) {
  if (number < 1000) return std::to_string(number);
  return absl::StrFormat("%s,%03d", Grouped(number / 1000), number % 1000);
}

std::string Count(int64_t count, const std::string& noun) {
  return Grouped(count) + " " + noun + (count == 1 ? "" : "s");
}

std::string Figure(double value) {
  const bool plain = value == 0 || (value >= 0.001 && value < 1e6);
  return plain ? absl::StrFormat("%.3f", value) : absl::StrFormat("%.3g", value);
}

std::string SizeText(const v1::GridSize& size) {
  return absl::StrFormat("%dx%d", size.rows(), size.cols()) +
         (size.has_layers() ? absl::StrFormat("x%d", size.layers()) : "");
}

std::string Duration(double seconds) {
  const int64_t whole = std::llround(seconds);
  if (whole >= 3600) return absl::StrFormat("%d h %d min", whole / 3600, whole / 60 % 60);
  if (whole >= 60) return absl::StrFormat("%d min %d s", whole / 60, whole % 60);
  return absl::StrFormat("%.*f s", whole >= 10 ? 0 : 1, seconds);
}

std::string LocalTime(const google::protobuf::Timestamp& time) {
  const std::time_t seconds = time.seconds();
  std::tm local{};
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%F %T", localtime_r(&seconds, &local));
  return text.data();
}

std::string Aligned(const Lines& lines) {
  std::vector<size_t> widths;
  for (const auto& cells : lines) {
    widths.resize(std::max(widths.size(), cells.size()));
    for (size_t i = 0; i < cells.size(); ++i) {
      widths[i] = std::max(widths[i], Width(Printable(cells[i])));
    }
  }
  std::string text;
  for (const auto& cells : lines) {
    std::string line;
    for (size_t i = 0; i < cells.size(); ++i) {
      const std::string cell = Printable(cells[i]);
      line += cell;
      if (i + 1 < cells.size()) line.append(widths[i] - Width(cell) + 2, ' ');
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

}  // namespace som::cli
