// From files to one table, with the roles that the user chose and those that follow from the
// values.

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "core/data/roles.h"
#include "core/data/stains.h"
#include "core/data/text.h"
#include "core/data/text_column_builder.h"
#include "core/io/read_file.h"

namespace som {
namespace {

// The column of files is not there yet when each file is read.
ReadOptions ForOneOfSeveral(ReadOptions options) {
  for (auto* list : {&options.roles.labels, &options.roles.ignore, &options.roles.one_hot}) {
    std::erase(*list, kFileColumn);
  }
  return options;
}

absl::StatusOr<FileContent> ReadRows(const Bytes& bytes, const ReadOptions& options,
                                     const FeatureSpace* features) {
  SOM_ASSIGN_OR_RETURN(FileContent content, ReadFile(bytes, options, features));
  if (content.format == Format::kNpy && content.rows.size) {
    return Invalid("the array has 3 axes; reshape it to rows x columns");
  }
  Table& table = content.rows.vectors;
  SOM_ASSIGN_OR_RETURN(table, WithoutRowNumbers(table, options.roles, features));
  return content;
}

absl::StatusOr<Table> WithFileColumn(const Table& whole, std::span<const InputFile> files,
                                     std::span<const Table> tables) {
  TextColumnBuilder builder;
  std::vector<int32_t> codes;
  for (size_t i = 0; i < files.size(); ++i) {
    const std::string& name = files[i].options.file_name;
    codes.insert(codes.end(), tables[i].rows(), builder.CodeOf(IsUtf8(name) ? name : Quote(name)));
  }
  std::vector<TextColumn> texts(whole.texts().begin(), whole.texts().end());
  texts.push_back({std::move(builder).Finish().levels, std::move(codes)});
  std::vector<Column> columns = whole.columns();
  std::string name(kFileColumn);
  while (std::ranges::count(columns, name, &Column::name) > 0) name += '_';
  columns.push_back({name, Role::kIgnored, /*text=*/true});
  return Table::Create(std::move(columns), whole.numbers(), whole.owner(), std::move(texts));
}

// A control may lack the stains of the other files, and gets theirs. A channel whose stain differs
// between files has none.
absl::Status ShareStains(std::span<Table> tables) {
  absl::flat_hash_map<std::string, std::string> names;
  for (const Table& table : tables) {
    for (const Column& column : table.columns()) {
      if (StainOf(column.name).empty()) continue;
      const auto entry = names.try_emplace(std::string(ChannelOf(column.name)), column.name).first;
      if (entry->second != column.name) entry->second = entry->first;
    }
  }
  for (Table& table : tables) {
    std::vector<Column> columns = table.columns();
    for (Column& column : columns) {
      const auto shared = names.find(std::string(ChannelOf(column.name)));
      if (shared != names.end()) column.name = shared->second;
    }
    SOM_ASSIGN_OR_RETURN(table, Table::Create(std::move(columns), table.numbers(), table.owner()));
  }
  return absl::OkStatus();
}

absl::StatusOr<Table> Joined(std::span<const InputFile> files, std::span<const Table> tables,
                             const FeatureSpace* features) {
  if (tables.size() == 1) return tables[0];
  SOM_ASSIGN_OR_RETURN(Table whole, Concatenate(tables));
  SOM_ASSIGN_OR_RETURN(whole, WithFileColumn(whole, files, tables));
  // A count may go on from one file to the next.
  return WithoutRowNumbers(whole, files[0].options.roles, features);
}

}  // namespace

absl::StatusOr<Table> ReadTables(std::span<const InputFile> files, const FeatureSpace* features) {
  std::vector<Table> tables;
  bool labels_are_guessed = true;
  bool all_fcs = true;
  for (const auto& [bytes, options] : files) {
    const absl::StatusOr<FileContent> content =
        ReadRows(bytes, files.size() > 1 ? ForOneOfSeveral(options) : options, features);
    if (!content.ok()) return InFile(options, content.status());
    tables.push_back(content->rows.vectors);
    labels_are_guessed &= content->format != Format::kSompak;
    all_fcs &= content->format == Format::kFcs;
  }
  if (all_fcs) SOM_RETURN_IF_ERROR(ShareStains(tables));
  SOM_ASSIGN_OR_RETURN(const Table whole, Joined(files, tables, features));
  tables.clear();
  absl::StatusOr<Table> table =
      WithChoices(whole, files[0].options.roles, features, labels_are_guessed);
  if (!table.ok() && files.size() == 1) return InFile(files[0].options, table.status());
  return table;
}

absl::StatusOr<Table> ReadTable(const Bytes& bytes, const ReadOptions& options,
                                const FeatureSpace* features) {
  const InputFile file{bytes, options};
  return ReadTables({&file, 1}, features);
}

}  // namespace som
