#include "client/cli/projection_csv.h"

#include <cmath>
#include <utility>

#include "client/cli/output.h"
#include "client/cli/places.h"

namespace som::cli {
namespace {

std::string Header(const v1::Projection& first) {
  std::string header = PlaceHeader(first) + "distance,";
  if (!first.step().empty()) header += "step,";
  if (!first.label().empty()) header += "label,share,support,borrowed_from,";
  for (const std::string& name : first.classes()) AppendText(header, "share_" + name, ',');
  for (int i = 2; i <= first.k(); ++i) {
    header += absl::StrFormat("%sdistance%d,", PlaceHeader(first, std::to_string(i)), i);
  }
  header.back() = '\n';
  return header;
}

template <typename Number>
void AppendIf(bool known, Number number, std::string& csv) {
  if (known) return AppendCell(csv, number, ',');
  csv += ',';
}

void AppendMatch(const v1::Projection& piece, int i, std::string& csv) {
  AppendPlace(piece, i, piece.unit(i), csv);
  AppendIf(piece.unit(i) >= 0, piece.distance(i), csv);
}

std::string CsvLines(const v1::Projection& piece) {
  const int k = piece.k();
  const int rows = piece.unit_size() / k;
  std::string csv;
  for (int row = 0; row < rows; ++row) {
    const bool placed = piece.unit(row * k) >= 0;
    AppendMatch(piece, row * k, csv);
    if (!piece.step().empty()) AppendIf(!std::isnan(piece.step(row)), piece.step(row), csv);
    if (!piece.label().empty()) {
      AppendText(csv, piece.label(row), ',');
      AppendIf(placed, piece.share(row), csv);
      AppendIf(placed, piece.support(row), csv);
      AppendIf(piece.borrowed_from(row) >= 0, piece.borrowed_from(row), csv);
    }
    const int classes = piece.shares_size() / rows;
    for (int i = 0; i < classes; ++i) AppendIf(placed, piece.shares(row * classes + i), csv);
    for (int i = 1; i < k; ++i) AppendMatch(piece, row * k + i, csv);
    csv.back() = '\n';
  }
  return csv;
}

}  // namespace

absl::Status PrintProjection(const Session& session, const v1::ProjectRequest& request,
                             const client::Source& rows) {
  v1::Projection whole;
  bool first = true;
  SOM_RETURN_IF_ERROR(
      session.client.StreamProject(request)->Project(rows, [&](const v1::Projection& piece) {
        if (session.json) {
          whole.MergeFrom(piece);
          return absl::OkStatus();
        }
        if (std::exchange(first, false)) SOM_RETURN_IF_ERROR(Print(Header(piece)));
        return Print(CsvLines(piece));
      }));
  whole.clear_more();
  return session.json ? PrintJson(whole) : absl::OkStatus();
}

}  // namespace som::cli
