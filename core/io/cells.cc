#include "core/io/cells.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <type_traits>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "core/base/enum_names.h"
#include "core/data/text.h"
#include "core/io/plain_decimal.h"
#include "fast_float/fast_float.h"

namespace som {
namespace {

// Returns how many bytes at the start of `text` make a number.
size_t ParseStart(std::string_view text, char decimal_mark, double& value) {
  const fast_float::parse_options options(fast_float::chars_format::general, decimal_mark);
  return fast_float::from_chars_advanced(text.data(), text.data() + text.size(), value, options)
             .ptr -
         text.data();
}

std::optional<double> ParseNumber(std::string_view text, char decimal_mark) {
  constexpr std::string_view kTypesetMinus = "\xE2\x88\x92";
  const bool negative = text.starts_with(kTypesetMinus);
  if (negative || text.starts_with('+')) {
    text.remove_prefix(negative ? kTypesetMinus.size() : 1);
    if (text.starts_with('-')) return std::nullopt;
  }
  double value = 0;
  if (text.empty() || ParseStart(text, decimal_mark, value) != text.size()) return std::nullopt;
  return negative ? -value : value;
}

std::optional<double> ParseGrouped(std::string_view text, char decimal_mark) {
  // The spaces and the apostrophe that French and Swiss spreadsheets write.
  std::string plain =
      absl::StrReplaceAll(std::string(text), {{"\u00A0", " "}, {"\u202F", " "}, {"\u2019", "'"}});
  for (const char separator : {decimal_mark == '.' ? ',' : '.', ' ', '\''}) {
    if (!HasGroupedDigits(plain, separator)) continue;
    std::erase(plain, separator);
    return ParseNumber(plain, decimal_mark);
  }
  return std::nullopt;
}

// An amount of money or a percentage as a plain number would be spelt. Other text stays as it is.
std::string WithoutSign(std::string_view text) {
  constexpr std::array<std::string_view, 5> kCurrencies = {"$", "€", "£", "¥", "₹"};
  const size_t minus = text.starts_with('-');
  for (const std::string_view sign : kCurrencies) {
    if (text.substr(minus).starts_with(sign)) {
      return std::string(minus, '-').append(Trim(text.substr(minus + sign.size())));
    }
    if (text.ends_with(sign)) return std::string(Trim(text.substr(0, text.size() - sign.size())));
  }
  return std::string(text.ends_with('%') ? Trim(text.substr(0, text.size() - 1)) : text);
}

// The decimal point is moved in the spelling, since 5.1 / 100 is not what 0.051 reads as.
double Hundredth(double value) {
  std::array<char, 400> digits;
  char* end = std::to_chars(digits.begin(), digits.end() - 3, value, std::chars_format::fixed).ptr;
  return ParseNumber({digits.data(), std::copy_n("e-2", 3, end)}, '.').value_or(value);
}

bool IsUsualMarker(std::string_view text) {
  constexpr std::array<std::string_view, 7> kMarkers = {"", "NA", "N/A", "#N/A", "null", "x", "?"};
  return std::ranges::any_of(kMarkers, [&](auto marker) { return SameName(marker, text); });
}

}  // namespace

CellReader::CellReader(char decimal_mark, std::span<const std::string> missing, bool grouping)
    : decimal_mark_(decimal_mark), grouping_(grouping) {
  for (const std::string& marker : missing) {
    const std::string& text = missing_texts_.emplace_back(Trim(marker));
    if (const std::optional<double> number = ParseNumber(text, decimal_mark)) {
      missing_numbers_.push_back(*number);
    }
  }
}

bool CellReader::IsUsersMarker(std::string_view text) const {
  return std::ranges::find(missing_texts_, text) != missing_texts_.end();
}

bool CellReader::IsUsersMarker(double value) const {
  return std::ranges::find(missing_numbers_, value) != missing_numbers_.end();
}

Reading CellReader::Read(std::string_view text) const {
  text = Trim(text);
  if (IsUsersMarker(text)) return {CellKind::kMissing};
  std::optional<double> number = ParseNumber(text, decimal_mark_);
  std::string plain;
  if (!number) {
    if (IsUsualMarker(text)) return {CellKind::kMissing};
    if (std::ranges::none_of(text, absl::ascii_isdigit)) return {CellKind::kWord};
    const bool in_brackets = text.starts_with('(') && text.ends_with(')');
    plain = in_brackets ? '-' + WithoutSign(text.substr(1, text.size() - 2)) : WithoutSign(text);
    number = ParseNumber(plain, decimal_mark_);
    if (!number && grouping_) number = ParseGrouped(plain, decimal_mark_);
    if (number && text.ends_with('%')) number = Hundredth(*number);
  }
  if (number) {
    if (std::isnan(*number) || IsUsersMarker(*number)) return {CellKind::kMissing};
    return {std::isinf(*number) ? CellKind::kInfinite : CellKind::kNumber, *number};
  }
  const bool foreign = ParseNumber(plain, decimal_mark_ == '.' ? ',' : '.') ||
                       ParseGrouped(plain, '.') || ParseGrouped(plain, ',');
  return {foreign ? CellKind::kForeign : CellKind::kWord};
}

Reading CellReader::Next(FieldReader& fields, Field& field) const {
  double value = 0;
  const size_t size =
      fields.IsDelimiter(decimal_mark_) ? 0 : ParseStart(fields.rest(), decimal_mark_, value);
  if (size > 0 && std::isfinite(value) && !IsUsersMarker(value) && fields.SkipIfField(size)) {
    return {CellKind::kNumber, value};
  }
  field = fields.Next();
  return Read(field.text);
}

template <typename T>
size_t CellReader::NextNumbers(FieldReader& fields, const char* file_end,
                               std::span<T> values) const {
  if (fields.IsDelimiter(decimal_mark_)) return 0;
  const std::string_view text = fields.rest();
  const char* const end = text.data() + text.size();
  const auto ends_field = [&](const char* at) {
    return at < end ? fields.IsDelimiter(*at) : at == end;
  };
  size_t count = 0;
  size_t next = 0;  // Where the field after those taken starts.
  while (count < values.size() && next < text.size()) {
    const char* const at = text.data() + next;
    PlainDecimal number;
    if (file_end - at >= kPlainDecimalReach) number = ParsePlainDecimal(at, decimal_mark_);
    if (number.size == 0 || !ends_field(at + number.size)) [[unlikely]] {
      double value = 0;
      const size_t size = ParseStart({at, end}, decimal_mark_, value);
      if (size == 0 || !std::isfinite(value) || !ends_field(at + size)) break;
      number = {size, value};
    }
    if (!missing_numbers_.empty() && IsUsersMarker(number.value)) break;
    if (std::is_same_v<T, float> && !FitsFloat(number.value)) break;
    values[count++] = static_cast<T>(number.value);
    next += number.size + 1;
  }
  if (count > 0) fields.SkipIfField(next - 1);
  return count;
}

template size_t CellReader::NextNumbers(FieldReader&, const char*, std::span<float>) const;
template size_t CellReader::NextNumbers(FieldReader&, const char*, std::span<double>) const;

bool HasGroupedDigits(std::string_view text, char separator) {
  const auto take_digits = [&] {
    const size_t count = std::ranges::find_if_not(text, absl::ascii_isdigit) - text.begin();
    text.remove_prefix(count);
    return count;
  };
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  if (text.starts_with('0')) return false;
  if (const size_t lead = take_digits(); lead < 1 || lead > 3) return false;
  if (!text.starts_with(separator)) return false;
  while (text.starts_with(separator)) {
    text.remove_prefix(1);
    if (take_digits() != 3) return false;
  }
  return text.empty() || text.starts_with('.') || text.starts_with(',');
}

std::optional<int64_t> ParseCount(std::string_view text) {
  int64_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc() || end != text.data() + text.size() || count < 0) return std::nullopt;
  return count;
}

absl::Status NotANumber(int64_t line, const Field& field, CellKind kind, const std::string& column,
                        const std::string& advice) {
  const char* problem = "is not a number; correct it, or name it with --missing if it marks a gap";
  if (kind == CellKind::kInfinite) {
    problem = "is infinite or too large; correct it, or name it with --missing to make it a gap";
  } else if (kind == CellKind::kForeign) {
    problem =
        "has another decimal mark or a thousands separator; correct it, or give the file's decimal "
        "mark with --decimal";
  }
  return Invalid("line %d, %s: %s %s%s", line, column, Quote(field.text), problem, advice);
}

}  // namespace som
