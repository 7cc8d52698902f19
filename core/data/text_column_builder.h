#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "core/base/buffer.h"
#include "core/data/table.h"

namespace som {

// Collects the cells of a text column, and keeps each distinct text once.
class TextColumnBuilder {
 public:
  void Reserve(size_t rows);
  void Add(std::string_view text) { column_.codes.push_back(CodeOf(text)); }
  // Makes `text` a level, without adding a cell.
  int32_t CodeOf(std::string_view text);
  TextColumn Finish() && { return std::move(column_); }

  // The rows of `parts`, one after another.
  static TextColumn Join(std::vector<TextColumn> parts);

 private:
  // An open hash table of codes. A map from strings would hold every text a second time, and takes
  // several times as long over a column of a million distinct ids.
  struct Entry {
    uint32_t hash = 0;
    int32_t code = -1;
  };

  void MakeRoom(size_t levels);
  // The entry that has `text`, or else the free one where it belongs.
  Entry& Find(std::string_view text, uint32_t hash);
  template <typename Text>
  int32_t CodeOf(Text&& text, uint32_t hash);

  TextColumn column_;
  Buffer<Entry> entries_;
};

}  // namespace som
