#include "core/base/enum_names.h"

#include <algorithm>

#include "absl/strings/ascii.h"

namespace som {

bool SameName(std::string_view left, std::string_view right) {
  const auto fold = [](char c) { return c == '_' ? '-' : absl::ascii_tolower(c); };
  return std::equal(left.begin(), left.end(), right.begin(), right.end(),
                    [&](char a, char b) { return fold(a) == fold(b); });
}

}  // namespace som
