#include "client/cli/fields.h"

#include <stdexcept>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "client/cli/text.h"
#include "proto/conventions.h"

namespace som::cli {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using google::protobuf::Reflection;

template <typename T>
using Setter = void (Reflection::*)(Message*, const FieldDescriptor*, T) const;

template <typename T>
absl::Status SetNumbers(Message& message, const FieldDescriptor& field, const std::string& text,
                        Setter<T> set, Setter<T> add) {
  std::vector<std::string> parts = {text};
  if (field.is_repeated()) parts = absl::StrSplit(text, ',');
  for (const std::string& part : parts) {
    T number{};
    if constexpr (std::is_integral_v<T>) {
      if (!absl::SimpleAtoi(part, &number)) {
        return Invalid("\"%s\" is not a whole number, or is out of range", part);
      }
    } else if (!absl::SimpleAtod(part, &number)) {
      return Invalid("\"%s\" is not a number", part);
    }
    (message.GetReflection()->*(field.is_repeated() ? add : set))(&message, &field, number);
  }
  return absl::OkStatus();
}

}  // namespace

const FieldDescriptor& FindField(const Message& message, const std::string& name) {
  const FieldDescriptor* field = message.GetDescriptor()->FindFieldByName(name);
  if (field == nullptr) throw std::logic_error("an option names the unknown field " + name);
  return *field;
}

std::string Choices(const google::protobuf::EnumDescriptor& type) {
  std::string choices;
  for (int i = 1; i < type.value_count(); ++i) {
    choices += (i > 1 ? "|" : "") + v1::WordFor(*type.value(i));
  }
  return choices;
}

absl::Status SetField(Message& message, const FieldDescriptor& field, const std::string& text) {
  const Reflection& fields = *message.GetReflection();
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_INT32:
      return SetNumbers(message, field, text, &Reflection::SetInt32, &Reflection::AddInt32);
    case FieldDescriptor::CPPTYPE_INT64:
      return SetNumbers(message, field, text, &Reflection::SetInt64, &Reflection::AddInt64);
    case FieldDescriptor::CPPTYPE_UINT64:
      return SetNumbers(message, field, text, &Reflection::SetUInt64, &Reflection::AddUInt64);
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return SetNumbers(message, field, text, &Reflection::SetDouble, &Reflection::AddDouble);
    case FieldDescriptor::CPPTYPE_STRING:
      SOM_RETURN_IF_ERROR(CheckUtf8(text));
      field.is_repeated() ? fields.AddString(&message, &field, text)
                          : fields.SetString(&message, &field, text);
      return absl::OkStatus();
    case FieldDescriptor::CPPTYPE_ENUM:
      if (const auto* value = v1::ValueFor(*field.enum_type(), text)) {
        field.is_repeated() ? fields.AddEnum(&message, &field, value)
                            : fields.SetEnum(&message, &field, value);
        return absl::OkStatus();
      }
      return Invalid("\"%s\" is not one of %s", text, Choices(*field.enum_type()));
    default:
      return absl::UnimplementedError("this kind of field cannot be set from text");
  }
}

absl::Status SetFields(Message& message, const std::string& text, char separator, int required,
                       const std::string& form) {
  const google::protobuf::Descriptor& type = *message.GetDescriptor();
  const std::vector<std::string> parts = absl::StrSplit(text, separator);
  bool fits = std::ssize(parts) >= required && std::ssize(parts) <= type.field_count();
  for (int i = 0; fits && i < std::ssize(parts); ++i) {
    fits = SetField(message, *type.field(i), parts[i]).ok();
  }
  return fits ? absl::OkStatus() : Invalid("expected %s, not \"%s\"", form, text);
}

}  // namespace som::cli
