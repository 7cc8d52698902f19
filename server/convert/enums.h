#pragma once

#include <optional>
#include <type_traits>

#include "core/base/enum_names.h"
#include "core/base/status.h"
#include "proto/conventions.h"

// The API's enums and the core's are matched by name, so a new value needs no code here.
namespace som::server {

template <typename T>
struct EnumIn {
  using Type = T;
};
template <typename T>
struct EnumIn<std::optional<T>> {
  using Type = T;
};

// Sets `target`, a core enum or an optional one, unless `value` is UNSPECIFIED.
template <typename Api, typename Target>
absl::Status ReadEnum(Api value, Target& target) {
  if (value == 0) return absl::OkStatus();
  const std::string word = v1::WordFor(value);
  const auto found = EnumFromName<typename EnumIn<Target>::Type>(word);
  if (!found) {
    return Invalid("this server does not know %s %s",
                   google::protobuf::GetEnumDescriptor<Api>()->name(), word);
  }
  target = *found;
  return absl::OkStatus();
}

template <typename Api, typename Core>
Api ApiEnum(Core value) {
  const auto* found = v1::ValueFor(*google::protobuf::GetEnumDescriptor<Api>(), NameOf(value));
  return static_cast<Api>(found == nullptr ? 0 : found->number());
}

template <typename Api, typename Core>
Api ApiEnum(std::optional<Core> value) {
  return value ? ApiEnum<Api>(*value) : Api{};
}

}  // namespace som::server
