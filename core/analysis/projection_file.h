#pragma once

#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "core/analysis/placer.h"
#include "core/io/result_writer.h"
#include "core/io/row_batch.h"

namespace som {

// Which columns of the input go in front of the answer, besides the id.
struct KeepOptions {
  bool all = false;
  std::vector<std::string> columns;  // Names, or numbers counted from 1.
  bool file_names = false;
};

// A projection as a file, written batch after batch. The first batch settles the columns.
class ProjectionFile {
 public:
  static absl::StatusOr<ProjectionFile> Create(const Placer& placer, KeepOptions keep,
                                               ResultFormat format);

  // The batch is of the file `source`, which is empty for other rows.
  absl::Status Add(const RowBatch& batch, const std::string& source, ByteSink sink,
                   const std::stop_token& stop = {});

  ResultWriter& writer() const { return *writer_; }

 private:
  ProjectionFile(const Placer& placer, KeepOptions keep, std::unique_ptr<ResultWriter> writer)
      : placer_(placer), keep_(std::move(keep)), writer_(std::move(writer)) {}

  absl::Status ChooseFirst(std::span<const Column> columns);
  absl::Status FindAgain(std::span<const Column> columns);
  void Name(ResultTable& table, size_t first_carried);

  Placer placer_;
  KeepOptions keep_;
  std::unique_ptr<ResultWriter> writer_;
  std::vector<std::string> carried_names_;  // As the first source has them.
  std::vector<int64_t> carried_;            // Among the present source's columns.
  std::vector<std::string> names_;          // Of all that is written. Empty before the first batch.
};

}  // namespace som
