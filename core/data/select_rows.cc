#include "core/data/select_rows.h"

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "core/base/parallel.h"
#include "core/data/text_column_builder.h"

namespace som {

absl::StatusOr<Table> SelectRows(const Table& table, std::span<const int64_t> rows) {
  std::vector<TextColumn> texts;
  for (const TextColumn& text : table.texts()) {
    TextColumnBuilder builder;
    for (const int64_t row : rows) builder.Add(text.levels[text.codes[row]]);
    texts.push_back(std::move(builder).Finish());
  }
  const auto select = [&]<typename T>(MatrixSpan<const T> numbers) {
    const auto copy =
        std::make_shared<MatrixOf<T>>(MatrixOf<T>::Uninitialized(std::ssize(rows), numbers.cols()));
    ParallelFor(std::ssize(rows), 4096, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        std::ranges::copy(numbers.row(rows[i]), copy->row(i).begin());
      }
    });
    return Table::Create(table.columns(), copy->view(), copy, std::move(texts));
  };
  return std::visit(select, table.numbers());
}

}  // namespace som
