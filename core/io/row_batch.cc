#include "core/io/row_batch.h"

#include <algorithm>
#include <utility>

#include "core/base/parallel.h"
#include "core/data/text_column_builder.h"

namespace som {
namespace {

// Shares the numbers. A text column gets only the levels that it uses, since ids are as many as
// the table's rows.
absl::StatusOr<Table> Slice(const Table& table, int64_t begin, int64_t end) {
  if (end - begin == table.rows()) return table;
  std::vector<TextColumn> texts(table.texts().size());
  ParallelFor(std::ssize(texts), 1, [&](int64_t slot, int64_t /*end*/) {
    const TextColumn& whole = table.texts()[slot];
    TextColumnBuilder builder;
    for (int64_t row = begin; row < end; ++row) builder.Add(whole.levels[whole.codes[row]]);
    texts[slot] = std::move(builder).Finish();
  });
  const auto slice = [&](auto numbers) -> Numbers { return numbers.Slice(begin, end); };
  return Table::Create(table.columns(), std::visit(slice, table.numbers()), table.owner(),
                       std::move(texts));
}

ResultColumn Carry(const Table& table, int64_t column) {
  if (!table.columns()[column].text) {
    ResultColumn::Reals reals(table.rows());
    for (int64_t row = 0; row < table.rows(); ++row) reals[row] = table.NumberAt(row, column);
    return {.values = std::move(reals)};
  }
  const TextColumn& text = table.texts()[table.SlotOf(column)];
  ResultColumn::Texts texts(table.rows());
  for (int64_t row = 0; row < table.rows(); ++row) texts[row] = text.levels[text.codes[row]];
  return {.values = std::move(texts)};
}

}  // namespace

int64_t RowsPerBatch(int64_t width) {
  constexpr int64_t kCellsPerThread = 1 << 20;
  constexpr int kMostThreads = 16;
  return CeilDiv(kCellsPerThread * std::min(ThreadCount(), kMostThreads), width);
}

absl::Status ForEachBatch(const Table& table, int64_t answer_width, BatchSink sink) {
  const int64_t step = RowsPerBatch(answer_width + std::ssize(table.columns()));
  int64_t begin = 0;
  do {
    SOM_ASSIGN_OR_RETURN(const Table part,
                         Slice(table, begin, std::min(table.rows(), begin + step)));
    const auto carry = [&](std::span<const int64_t> columns) {
      ResultTable carried{part.rows(), std::vector<ResultColumn>(columns.size())};
      ParallelFor(std::ssize(columns), 1, [&](int64_t j, int64_t /*end*/) {
        carried.columns[j] = Carry(part, columns[j]);
      });
      return carried;
    };
    SOM_RETURN_IF_ERROR(sink({part, begin, table.columns(), carry}));
  } while ((begin += step) < table.rows());
  return absl::OkStatus();
}

}  // namespace som
