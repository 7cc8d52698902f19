#include "server/convert/projection.h"

#include <limits>

#include "core/analysis/measures.h"
#include "server/convert/labels.h"
#include "server/convert/places.h"

namespace som::server {

absl::StatusOr<ProjectionWriter> ProjectionWriter::Create(const Projector& projector,
                                                          const v1::ProjectRequest& request) {
  constexpr int kMostBestUnits = 1000;
  const Map& map = projector.map();
  ProjectionWriter writer(projector);
  writer.k_ = request.has_k() ? request.k() : 1;
  if (writer.k_ > kMostBestUnits) return Invalid("k is at most %d", kMostBestUnits);
  if (writer.k_ < 1) return Invalid("cannot give the %d best units; k is at least 1", writer.k_);
  writer.shares_ = request.shares();
  writer.trajectory_ = request.trajectory();
  writer.classes_ = ShortLabels(map.labels.classes.names);
  const int64_t classes = std::ssize(writer.classes_);
  if (request.shares() && (classes == 0 || classes > kMostListedClasses)) {
    return Invalid("--shares needs a map with 1 to %d classes, not %d; see `som label`",
                   kMostListedClasses, classes);
  }
  if (request.trajectory()) SOM_RETURN_IF_ERROR(CheckOrdered(map, "a trajectory"));
  return writer;
}

int64_t ProjectionWriter::RowBytes() const {
  const int64_t match_bytes = projector_->map().grid.layers() > 1 ? 24 : 20;
  constexpr int64_t kVerdictBytes = 18;
  const int64_t doubles = (trajectory_ ? 1 : 0) + (shares_ ? std::ssize(classes_) : 0);
  return match_bytes * k_ + 8 * doubles +
         (classes_.empty() ? 0 : kVerdictBytes + LabelBytes(classes_));
}

absl::Status ProjectionWriter::Project(const Table& table, Device device) {
  SOM_ASSIGN_OR_RETURN(matches_, projector_->Project(table, k_, device));
  if (trajectory_) steps_ = TrajectorySteps(projector_->map().grid, matches_, last_winner_);
  if (classes_.empty()) return absl::OkStatus();
  SOM_ASSIGN_OR_RETURN(verdicts_, Classify(projector_->map(), matches_));
  return absl::OkStatus();
}

void ProjectionWriter::Write(int64_t begin, int64_t end, v1::Projection& reply) const {
  reply.set_k(k_);
  for (const Match& match : matches_.view().Slice(begin, end).values()) {
    reply.add_unit(match.unit);
    AddPlace(projector_->map().grid, match.unit, reply);
    reply.add_distance(match.distance);
  }
  if (trajectory_) reply.mutable_step()->Add(steps_.begin() + begin, steps_.begin() + end);
  if (classes_.empty()) return;
  if (shares_ && begin == 0) reply.mutable_classes()->Add(classes_.begin(), classes_.end());
  for (int64_t row = begin; row < end; ++row) WriteClass(matches_(row, 0).unit, reply);
}

void ProjectionWriter::WriteClass(int32_t unit, v1::Projection& reply) const {
  constexpr double kNone = std::numeric_limits<double>::quiet_NaN();
  const bool placed = unit != kNoUnit;
  const Verdict verdict = placed ? verdicts_[unit] : Verdict{.share = kNone};
  std::string& label = *reply.add_label();
  if (placed) label = classes_[verdict.label];
  reply.add_share(verdict.share);
  reply.add_support(verdict.support);
  reply.add_borrowed_from(verdict.source == unit ? kNoUnit : verdict.source);
  if (!shares_) return;
  const std::vector<double> shares = placed ? ClassShares(projector_->map().labels, verdict.source)
                                            : std::vector(classes_.size(), kNone);
  reply.mutable_shares()->Add(shares.begin(), shares.end());
}

}  // namespace som::server
