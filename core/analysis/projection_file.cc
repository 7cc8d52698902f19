#include "core/analysis/projection_file.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "core/analysis/answer_columns.h"
#include "core/data/text.h"

namespace som {
namespace {

std::string NameFor(std::span<const Column> columns, int64_t j) {
  if (!columns[j].name.empty()) return columns[j].name;
  return columns[j].role == Role::kId ? "id" : absl::StrCat("column ", j + 1);
}

}  // namespace

absl::StatusOr<ProjectionFile> ProjectionFile::Create(const Placer& placer, KeepOptions keep,
                                                      ResultFormat format) {
  SOM_ASSIGN_OR_RETURN(auto writer, MakeResultWriter(format, placer.map().grid));
  if (!writer->CarriesColumns()) {
    if (keep.all || !keep.columns.empty()) {
      return Invalid(".%s has no place for the rows' own columns; write csv or jsonl to keep them",
                     NameOf(format));
    }
    keep.file_names = false;
  }
  return ProjectionFile(placer, std::move(keep), std::move(writer));
}

absl::Status ProjectionFile::ChooseFirst(std::span<const Column> columns) {
  std::vector<bool> taken(columns.size());
  const auto take = [&](int64_t j) {
    if (taken[j]) return;
    taken[j] = true;
    carried_.push_back(j);
    carried_names_.push_back(NameFor(columns, j));
  };
  for (int64_t j = 0; j < std::ssize(columns) && writer_->CarriesColumns(); ++j) {
    if (keep_.all || columns[j].role == Role::kId) take(j);
  }
  for (const std::string& name : keep_.columns) {
    const absl::StatusOr<std::vector<int64_t>> found = FindColumns(columns, name);
    if (!found.ok()) return Invalid("--keep: %s", found.status().message());
    std::ranges::for_each(*found, take);
  }
  return absl::OkStatus();
}

absl::Status ProjectionFile::FindAgain(std::span<const Column> columns) {
  absl::flat_hash_map<std::string, int64_t> named;
  for (int64_t j = 0; j < std::ssize(columns); ++j) named[NameFor(columns, j)] = j;
  for (size_t i = 0; i < carried_.size(); ++i) {
    const auto found = named.find(carried_names_[i]);
    if (found == named.end()) {
      return Invalid("column %s is kept from the first file, but this one has only %s",
                     Quote(carried_names_[i]), ListNames(columns));
    }
    carried_[i] = found->second;
  }
  if (keep_.all && columns.size() > carried_.size()) {
    return Invalid("there are %d columns, and %d in the first file; name those to keep with --keep",
                   columns.size(), carried_.size());
  }
  return absl::OkStatus();
}

// The user's columns keep their names, and ours give way.
void ProjectionFile::Name(ResultTable& table, size_t first_carried) {
  if (names_.empty()) {
    absl::flat_hash_set<std::string> used(carried_names_.begin(), carried_names_.end());
    for (size_t j = 0; j < table.columns.size(); ++j) {
      const bool carried = j >= first_carried && j - first_carried < carried_names_.size();
      std::string& name =
          names_.emplace_back(carried ? carried_names_[j - first_carried] : table.columns[j].name);
      while (!carried && !used.insert(name).second) name.insert(0, "som_");
    }
  }
  for (size_t j = 0; j < names_.size(); ++j) table.columns[j].name = names_[j];
}

absl::Status ProjectionFile::Add(const RowBatch& batch, const std::string& source, ByteSink sink,
                                 const std::stop_token& stop) {
  SOM_ASSIGN_OR_RETURN(const Placement placed, placer_.Place(batch.table, stop, batch.rows_before));
  if (batch.rows_before == 0) {
    SOM_RETURN_IF_ERROR(names_.empty() ? ChooseFirst(batch.columns) : FindAgain(batch.columns));
  }
  ResultTable table = batch.carry(carried_);
  if (keep_.file_names) {
    table.columns.insert(table.columns.begin(), {"file", ResultColumn::Texts(table.rows, source)});
  }
  std::ranges::move(AnswerColumns(placer_, placed).columns, std::back_inserter(table.columns));
  Name(table, keep_.file_names ? 1 : 0);
  return writer_->Write(table, sink);
}

}  // namespace som
