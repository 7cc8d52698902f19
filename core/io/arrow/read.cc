#include <algorithm>
#include <functional>

#include "arrow/io/memory.h"
#include "arrow/ipc/reader.h"
#include "arrow/table.h"
#include "core/base/limits.h"
#include "core/base/parallel.h"
#include "core/data/text.h"
#include "core/io/arrow.h"
#include "core/io/arrow/fields.h"
#include "parquet/arrow/reader.h"
#include "parquet/file_reader.h"
#include "parquet/metadata.h"

namespace som {
namespace {

// A file whose columns are yet to be read.
struct OpenFile {
  std::shared_ptr<arrow::Schema> schema;
  int64_t rows = 0;
  // May be called from several threads.
  std::function<arrow::Result<std::shared_ptr<arrow::ChunkedArray>>(int)> read_column;
};

using Input = std::shared_ptr<arrow::io::BufferReader>;

// Our own threads read the columns, so that Arrow starts none.
arrow::Result<OpenFile> OpenParquet(const Input& input, arrow::MemoryPool* memory) {
  parquet::ReaderProperties properties(memory);
  properties.set_page_checksum_verification(true);
  parquet::ArrowReaderProperties conversion(/*use_threads=*/false);
  conversion.set_pre_buffer(false);
  parquet::arrow::FileReaderBuilder builder;
  ARROW_RETURN_NOT_OK(builder.Open(input, properties));
  ARROW_ASSIGN_OR_RAISE(const std::shared_ptr<parquet::arrow::FileReader> reader,
                        builder.memory_pool(memory)->properties(conversion)->Build());
  OpenFile file{.rows = reader->parquet_reader()->metadata()->num_rows()};
  ARROW_RETURN_NOT_OK(reader->GetSchema(&file.schema));
  file.read_column = [reader](int index) -> arrow::Result<std::shared_ptr<arrow::ChunkedArray>> {
    std::shared_ptr<arrow::ChunkedArray> column;
    ARROW_RETURN_NOT_OK(reader->ReadColumn(index, &column));
    return column;
  };
  return file;
}

arrow::Result<OpenFile> OpenArrow(const Input& input, arrow::MemoryPool* memory) {
  auto options = arrow::ipc::IpcReadOptions::Defaults();
  options.memory_pool = memory;
  options.use_threads = false;
  options.ensure_alignment = arrow::ipc::Alignment::kDataTypeSpecificAlignment;
  std::shared_ptr<arrow::Table> table;
  if (std::string_view(*input->buffer()).starts_with(kArrowMagic)) {
    ARROW_ASSIGN_OR_RAISE(const auto file, arrow::ipc::RecordBatchFileReader::Open(input, options));
    ARROW_ASSIGN_OR_RAISE(table, file->ToTable());
  } else {
    ARROW_ASSIGN_OR_RAISE(const auto stream,
                          arrow::ipc::RecordBatchStreamReader::Open(input, options));
    ARROW_ASSIGN_OR_RAISE(table, stream->ToTable());
  }
  return OpenFile{table->schema(), table->num_rows(),
                  [table](int index) { return table->column(index); }};
}

arrow::Result<DecodedField> ReadField(const OpenFile& file, int index, InflationLimit& limit) {
  ARROW_ASSIGN_OR_RAISE(const auto column, file.read_column(index));
  ARROW_RETURN_NOT_OK(column->ValidateFull());
  if (column->length() != file.rows) return arrow::Status::Invalid("the columns differ in length");
  return DecodeField(file.schema->field(index)->name(), column, limit);
}

absl::StatusOr<Table> Read(const char* format, decltype(OpenArrow) open, const Bytes& bytes,
                           const ReadOptions& options, const FeatureSpace* features) {
  const int64_t most =
      std::clamp(kMaxInflation * std::ssize(bytes.view), kFreelyInflatedBytes, kMaxInflatedBytes);
  const auto refusal = [&](const arrow::Status& status) {
    if (status.IsOutOfMemory()) {
      return Invalid(
          "the file unpacks to more than %d MiB, the limit for its size; save it as .npy",
          most >> 20);
    }
    return Invalid("the file is damaged or cut short, or is not %s: %s", format,
                   Quote(status.message()));
  };
  InflationLimit limit(most);
  const auto buffer = std::make_shared<arrow::Buffer>(bytes.view);
  const arrow::Result<OpenFile> file =
      open(std::make_shared<arrow::io::BufferReader>(buffer), limit.pool());
  if (!file.ok()) return refusal(file.status());
  const int count = file->schema->num_fields();
  if (file->rows <= 0 || count == 0) return Invalid("the file has no rows");
  if (const arrow::Status room = limit.Admit(file->rows, count); !room.ok()) return refusal(room);

  std::vector<DecodedField> fields(count);
  std::vector<arrow::Status> outcomes(count);
  ParallelFor(count, 1, [&](int64_t index, int64_t /*end*/) {
    outcomes[index] = ReadField(*file, index, limit).Value(&fields[index]);
  });
  for (const arrow::Status& outcome : outcomes) {
    if (!outcome.ok()) return refusal(outcome);
  }
  return TableOfFields(std::move(fields), file->rows, options, features);
}

}  // namespace

absl::StatusOr<Table> ReadParquet(const Bytes& bytes, const ReadOptions& options,
                                  const FeatureSpace* features) {
  return Read("Parquet", OpenParquet, bytes, options, features);
}

absl::StatusOr<Table> ReadArrow(const Bytes& bytes, const ReadOptions& options,
                                const FeatureSpace* features) {
  return Read("Arrow", OpenArrow, bytes, options, features);
}

}  // namespace som
