#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace som {

struct ResultColumn {
  using Counts = std::vector<int64_t>;          // A negative one is none.
  using Reals = std::vector<double>;            // NaN is none.
  using Texts = std::vector<std::string_view>;  // UTF-8. An empty one is none.

  std::string name;
  std::variant<Counts, Reals, Texts> values;
  // Of a column that is carried along from a text file: its cells as they stood there.
  std::vector<std::string_view> spellings;
};

// Consecutive rows of an answer, on their way into a file.
struct ResultTable {
  int64_t rows = 0;
  std::vector<ResultColumn> columns;
  std::shared_ptr<const void> owner;  // Of the texts that are in no map, table or file.
};

}  // namespace som
