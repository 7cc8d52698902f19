// Arrow's many types, as numbers or as text.

#include <algorithm>
#include <limits>

#include "arrow/array.h"
#include "arrow/chunked_array.h"
#include "arrow/compute/cast.h"
#include "arrow/compute/exec.h"
#include "arrow/extension_type.h"
#include "core/data/text_column_builder.h"
#include "core/io/arrow/fields.h"

namespace som {
namespace {

using Chunks = std::shared_ptr<arrow::ChunkedArray>;
using Type = std::shared_ptr<arrow::DataType>;
using Values = decltype(DecodedField::values);

bool IsNumber(const Type& type) {
  const arrow::Type::type id = type->id();
  return arrow::is_numeric(id) || arrow::is_decimal(id) || id == arrow::Type::BOOL ||
         id == arrow::Type::NA;
}

bool FitsFloat32(const Type& type) {
  return type->id() == arrow::Type::FLOAT || type->bit_width() <= 16;
}

class Decoder {
 public:
  explicit Decoder(InflationLimit& limit) : limit_(limit), context_(limit.pool()) {}

  // Without dictionaries, and without extension types such as pandas' periods.
  arrow::Result<Chunks> Plain(const Chunks& column) {
    const arrow::DataType& type = *column->type();
    if (type.id() == arrow::Type::DICTIONARY) {
      return Cast(column, static_cast<const arrow::DictionaryType&>(type).value_type());
    }
    if (type.id() == arrow::Type::EXTENSION) {
      return column->View(static_cast<const arrow::ExtensionType&>(type).storage_type());
    }
    return column;
  }

  arrow::Result<Values> Numbers(const Chunks& column) {
    if (FitsFloat32(column->type())) return Dense<arrow::FloatType>(column);
    const bool may_round = arrow::is_integer(column->type()->id()) &&
                           Cast(column, arrow::float64(), /*exact=*/true).status().IsInvalid();
    return may_round ? Text(column) : Dense<arrow::DoubleType>(column);
  }

  arrow::Result<Values> Lists(const Chunks& column) {
    const Type item = column->type()->field(0)->type();
    if (!IsNumber(item)) return UnreadableField{column->type()->ToString()};
    return FitsFloat32(item) ? DenseLists<arrow::FloatType>(column)
                             : DenseLists<arrow::DoubleType>(column);
  }

  // In UTC, which needs no table of time zones.
  arrow::Result<Values> Times(const Chunks& column) {
    const auto& type = static_cast<const arrow::TimestampType&>(*column->type());
    ARROW_ASSIGN_OR_RAISE(const Chunks bare, column->View(arrow::timestamp(type.unit())));
    return Text(bare, type.timezone().empty() ? "" : "Z");
  }

  arrow::Result<Values> Text(const Chunks& column, std::string_view suffix = "") {
    const arrow::Result<Chunks> strings = Cast(column, arrow::large_utf8(), /*exact=*/true);
    if (strings.status().IsOutOfMemory()) return strings.status();
    if (!strings.ok()) return UnreadableField{column->type()->ToString()};
    TextColumnBuilder builder;
    builder.Reserve(column->length());
    for (const auto& chunk : (*strings)->chunks()) {
      for (const auto cell : static_cast<const arrow::LargeStringArray&>(*chunk)) {
        if (cell && !suffix.empty()) {
          builder.Add(std::string(*cell).append(suffix));
        } else {
          builder.Add(cell.value_or(""));
        }
      }
    }
    return std::move(builder).Finish();
  }

 private:
  arrow::Result<Chunks> Cast(const Chunks& column, const Type& type, bool exact = false) {
    using arrow::compute::CastOptions;
    const CastOptions options = exact ? CastOptions::Safe(type) : CastOptions::Unsafe(type);
    ARROW_ASSIGN_OR_RAISE(const arrow::Datum cast,
                          arrow::compute::Cast(column, options, &context_));
    return cast.chunked_array();
  }

  template <typename Float, typename T = typename Float::c_type>
  static T* Copy(const arrow::Array& array, int64_t first, int64_t count, T* out) {
    const auto& numbers = static_cast<const arrow::NumericArray<Float>&>(array);
    std::copy_n(numbers.raw_values() + first, count, out);
    for (int64_t i = 0; i < count && numbers.null_count() > 0; ++i) {
      if (numbers.IsNull(first + i)) out[i] = std::numeric_limits<T>::quiet_NaN();
    }
    return out + count;
  }

  template <typename Float, typename T = typename Float::c_type>
  arrow::Result<Values> Dense(const Chunks& column) {
    ARROW_ASSIGN_OR_RAISE(const Chunks numbers, Cast(column, std::make_shared<Float>()));
    auto dense = MatrixOf<T>::Uninitialized(column->length(), 1);
    T* out = dense.data();
    for (const auto& chunk : numbers->chunks()) out = Copy<Float>(*chunk, 0, chunk->length(), out);
    return dense;
  }

  template <typename Float, typename T = typename Float::c_type>
  arrow::Result<Values> DenseLists(const Chunks& column) {
    ARROW_ASSIGN_OR_RAISE(const Chunks lists,
                          Cast(column, arrow::large_list(std::make_shared<Float>())));
    int64_t width = -1;
    for (const auto& chunk : lists->chunks()) {
      const auto& list = static_cast<const arrow::LargeListArray&>(*chunk);
      for (int64_t i = 0; i < list.length(); ++i) {
        if (list.IsNull(i)) continue;
        if (width < 0) width = list.value_length(i);
        if (width != list.value_length(i)) return UnreadableField{"lists of several lengths"};
      }
    }
    if (width <= 0) return UnreadableField{"empty lists"};
    ARROW_RETURN_NOT_OK(limit_.Admit(column->length(), width));
    auto dense = MatrixOf<T>::Uninitialized(column->length(), width);
    T* out = dense.data();
    for (const auto& chunk : lists->chunks()) {
      const auto& list = static_cast<const arrow::LargeListArray&>(*chunk);
      for (int64_t i = 0; i < list.length(); ++i) {
        out = list.IsNull(i) ? std::fill_n(out, width, std::numeric_limits<T>::quiet_NaN())
                             : Copy<Float>(*list.values(), list.value_offset(i), width, out);
      }
    }
    return dense;
  }

  InflationLimit& limit_;
  arrow::compute::ExecContext context_;
};

}  // namespace

arrow::Result<DecodedField> DecodeField(const std::string& name, const Chunks& column,
                                        InflationLimit& limit) {
  Decoder decoder(limit);
  ARROW_ASSIGN_OR_RAISE(const Chunks plain, decoder.Plain(column));
  const arrow::Type::type id = plain->type()->id();
  ARROW_ASSIGN_OR_RAISE(Values values, IsNumber(plain->type())        ? decoder.Numbers(plain)
                                       : arrow::is_list(id)           ? decoder.Lists(plain)
                                       : id == arrow::Type::TIMESTAMP ? decoder.Times(plain)
                                                                      : decoder.Text(plain));
  return DecodedField{name, std::move(values)};
}

}  // namespace som
