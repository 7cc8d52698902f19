#pragma once

#include <string_view>

// A cytometer's channel that has a stain is the column `CHANNEL::STAIN`, and goes by either part.
namespace som {

inline constexpr std::string_view kStainSign = "::";

// The whole name, if it has no stain.
inline std::string_view ChannelOf(std::string_view name) {
  return name.substr(0, name.find(kStainSign));
}

// Empty if it has none.
inline std::string_view StainOf(std::string_view name) {
  const size_t sign = name.find(kStainSign);
  return sign == name.npos ? "" : name.substr(sign + kStainSign.size());
}

}  // namespace som
