#include "core/io/npy.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "absl/strings/str_join.h"
#include "core/base/limits.h"
#include "core/base/parallel.h"
#include "core/data/text.h"
#include "core/io/cells.h"

namespace som {
namespace {

static_assert(std::endian::native == std::endian::little);

struct NpyFile {
  std::string_view type;  // Kind and size, such as f4.
  bool swapped = false;
  bool fortran_order = false;
  std::vector<int64_t> shape;
  int64_t rows = 1;
  int64_t cols = 1;
  Bytes data;
};

// What follows `'key':` in the header, which is a Python dictionary.
std::string_view ValueOf(std::string_view header, std::string_view key) {
  const size_t colon = header.find(':', header.find(key));
  return colon == std::string_view::npos ? "" : Trim(header.substr(colon + 1));
}

absl::Status ParseShape(std::string_view tuple, NpyFile& file) {
  if (!tuple.starts_with('(')) return Invalid("the .npy header has no shape");
  for (const Field& field : SplitFields(tuple.substr(1, tuple.find(')') - 1), {})) {
    if (field.text.empty()) continue;
    const std::optional<int64_t> length = ParseCount(field.text);
    if (!length) return Invalid("the .npy header has %s in its shape", Quote(field.text));
    if (*length == 0) return Invalid("the array is empty");
    file.shape.push_back(*length);
  }
  if (file.shape.empty() || file.shape.size() > 3) {
    return Invalid("the array has %d axes; reshape it to rows x columns", file.shape.size());
  }
  file.rows = file.shape[0];
  if (file.shape.size() > 1) file.cols = file.shape.back();
  if (file.cols > kMaxColumns) {
    return Invalid("the array has %d columns, and the limit is %d", file.cols, kMaxColumns);
  }
  if (file.shape.size() == 3 && __builtin_mul_overflow(file.rows, file.shape[1], &file.rows)) {
    return Invalid("the .npy header has an impossible shape");
  }
  return absl::OkStatus();
}

absl::StatusOr<NpyFile> ParseHeader(const Bytes& bytes) {
  std::string_view rest = bytes.view;
  if (!rest.starts_with(kNpyMagic)) return Invalid("this is not a .npy file; check --format");
  rest.remove_prefix(kNpyMagic.size());
  const auto cut_short = [] { return Invalid("the .npy file ends inside its header"); };
  uint32_t size = 0;
  if (rest.size() < 2 + sizeof(size)) return cut_short();
  const size_t size_bytes = rest[0] == 1 ? 2 : 4;
  std::memcpy(&size, rest.data() + 2, size_bytes);
  rest.remove_prefix(2 + size_bytes);
  if (size > rest.size()) return cut_short();
  const std::string_view header = rest.substr(0, size);

  NpyFile file{.data = {rest.substr(size), bytes.owner}};
  const std::string_view type = ValueOf(header, "descr");
  if (type.size() < 2 || (type[0] != '\'' && type[0] != '"')) {
    return Invalid("the array holds records, not numbers; save a plain array of numbers");
  }
  file.swapped = type[1] == '>';
  file.type = type.substr(2, type.find(type[0], 2) - 2);
  file.fortran_order = ValueOf(header, "fortran_order").starts_with("True");
  SOM_RETURN_IF_ERROR(ParseShape(ValueOf(header, "shape"), file));
  return file;
}

struct Half {
  uint16_t bits;

  explicit operator double() const {
    const int exponent = bits >> 10 & 31;
    const int fraction = bits & 1023;
    if (exponent == 31 && fraction != 0) return std::numeric_limits<double>::quiet_NaN();
    const double size = exponent == 31  ? std::numeric_limits<double>::infinity()
                        : exponent == 0 ? std::ldexp(fraction, -24)
                                        : std::ldexp(1024 + fraction, exponent - 25);
    return bits >> 15 ? -size : size;
  }
};

template <typename Stored>
double Load(const NpyFile& file, int64_t index) {
  std::array<char, sizeof(Stored)> raw;
  std::memcpy(raw.data(), file.data.view.data() + index * sizeof(Stored), raw.size());
  if (file.swapped) std::ranges::reverse(raw);
  return static_cast<double>(std::bit_cast<Stored>(raw));
}

// `Held` is a type that loses nothing of `Stored`, or else double.
template <typename Stored, typename Held>
absl::StatusOr<Table> ReadValues(const NpyFile& file, std::span<const std::string> missing) {
  const int64_t row_bytes = file.cols * sizeof(Stored);
  const int64_t size = std::ssize(file.data.view);
  if (size % row_bytes != 0 || size / row_bytes != file.rows) {
    return Invalid("the file is cut short or damaged: %d bytes do not make a %s array of %s", size,
                   absl::StrJoin(file.shape, " x "), file.type);
  }
  const char* data = file.data.view.data();
  if (std::is_same_v<Stored, Held> && !file.swapped && !file.fortran_order && missing.empty() &&
      reinterpret_cast<uintptr_t>(data) % alignof(Held) == 0) {
    const MatrixSpan<const Held> shared(reinterpret_cast<const Held*>(data), file.rows, file.cols);
    return Table::FromMatrix(shared, file.data.owner);
  }

  const CellReader markers('.', missing);
  const int64_t planes = file.shape.size() == 3 ? file.shape[1] : 1;
  auto values = MatrixOf<Held>::Uninitialized(file.rows, file.cols);
  ParallelFor(file.rows, CeilDiv(1 << 16, file.cols), [&](int64_t begin, int64_t end) {
    const int64_t step = file.fortran_order ? file.rows : 1;
    for (int64_t row = begin; row < end; ++row) {
      const int64_t first =
          file.fortran_order ? row / planes + row % planes * file.shape[0] : row * file.cols;
      for (int64_t col = 0; col < file.cols; ++col) {
        const double value = Load<Stored>(file, first + col * step);
        const bool is_gap = !missing.empty() && markers.IsUsersMarker(value);
        values(row, col) =
            is_gap ? std::numeric_limits<Held>::quiet_NaN() : static_cast<Held>(value);
      }
    }
  });
  return Table::FromMatrix(std::move(values));
}

absl::StatusOr<Table> ReadAnyValues(const NpyFile& file, std::span<const std::string> missing) {
  const std::string_view type = file.type;
  if (type == "f4") return ReadValues<float, float>(file, missing);
  if (type == "f8") return ReadValues<double, double>(file, missing);
  if (type == "f2") return ReadValues<Half, float>(file, missing);
  if (type == "f16" && sizeof(long double) == 16)
    return ReadValues<long double, double>(file, missing);
  if (type == "u1" || type == "b1") return ReadValues<uint8_t, float>(file, missing);
  if (type == "i1") return ReadValues<int8_t, float>(file, missing);
  if (type == "u2") return ReadValues<uint16_t, float>(file, missing);
  if (type == "i2") return ReadValues<int16_t, float>(file, missing);
  if (type == "u4") return ReadValues<uint32_t, double>(file, missing);
  if (type == "i4") return ReadValues<int32_t, double>(file, missing);
  if (type == "u8") return ReadValues<uint64_t, double>(file, missing);
  if (type == "i8") return ReadValues<int64_t, double>(file, missing);
  return Invalid("the array's type %s is not a real number; convert it with astype(float)",
                 Quote(type));
}

template <typename T>
absl::Status WriteColumns(MatrixSpan<const T> numbers, std::span<const int64_t> slots,
                          ByteSink sink) {
  SOM_RETURN_IF_ERROR(sink(NpyHeader(numbers.rows(), std::ssize(slots), sizeof(T))));
  if (std::ssize(slots) == numbers.cols()) return sink(BytesOf(numbers.values()));
  std::vector<T> piece;
  for (int64_t row = 0; row < numbers.rows(); ++row) {
    for (const int64_t slot : slots) piece.push_back(numbers(row, slot));
    if (piece.size() < (1 << 16) && row + 1 < numbers.rows()) continue;
    SOM_RETURN_IF_ERROR(sink(BytesOf(std::span(piece))));
    piece.clear();
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<NpyArray> ReadNpy(const Bytes& bytes, std::span<const std::string> missing) {
  SOM_ASSIGN_OR_RETURN(const NpyFile file, ParseHeader(bytes));
  SOM_ASSIGN_OR_RETURN(Table table, ReadAnyValues(file, missing));
  return NpyArray{file.shape, std::move(table)};
}

std::string NpyHeader(int64_t rows, int64_t cols, size_t value_size) {
  constexpr int64_t kPrefaceSize = kNpyMagic.size() + 4;
  std::string header = absl::StrFormat(
      "{'descr': '<f%d', 'fortran_order': False, 'shape': (%d, %d), }", value_size, rows, cols);
  header.resize(RoundUp(kPrefaceSize + std::ssize(header) + 1, 64) - kPrefaceSize, ' ');
  header.back() = '\n';
  return std::string(kNpyMagic) + std::string{1, 0, static_cast<char>(header.size()), 0} + header;
}

absl::Status WriteNpy(const Table& table, ByteSink sink) {
  const std::vector<int64_t> slots = table.SlotsOf(table.ColumnsWith(Role::kFeature));
  return std::visit([&](auto matrix) { return WriteColumns(matrix, slots, sink); },
                    table.numbers());
}

}  // namespace som
