#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace som {

// An enum that users spell out has a `NamesOf(E)` beside it: its names, in the enum's order.
template <size_t N>
using EnumNames = std::array<std::string_view, N>;

// True if the names differ at most in letter case and in `-` against `_`.
bool SameName(std::string_view left, std::string_view right);

template <typename E>
std::string NameOf(E value) {
  return std::string(NamesOf(value)[static_cast<size_t>(value)]);
}

template <typename E>
std::optional<E> EnumFromName(std::string_view name) {
  const auto names = NamesOf(E{});
  for (size_t i = 0; i < names.size(); ++i) {
    if (SameName(names[i], name)) return static_cast<E>(i);
  }
  return std::nullopt;
}

}  // namespace som
