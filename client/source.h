#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "som/v1/rows.pb.h"

namespace som::client {

struct File {
  std::string path;  // "-" is standard input.
  std::string name;  // What the server calls it, in UTF-8. Default: the path.
};

// Rows for any call that takes them. Nothing is read until the call sends them.
class Source {
 public:
  // Takes one part, and may move from it.
  using Sink = absl::FunctionRef<absl::Status(v1::Rows&)>;

  // Rows of your own making: `send` gives the sink each part, as v1::Rows describes them.
  explicit Source(std::function<absl::Status(Sink)> send, bool repeatable = false)
      : send_(std::move(send)), repeatable_(repeatable) {}

  static Source Dataset(std::string name);
  // Several files make one table.
  static Source Files(std::vector<File> files, v1::ReadOptions options = {});
  // Row after row, with NaN for a missing value. `values` must outlive the source. `names` is
  // empty or has one name a column.
  static Source Packed(std::span<const float> values, int64_t columns,
                       std::vector<std::string> names = {});
  static Source Packed(std::span<const double> values, int64_t columns,
                       std::vector<std::string> names = {});

  Source WithRoles(v1::RoleChoices roles) const;

  // Gives `sink` the parts in order, each of about 1 MiB at most.
  absl::Status Send(Sink sink) const { return send_(sink); }
  // Whether sending it again gives the same rows, which a pipe does not.
  bool repeatable() const { return repeatable_; }

 private:
  std::function<absl::Status(Sink)> send_;
  bool repeatable_;
};

}  // namespace som::client
