// Any bytes give a table or a UTF-8 message, never a crash. The content picks the reader, and the
// length picks the options, so a seed is an ordinary file.

#include <cstdint>
#include <cstdlib>
#include <string>

#include "core/data/column_notes.h"
#include "core/data/text.h"
#include "core/io/formats.h"

namespace som {
namespace {

void Require(bool holds) {
  if (!holds) std::abort();
}

template <typename T>
bool IsAccepted(const absl::StatusOr<T>& result) {
  Require(IsUtf8(std::string(result.status().message())));
  return result.ok();
}

void Read(const Bytes& bytes, const ReadOptions& options, const FeatureSpace* features) {
  const absl::StatusOr<Table> table = ReadTable(bytes, options, features);
  if (!IsAccepted(table)) return;
  Require(table->rows() > 0 && !FindInfinity(table->numbers()));
  for (const std::string& note : ColumnNotes(*table, options.roles)) Require(IsUtf8(note));
  if (features != nullptr) IsAccepted(ToSamples(*features, *table));
  Require(WriteTable(*table, Format::kCsv, [](std::string_view) { return absl::OkStatus(); }).ok());
}

void ReadInSeveralWays(const Bytes& bytes) {
  Read(bytes, {}, nullptr);
  const FeatureSpace features{{"a", "k=u"}, {{}, {}}};
  switch (bytes.view.size() % 4) {
    case 0:
      IsAccepted(ReadCodebook(bytes, {}));
      break;
    case 1:
      Read(bytes, {.decimal_mark = ',', .missing = {"-1"}, .roles = {.one_hot = {"k*"}}}, nullptr);
      break;
    case 2:
      Read(bytes, {.compensate = true}, nullptr);
      break;
    default:
      Read(bytes, {}, &features);
  }
}

}  // namespace
}  // namespace som

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  som::ReadInSeveralWays({{reinterpret_cast<const char*>(data), size}});
  return 0;
}
