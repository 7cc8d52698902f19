#include "client/cli/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>

#include "client/cli/describe.h"
#include "client/cli/heat_map.h"
#include "client/cli/output.h"
#include "client/cli/text.h"
#include "client/private_server.h"

namespace som::cli {
namespace {

constexpr int kBarWidth = 20;
constexpr int kUsualWidth = 80;

bool IsTerminal(int descriptor) {
  return isatty(descriptor) != 0 && client::EnvironmentOr("TERM", "") != "dumb";
}

int WidthOf(int terminal) {
  winsize size{};
  return ioctl(terminal, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : kUsualWidth;
}

std::string ProgressLine(const v1::Job& job) {
  const v1::Progress& progress = job.progress();
  if (job.state() == v1::JOB_STATE_QUEUED) {
    return absl::StrFormat("job %d is queued%s%s", job.id(), job.wait_reason().empty() ? "" : ": ",
                           job.wait_reason());
  }
  if (job.trials_size() < progress.trials_total()) {
    return absl::StrFormat("trial %d/%d", job.trials_size() + 1, progress.trials_total());
  }
  if (progress.epochs_total() == 0) return absl::StrFormat("job %d is starting", job.id());
  const int filled = kBarWidth * progress.epochs_done() / progress.epochs_total();
  return absl::StrFormat(
      "[%s%s] epoch %d/%d  error %.4g%s", std::string(filled, '#'),
      std::string(kBarWidth - filled, '.'), progress.epochs_done(), progress.epochs_total(),
      progress.last_epoch().quantization_error(),
      progress.has_seconds_left() ? "  " + Duration(progress.seconds_left()) + " left" : "");
}

// A line that wrapped could not be drawn over.
void Redraw(const std::string& line) {
  absl::FPrintF(stderr, "\r%s\x1b[K", line.substr(0, WidthOf(STDERR_FILENO) - 1));
}

}  // namespace

absl::Status FollowJob(const Session& session, int64_t id) {
  const bool draws = IsTerminal(STDERR_FILENO);
  const absl::StatusOr<v1::Map> map = session.client.AwaitJob(id, [&](const v1::Job& job) {
    if (draws) Redraw(ProgressLine(job));
  });
  if (draws) Redraw("");
  return map.ok() ? ShowMap(session, *map) : map.status();
}

absl::Status ShowMap(const Session& session, const v1::Map& map) {
  if (session.json) return PrintJson(map);
  SOM_RETURN_IF_ERROR(Print(DescribeMap(map)));
  if (!IsTerminal(STDOUT_FILENO) || !client::EnvironmentOr("NO_COLOR", "").empty()) {
    return absl::OkStatus();
  }
  v1::UMatrixRequest request;
  request.set_map(RevisionName(map));
  const absl::StatusOr<v1::UMatrix> umatrix = session.client.GetUMatrix(request);
  if (!umatrix.ok()) return absl::OkStatus();  // Not every grid has one.
  return Print("\n" + DrawUMatrix(*umatrix, map.options().lattice() == v1::LATTICE_HEXA,
                                  WidthOf(STDOUT_FILENO)));
}

}  // namespace som::cli
