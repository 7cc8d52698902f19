#pragma once

#include <map>
#include <string>

#include "core/data/feature_space.h"
#include "core/data/text_column_builder.h"
#include "som/v1/rows.pb.h"

namespace som::server {

// Collects the text columns of packed rows.
class PackedTexts {
 public:
  absl::Status Add(const v1::PackedRows& part);
  bool empty() const { return columns_.empty(); }

  // `numbers` with the text columns in their places. Named columns get the roles that they would in
  // a CSV file. `features` is as for ReadTable.
  absl::StatusOr<Table> JoinTo(const Table& numbers, const RoleChoices& choices,
                               const FeatureSpace* features) const;

 private:
  struct Received {
    std::string name;
    TextColumnBuilder cells;
  };

  std::map<int64_t, Received> columns_;  // By their place in the table, from 0.
};

}  // namespace som::server
