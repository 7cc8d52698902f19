#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/analysis/classify.h"
#include "core/analysis/projector.h"
#include "som/v1/query_service.pb.h"

namespace som::server {

// Turns the rows of one call into replies, with all that the map and the request add to them.
class ProjectionWriter {
 public:
  // `projector` must outlive the writer.
  static absl::StatusOr<ProjectionWriter> Create(const Projector& projector,
                                                 const v1::ProjectRequest& request);

  // The best units of each row.
  int k() const { return k_; }
  // The most that one row takes in a reply.
  int64_t RowBytes() const;

  // Takes the call's next rows.
  absl::Status Project(const Table& table, Device device);
  // Writes [begin, end) of those rows.
  void Write(int64_t begin, int64_t end, v1::Projection& reply) const;

 private:
  explicit ProjectionWriter(const Projector& projector) : projector_(&projector) {}
  void WriteClass(int32_t unit, v1::Projection& reply) const;

  const Projector* projector_;
  int k_ = 1;
  bool shares_ = false;
  bool trajectory_ = false;
  std::vector<std::string> classes_;
  int32_t last_winner_ = kNoUnit;

  Matches matches_;
  std::vector<Verdict> verdicts_;
  std::vector<double> steps_;
};

}  // namespace som::server
