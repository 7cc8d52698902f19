#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/base/enum_names.h"
#include "core/base/status.h"
#include "core/io/bytes.h"

// Named fields and named arrays in one checksummed file. docs/formats.md gives the layout.
namespace som {

using ContainerField = std::variant<int64_t, std::string>;

class ContainerWriter {
 public:
  explicit ContainerWriter(const std::string& kind) { Set("kind", kind); }

  void Set(const std::string& name, ContainerField value) { fields_[name] = std::move(value); }

  // Adds to the end of the array `name`. The values must stay in place until Write returns.
  template <typename T>
  void Borrow(const std::string& name, std::span<const T> values) {
    arrays_[name].push_back(BytesOf(values));
  }

  template <typename T>
  void Add(const std::string& name, const std::vector<T>& values) {
    arrays_[name].push_back(copies_.emplace_back(BytesOf(std::span(values))));
  }

  void AddStrings(const std::string& name, const std::vector<std::string_view>& strings);

  // The names go along, so the file outlives a change to the enum's order.
  template <typename E>
  void AddEnums(const std::string& name, const std::vector<E>& values) {
    const auto names = NamesOf(E{});
    AddStrings(name + ".names", {names.begin(), names.end()});
    std::vector<uint8_t> codes;
    codes.reserve(values.size());
    for (const E value : values) codes.push_back(static_cast<uint8_t>(value));
    Add(name, codes);
  }

  absl::Status Write(ByteSink sink) const;

 private:
  std::map<std::string, ContainerField> fields_;
  std::map<std::string, std::vector<std::string_view>> arrays_;
  std::deque<std::string> copies_;
};

// Ignores what it is not asked for, so optional parts can be added without a new version.
class ContainerReader {
 public:
  static absl::StatusOr<ContainerReader> Open(const Bytes& bytes, const std::string& kind);

  bool Has(const std::string& name) const {
    return fields_.contains(name) || arrays_.contains(name);
  }

  // A number from 0 to `limit`.
  absl::StatusOr<int64_t> Count(const std::string& name, int64_t limit) const;
  absl::StatusOr<std::string> Text(const std::string& name) const;

  template <typename E>
  absl::StatusOr<E> Enum(const std::string& name) const {
    SOM_ASSIGN_OR_RETURN(const std::string text, Text(name));
    if (const std::optional<E> value = EnumFromName<E>(text)) return *value;
    return Unknown(name, text);
  }

  // In the file's own memory, which owner() keeps alive.
  template <typename T>
  absl::StatusOr<std::span<const T>> Array(const std::string& name) const {
    const auto array = arrays_.find(name);
    if (array == arrays_.end() || array->second.size() % sizeof(T) != 0) return Damaged(name);
    return std::span(reinterpret_cast<const T*>(array->second.data()),
                     array->second.size() / sizeof(T));
  }

  absl::StatusOr<std::vector<std::string>> Strings(const std::string& name) const;

  template <typename E>
  absl::StatusOr<std::vector<E>> Enums(const std::string& name) const {
    SOM_ASSIGN_OR_RETURN(const std::vector<std::string> names, Strings(name + ".names"));
    SOM_ASSIGN_OR_RETURN(const std::span<const uint8_t> codes, Array<uint8_t>(name));
    std::vector<std::optional<E>> known;
    known.reserve(names.size());
    for (const std::string& text : names) known.push_back(EnumFromName<E>(text));
    std::vector<E> values;
    values.reserve(codes.size());
    for (const uint8_t code : codes) {
      if (code >= names.size()) return Damaged(name);
      const std::optional<E> value = known[code];
      if (!value) return Unknown(name, names[code]);
      values.push_back(*value);
    }
    return values;
  }

  const std::shared_ptr<const void>& owner() const { return bytes_.owner; }

  // The error for a part that is absent or does not fit the others.
  static absl::Status Damaged(const std::string& part);

 private:
  static absl::Status Unknown(const std::string& name, const std::string& value);
  absl::Status ReadHeader(std::string_view json, std::string_view data);

  Bytes bytes_;
  std::map<std::string, ContainerField> fields_;
  std::map<std::string, std::string_view> arrays_;
};

}  // namespace som
