#include <algorithm>

#include "Eigen/LU"
#include "core/base/parallel.h"
#include "core/data/text.h"
#include "core/io/cells.h"
#include "core/io/fcs.h"

namespace som {
namespace {

constexpr int64_t kMaxCompensated = 1000;

struct Spillover {
  std::vector<int64_t> channels;
  Eigen::MatrixXd matrix;
};

// The text is the number of channels, their names, and the matrix by rows.
absl::StatusOr<Spillover> ParseSpillover(std::string_view text, std::span<const Column> channels) {
  const std::vector<Field> fields = SplitFields(text, {.quotes = false});
  const int64_t size = ParseCount(fields[0].text).value_or(0);
  if (size == 0) return Invalid("the file has no $SPILLOVER matrix, so it cannot be compensated");
  if (size > kMaxCompensated || std::ssize(fields) != 1 + size + size * size) {
    return Invalid("$SPILLOVER does not hold %d names and a square matrix for them", size);
  }
  Spillover spillover{.matrix = Eigen::MatrixXd(size, size)};
  for (const Field& name : std::span(fields).subspan(1, size)) {
    const absl::StatusOr<int64_t> channel = FindColumn(channels, std::string(name.text));
    if (!channel.ok()) return Invalid("$SPILLOVER: %s", channel.status().message());
    if (std::ranges::count(spillover.channels, *channel) > 0) {
      return Invalid("$SPILLOVER names %s twice", Quote(name.text));
    }
    spillover.channels.push_back(*channel);
  }
  for (int64_t i = 0; i < size * size; ++i) {
    const std::string_view cell = fields[1 + size + i].text;
    const Reading reading = CellReader().Read(cell);
    if (reading.kind != CellKind::kNumber) {
      return Invalid("$SPILLOVER has %s in place of a number", Quote(cell));
    }
    spillover.matrix(i / size, i % size) = reading.value;
  }
  return spillover;
}

}  // namespace

absl::Status Compensate(std::string_view text, std::span<Column> channels,
                        MatrixSpan<double> events) {
  SOM_ASSIGN_OR_RETURN(const Spillover spillover, ParseSpillover(text, channels));
  const Eigen::FullPivLU<Eigen::MatrixXd> factors(spillover.matrix);
  if (!factors.isInvertible()) {
    return Invalid("the $SPILLOVER matrix has no inverse, so the file cannot be compensated");
  }
  const Eigen::MatrixXd inverse = factors.inverse();
  const int64_t size = inverse.rows();
  ParallelFor(events.rows(), 1024, [&](int64_t begin, int64_t end) {
    Eigen::MatrixXd block(end - begin, size);
    for (int64_t row = begin; row < end; ++row) {
      for (int64_t j = 0; j < size; ++j) block(row - begin, j) = events(row, spillover.channels[j]);
    }
    block *= inverse;
    for (int64_t row = begin; row < end; ++row) {
      for (int64_t j = 0; j < size; ++j) events(row, spillover.channels[j]) = block(row - begin, j);
    }
  });
  for (const int64_t channel : spillover.channels) {
    channels[channel].name.insert(0, kCompensatedPrefix);
  }
  return absl::OkStatus();
}

}  // namespace som
