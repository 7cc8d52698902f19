#include "server/api/upload.h"

#include <zlib.h>

#include <utility>

#include "core/base/limits.h"
#include "core/data/roles.h"
#include "server/convert/options.h"
#include "server/store/names.h"

namespace som::server {
namespace {

constexpr size_t kLongestFileName = 4096;

template <typename T>
absl::StatusOr<Table> TableOf(const Bytes& bytes, int64_t columns,
                              std::span<const std::string> names) {
  // A spool's bytes start a mapped file or a string, so they are aligned.
  const MatrixSpan<const T> rows(reinterpret_cast<const T*>(bytes.view.data()),
                                 bytes.view.size() / sizeof(T) / columns, columns);
  return Table::FromMatrix(Numbers(rows), bytes.owner, names);
}

}  // namespace

absl::StatusOr<ReadOptions> OptionsOf(const v1::FilePart& part, const v1::RoleChoices& roles) {
  SOM_ASSIGN_OR_RETURN(ReadOptions options, FromApi(part.options()));
  options.file_name = Shorten(part.name(), kLongestFileName);
  options.roles = FromApi(roles);
  return options;
}

absl::Status CheckIntact(const v1::FilePart& part, const std::string& file_name) {
  const std::string& data = part.data();
  if (!part.has_crc32() ||
      part.crc32() == crc32_z(0, reinterpret_cast<const Bytef*>(data.data()), data.size())) {
    return absl::OkStatus();
  }
  return absl::DataLossError(
      absl::StrFormat("%s was damaged on its way here; send it again", file_name));
}

absl::Status Upload::Add(const v1::Rows& part) {
  if (part.source_case() == v1::Rows::SOURCE_NOT_SET) {
    return Invalid("the request has no rows; set one of rows.dataset, rows.packed and rows.file");
  }
  if (kind_ == v1::Rows::SOURCE_NOT_SET) {
    kind_ = part.source_case();
    roles_ = part.roles();
    dataset_ = part.dataset();
    packed_.columns = part.packed().column_count();
  } else if (kind_ != part.source_case() || part.has_dataset()) {
    return Invalid("the parts of the rows must be all packed or all of files");
  }
  if (part.has_file()) SOM_RETURN_IF_ERROR(AddFilePart(part.file()));
  if (part.has_packed()) SOM_RETURN_IF_ERROR(AddPacked(part.packed()));
  if (!part.more()) {
    Bytes& last = files_.empty() ? packed_.bytes : files_.back().bytes;
    SOM_ASSIGN_OR_RETURN(last, spool_.Take());
  }
  return absl::OkStatus();
}

absl::Status Upload::AddFilePart(const v1::FilePart& part) {
  if (!part.name().empty()) {
    if (!files_.empty()) {
      SOM_ASSIGN_OR_RETURN(files_.back().bytes, spool_.Take());
    }
    SOM_ASSIGN_OR_RETURN(ReadOptions options, OptionsOf(part, roles_));
    files_.push_back({.options = std::move(options)});
  }
  if (files_.empty()) return Invalid("the first part of a file needs its name");
  SOM_RETURN_IF_ERROR(CheckIntact(part, files_.back().options.file_name));
  return spool_.Append(part.data());
}

absl::Status Upload::AddPacked(const v1::PackedRows& part) {
  packed_.names.insert(packed_.names.end(), part.column_names().begin(), part.column_names().end());
  if (std::ssize(packed_.names) > kMaxColumns) {
    return Invalid("a table has at most %d columns", kMaxColumns);
  }
  const std::string_view values(reinterpret_cast<const char*>(part.values().data()),
                                part.values_size() * sizeof(double));
  const std::pair<std::string_view, size_t> fields[] = {
      {values, sizeof(double)}, {part.float32(), sizeof(float)}, {part.float64(), sizeof(double)}};
  for (const auto& [bytes, value_size] : fields) {
    if (bytes.empty()) continue;
    if (packed_.value_size != 0 && packed_.value_size != value_size) {
      return Invalid("packed rows must be all float32 or all float64");
    }
    packed_.value_size = value_size;
    SOM_RETURN_IF_ERROR(spool_.Append(bytes));
  }
  return packed_.texts.Add(part);
}

absl::StatusOr<Table> Upload::Unpack() const {
  const int64_t names = std::ssize(packed_.names);
  const int64_t columns = packed_.columns == 0 ? names : packed_.columns;
  const std::string_view bytes = packed_.bytes.view;
  if (columns == 0 && bytes.empty() && !packed_.texts.empty()) return Table();
  if (columns <= 0) return Invalid("packed rows need a positive column_count, or column_names");
  if (names != 0 && names != columns) {
    return Invalid("packed rows have %d column_names for %d columns", names, columns);
  }
  if (bytes.empty()) return Invalid("packed rows have no values");
  if (bytes.size() % (packed_.value_size * columns) != 0) {
    return Invalid("%g packed values do not make whole rows of %d columns",
                   static_cast<double>(bytes.size()) / packed_.value_size, columns);
  }
  return packed_.value_size == sizeof(float)
             ? TableOf<float>(packed_.bytes, columns, packed_.names)
             : TableOf<double>(packed_.bytes, columns, packed_.names);
}

absl::StatusOr<Table> Upload::ToTable(const FeatureSpace* features) const {
  const RoleChoices choices = FromApi(roles_);
  Table table;
  if (kind_ == v1::Rows::kFile) {
    SOM_ASSIGN_OR_RETURN(table, ReadTables(files_, features));
  } else {
    SOM_ASSIGN_OR_RETURN(table,
                         kind_ == v1::Rows::kPacked ? Unpack() : store_->datasets.Open(dataset_));
    if (kind_ == v1::Rows::kPacked) {
      SOM_ASSIGN_OR_RETURN(table, packed_.texts.JoinTo(table, choices, features));
      SOM_ASSIGN_OR_RETURN(table, WithoutRowNumbers(table, choices, features));
    }
    SOM_ASSIGN_OR_RETURN(table, WithChoices(table, choices, features, kind_ == v1::Rows::kPacked));
  }
  if (features != nullptr) SOM_RETURN_IF_ERROR(CheckChoicesFit(*features, table, choices));
  return table;
}

absl::StatusOr<Codebook> Upload::ToCodebook() const {
  if (files_.size() > 1) return Invalid("a codebook is one file, not %d", files_.size());
  if (!files_.empty()) return ReadCodebook(files_[0].bytes, files_[0].options);
  const bool is_packed = kind_ == v1::Rows::kPacked;
  SOM_ASSIGN_OR_RETURN(Table vectors, is_packed ? Unpack() : ToTable());
  if (is_packed) {
    // A column of prototypes that happens to count the units is a feature all the same.
    const RoleChoices choices = FromApi(roles_);
    SOM_ASSIGN_OR_RETURN(vectors, packed_.texts.JoinTo(vectors, choices, nullptr));
    SOM_ASSIGN_OR_RETURN(vectors, WithChoices(vectors, choices, nullptr, true));
  }
  return Codebook{.vectors = std::move(vectors)};
}

}  // namespace som::server
