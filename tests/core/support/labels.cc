#include "tests/core/support/labels.h"

#include <algorithm>

#include "core/data/row_labels.h"

namespace som::testing {

LabelLists ListsOf(const TextLists& texts) {
  LabelLists lists;
  for (const auto& list : texts) {
    for (const std::string& text : list) {
      lists.codes.push_back(std::ranges::find(lists.names, text) - lists.names.begin());
      if (lists.codes.back() == std::ssize(lists.names)) lists.names.push_back(text);
    }
    lists.ends.push_back(std::ssize(lists.codes));
  }
  return lists;
}

TextLists TextsOf(const LabelLists& lists) {
  TextLists texts(lists.items());
  for (int64_t i = 0; i < lists.items(); ++i) {
    for (const int32_t code : lists.CodesOf(i)) texts[i].push_back(lists.names[code]);
  }
  return texts;
}

Table Labelled(const Table& table, const TextLists& texts) {
  return WithLabels(table, {}, ListsOf(texts)).value();
}

}  // namespace som::testing
