#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "arrow/array/builder_binary.h"
#include "arrow/array/builder_primitive.h"
#include "arrow/io/interfaces.h"
#include "arrow/record_batch.h"
#include "core/base/parallel.h"
#include "core/io/arrow.h"
#include "parquet/arrow/writer.h"

namespace som {
namespace {

// A row group is held in memory until it is complete.
constexpr int64_t kRowGroupCells = 1 << 24;
constexpr int64_t kBatchCells = 1 << 20;

// Holds the file's bytes until they are taken.
class Outbox final : public arrow::io::OutputStream {
 public:
  std::string Take() { return std::exchange(pending_, {}); }

  arrow::Status Write(const void* data, int64_t size) override {
    pending_.append(static_cast<const char*>(data), size);
    written_ += size;
    return arrow::Status::OK();
  }
  arrow::Result<int64_t> Tell() const override { return written_; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

 private:
  std::string pending_;
  int64_t written_ = 0;
};

bool IsNone(int64_t count) { return count < 0; }
bool IsNone(double real) { return std::isnan(real); }
bool IsNone(std::string_view text) { return text.empty(); }

template <typename Cell>
arrow::Result<std::shared_ptr<arrow::Array>> ToArray(const std::vector<Cell>& cells) {
  using Stored = std::conditional_t<std::is_arithmetic_v<Cell>, Cell, std::string>;
  typename arrow::CTypeTraits<Stored>::BuilderType builder(arrow::system_memory_pool());
  ARROW_RETURN_NOT_OK(builder.Reserve(std::ssize(cells)));
  for (const Cell& cell : cells) {
    ARROW_RETURN_NOT_OK(IsNone(cell) ? builder.AppendNull() : builder.Append(cell));
  }
  return builder.Finish();
}

class ParquetWriter final : public ResultWriter {
 public:
  absl::Status Write(const ResultTable& batch, ByteSink sink) override {
    return Deliver(Append(batch), sink);
  }
  absl::Status Finish(ByteSink sink) override { return Deliver(file_->Close(), sink); }

 private:
  arrow::Status Append(const ResultTable& batch) {
    arrow::FieldVector fields;
    arrow::ArrayVector arrays;
    for (const ResultColumn& column : batch.columns) {
      ARROW_ASSIGN_OR_RAISE(
          auto array, std::visit([](const auto& cells) { return ToArray(cells); }, column.values));
      fields.push_back(arrow::field(column.name, array->type()));
      arrays.push_back(std::move(array));
    }
    const auto rows = arrow::RecordBatch::Make(arrow::schema(fields), batch.rows, arrays);
    if (!file_) ARROW_RETURN_NOT_OK(Open(*rows->schema()));
    if (!rows->schema()->Equals(*file_->schema())) {
      return arrow::Status::Invalid(
          "a column that began as numbers went on as text, or the reverse");
    }
    return file_->WriteRecordBatch(*rows);
  }

  arrow::Status Open(const arrow::Schema& schema) {
    arrow::MemoryPool* memory = arrow::system_memory_pool();
    parquet::WriterProperties::Builder properties;
    properties.memory_pool(memory)
        ->compression(parquet::Compression::SNAPPY)
        ->enable_page_checksum()
        ->max_row_group_length(CeilDiv(kRowGroupCells, schema.num_fields()));
    return parquet::arrow::FileWriter::Open(schema, memory, outbox_, properties.build())
        .Value(&file_);
  }

  absl::Status Deliver(const arrow::Status& status, ByteSink sink) {
    if (!status.ok()) return Invalid("cannot write Parquet: %s", status.message());
    const std::string bytes = outbox_->Take();
    return bytes.empty() ? absl::OkStatus() : sink(bytes);
  }

  std::shared_ptr<Outbox> outbox_ = std::make_shared<Outbox>();
  std::unique_ptr<parquet::arrow::FileWriter> file_;
};

// Ids and classes that are whole numbers should come back as such.
bool HoldsCounts(const Table& table, int64_t column) {
  const Column& about = table.columns()[column];
  if (about.text || about.role == Role::kFeature) return false;
  for (int64_t row = 0; row < table.rows(); ++row) {
    const double value = table.NumberAt(row, column);
    if (value < 0 || value > 0x1p53 || value > std::floor(value)) return false;
  }
  return true;
}

ResultColumn Slice(const Table& table, int64_t column, bool counts, int64_t begin, int64_t end) {
  const Column& about = table.columns()[column];
  ResultColumn slice{about.name.empty() ? absl::StrCat("column ", column + 1) : about.name};
  if (about.text) {
    const TextColumn& text = table.texts()[table.SlotOf(column)];
    auto& cells = slice.values.emplace<ResultColumn::Texts>();
    for (int64_t row = begin; row < end; ++row) cells.push_back(text.levels[text.codes[row]]);
    return slice;
  }
  ResultColumn::Reals reals(end - begin);
  for (int64_t row = begin; row < end; ++row) reals[row - begin] = table.NumberAt(row, column);
  if (counts) {
    auto& cells = slice.values.emplace<ResultColumn::Counts>();
    for (const double real : reals) cells.push_back(IsNone(real) ? -1 : std::llround(real));
  } else {
    slice.values = std::move(reals);
  }
  return slice;
}

}  // namespace

absl::StatusOr<std::unique_ptr<ResultWriter>> MakeParquetWriter() {
  return std::make_unique<ParquetWriter>();
}

absl::Status WriteParquet(const Table& table, ByteSink sink) {
  const int64_t width = std::ssize(table.columns());
  std::vector<bool> counts(width);
  for (int64_t j = 0; j < width; ++j) counts[j] = HoldsCounts(table, j);
  ParquetWriter writer;
  int64_t begin = 0;
  do {
    const int64_t end = std::min(table.rows(), begin + CeilDiv(kBatchCells, width));
    ResultTable batch{.rows = end - begin, .columns = std::vector<ResultColumn>(width)};
    ParallelFor(width, 1, [&](int64_t j, int64_t /*end*/) {
      batch.columns[j] = Slice(table, j, counts[j], begin, end);
    });
    SOM_RETURN_IF_ERROR(writer.Write(batch, sink));
    begin = end;
  } while (begin < table.rows());
  return writer.Finish(sink);
}

}  // namespace som
