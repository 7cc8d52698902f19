#include <algorithm>
#include <limits>
#include <utility>

#include "core/base/buffer.h"
#include "core/base/parallel.h"
#include "core/io/archive.h"
#include "core/io/archive_parts.h"

namespace som {
namespace {

// The levels are a list of strings, as ContainerWriter::AddStrings lays it out. There may be one
// for each row, so they are copied only once.
constexpr int64_t kLevelsPerBlock = 1 << 14;

struct PackedLevels {
  Buffer<char> bytes;
  Buffer<uint64_t> ends;
};

PackedLevels Pack(std::span<const TextColumn> texts) {
  size_t count = 0;
  for (const TextColumn& text : texts) count += text.levels.size();
  PackedLevels packed{.ends = Buffer<uint64_t>(count)};
  uint64_t size = 0;
  auto next = packed.ends.begin();
  for (const TextColumn& text : texts) {
    for (const std::string& level : text.levels) *next++ = size += level.size();
  }
  packed.bytes.resize(size);
  const uint64_t* ends = packed.ends.data();
  for (const TextColumn& text : texts) {
    ParallelFor(text.levels.size(), kLevelsPerBlock, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        std::ranges::copy(text.levels[i], packed.bytes.data() + ends[i] - text.levels[i].size());
      }
    });
    ends += text.levels.size();
  }
  return packed;
}

void WriteTexts(std::span<const TextColumn> texts, const PackedLevels& levels,
                ContainerWriter& file) {
  std::vector<uint32_t> level_counts;
  file.Borrow<int32_t>("codes", {});
  for (const TextColumn& text : texts) {
    level_counts.push_back(text.levels.size());
    file.Borrow<int32_t>("codes", text.codes);
  }
  file.Borrow<char>("levels", levels.bytes);
  file.Borrow<uint64_t>("levels.ends", levels.ends);
  file.Add("level_counts", level_counts);
}

// Table::Create checks that they are UTF-8.
absl::StatusOr<std::vector<TextColumn>> ReadTexts(const ContainerReader& file, int64_t rows) {
  SOM_ASSIGN_OR_RETURN(const auto bytes, file.Array<char>("levels"));
  SOM_ASSIGN_OR_RETURN(const auto ends, file.Array<uint64_t>("levels.ends"));
  if (!std::ranges::is_sorted(ends) || (!ends.empty() && ends.back() > bytes.size())) {
    return ContainerReader::Damaged("levels");
  }
  SOM_ASSIGN_OR_RETURN(const auto counts, ReadCounts(file, "level_counts", ends.size()));
  SOM_ASSIGN_OR_RETURN(const auto codes, ReadMatrix<int32_t>(file, "codes", counts.size(), rows));
  std::vector<TextColumn> texts(counts.size());
  auto next = ends.begin();
  uint64_t begin = 0;
  for (size_t i = 0; i < texts.size(); ++i) {
    texts[i].levels.reserve(counts[i]);
    for (uint32_t level = 0; level < counts[i]; ++level, begin = *next++) {
      texts[i].levels.emplace_back(bytes.data() + begin, *next - begin);
    }
    texts[i].codes.assign(codes.row(i).begin(), codes.row(i).end());
  }
  return texts;
}

absl::StatusOr<std::vector<Column>> ReadColumns(const ContainerReader& file) {
  SOM_ASSIGN_OR_RETURN(std::vector<std::string> names, file.Strings("names"));
  SOM_ASSIGN_OR_RETURN(const std::vector<Role> roles, file.Enums<Role>("roles"));
  SOM_ASSIGN_OR_RETURN(const auto is_text, file.Array<uint8_t>("is_text"));
  if (roles.size() != names.size() || is_text.size() != names.size()) {
    return ContainerReader::Damaged("names");
  }
  std::vector<Column> columns(names.size());
  for (size_t i = 0; i < columns.size(); ++i) {
    columns[i] = {std::move(names[i]), roles[i], is_text[i] != 0};
  }
  return columns;
}

}  // namespace

absl::Status SaveTable(const Table& table, ByteSink sink) {
  std::vector<std::string_view> names;
  std::vector<Role> roles;
  std::vector<uint8_t> is_text;
  for (const Column& column : table.columns()) {
    names.push_back(column.name);
    roles.push_back(column.role);
    is_text.push_back(column.text);
  }
  ContainerWriter file("table");
  file.Set("rows", table.rows());
  file.AddStrings("names", names);
  file.AddEnums("roles", roles);
  file.Add("is_text", is_text);
  const char* numbers = std::holds_alternative<MatrixView>(table.numbers()) ? "float32" : "float64";
  std::visit([&](auto matrix) { file.Borrow(numbers, matrix.values()); }, table.numbers());
  const PackedLevels levels = Pack(table.texts());
  WriteTexts(table.texts(), levels, file);
  return file.Write(sink);
}

absl::StatusOr<Table> LoadTable(const Bytes& bytes) {
  SOM_ASSIGN_OR_RETURN(const ContainerReader file, ContainerReader::Open(bytes, "table"));
  SOM_ASSIGN_OR_RETURN(const int64_t rows, file.Count("rows", std::numeric_limits<int64_t>::max()));
  SOM_ASSIGN_OR_RETURN(std::vector<Column> columns, ReadColumns(file));
  SOM_ASSIGN_OR_RETURN(std::vector<TextColumn> texts, ReadTexts(file, rows));
  const int64_t cols = std::ranges::count(columns, false, &Column::text);
  Numbers numbers;
  if (file.Has("float32")) {
    SOM_ASSIGN_OR_RETURN(numbers, ReadMatrix<float>(file, "float32", rows, cols));
  } else {
    SOM_ASSIGN_OR_RETURN(numbers, ReadMatrix<double>(file, "float64", rows, cols));
  }
  return OrDataLoss(Table::Create(std::move(columns), numbers, file.owner(), std::move(texts)));
}

}  // namespace som
