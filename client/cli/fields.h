#pragma once

#include <string>

#include "core/base/status.h"
#include "google/protobuf/message.h"

// Sets the fields of the API's messages from the text of a command line.
namespace som::cli {

// The field must exist.
const google::protobuf::FieldDescriptor& FindField(const google::protobuf::Message& message,
                                                   const std::string& name);

// "hexa|rect".
std::string Choices(const google::protobuf::EnumDescriptor& type);

// Adds to a repeated field. Numbers for a repeated field may be a list, as in "1,0.5,2".
absl::Status SetField(google::protobuf::Message& message,
                      const google::protobuf::FieldDescriptor& field, const std::string& text);

// Sets the message's fields in their order from the parts of `text`, as in "11x6". There must be
// at least `required` parts. An error shows `form`.
absl::Status SetFields(google::protobuf::Message& message, const std::string& text, char separator,
                       int required, const std::string& form);

}  // namespace som::cli
