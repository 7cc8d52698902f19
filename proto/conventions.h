#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/generated_enum_reflection.h"

// What the server and the clients agree on beyond the messages themselves.
namespace som::v1 {

// The size of one message of a stream. gRPC refuses messages past 4 MiB.
inline constexpr int64_t kChunkBytes = 1 << 20;

// A client of a private server holds a shared flock on this file in the data folder. The server
// exits only while it holds the exclusive lock, so it never leaves in the middle of a client's
// work.
inline constexpr std::string_view kLeaseFile = "clients.lock";

// An enum value as users spell it: ALGORITHM_NEURAL_GAS is "neural-gas".
inline std::string WordFor(const google::protobuf::EnumValueDescriptor& value) {
  const size_t prefix = value.type()->value(0)->name().rfind("UNSPECIFIED");
  return absl::StrReplaceAll(absl::AsciiStrToLower(value.name().substr(prefix)), {{"_", "-"}});
}

// A value from a newer version of the API is spelt as its number.
template <typename Enum>
std::string WordFor(Enum number) {
  const auto* value = google::protobuf::GetEnumDescriptor<Enum>()->FindValueByNumber(number);
  return value == nullptr ? std::to_string(number) : WordFor(*value);
}

// The value that `word` spells, in any letter case, or null.
inline const google::protobuf::EnumValueDescriptor* ValueFor(
    const google::protobuf::EnumDescriptor& type, const std::string& word) {
  const std::string folded = absl::StrReplaceAll(absl::AsciiStrToLower(word), {{"_", "-"}});
  for (int i = 1; i < type.value_count(); ++i) {
    if (WordFor(*type.value(i)) == folded) return type.value(i);
  }
  return nullptr;
}

}  // namespace som::v1
