#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/data/table.h"

namespace som {

// Collects the cells of a text column, and keeps each distinct text once.
class TextColumnBuilder {
 public:
  void Add(std::string_view text) { column_.codes.push_back(CodeOf(text)); }

  void Append(const TextColumn& rows) {
    std::vector<int32_t> codes;
    codes.reserve(rows.levels.size());
    for (const std::string& level : rows.levels) codes.push_back(CodeOf(level));
    for (const int32_t code : rows.codes) column_.codes.push_back(codes[code]);
  }

  TextColumn Finish() && { return std::move(column_); }

 private:
  int32_t CodeOf(std::string_view text) {
    const auto [entry, added] =
        code_of_.try_emplace(absl::string_view(text.data(), text.size()), column_.levels.size());
    if (added) column_.levels.emplace_back(text);
    return entry->second;
  }

  TextColumn column_;
  absl::flat_hash_map<std::string, int32_t> code_of_;
};

}  // namespace som
