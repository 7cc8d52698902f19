#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "client/cli/describe.h"
#include "client/cli/output.h"
#include "client/cli/projection_csv.h"
#include "client/cli/shared_options.h"
#include "client/cli/text.h"

namespace som::cli {
namespace {

std::string UMatrixCsv(const v1::UMatrix& cells) {
  std::string csv;
  for (int i = 0; i < cells.values_size(); ++i) {
    AppendCell(csv, cells.values(i), (i + 1) % cells.cols() == 0 ? '\n' : ',');
  }
  return csv;
}

void DeclareProject(const Command& command) {
  auto& request = command.Keep<v1::ProjectRequest>();
  auto& rows = command.Keep<RowArguments>();
  AddMapArgument(command, *request.mutable_map());
  command.Field({"-k", "N", "The N best units of each row (default: 1)"}, request, "k");
  command.Flag("--shares", "A column for each class's share", [&] { request.set_shares(true); });
  AddDevice(command, request);
  AddSource(command, rows);
  command.Examples(
      {"som project iris new.csv > units.csv", "cat new.csv | som project iris - -k 2"});
  command.Run([&](const Session& session) {
    return rows.Use(
        [&](const client::Source& source) { return PrintProjection(session, request, source); });
  });
}

void DeclareQuality(const Command& command) {
  auto& request = command.Keep<v1::QualityRequest>();
  auto& rows = command.Keep<RowArguments>();
  AddMapArgument(command, *request.mutable_map());
  command.Field({"--adjacency", "", "The neighbours of a unit on a rect grid (default: 8)"},
                request, "adjacency");
  AddDevice(command, request);
  AddSource(command, rows);
  command.Examples({"som quality iris held-out.csv"});
  command.Run([&](const Session& session) {
    return rows.Use([&](const client::Source& source) {
      return Show(session, session.client.MeasureQuality(request, source), DescribeQuality);
    });
  });
}

void DeclareUMatrix(const Command& command) {
  auto& request = command.Keep<v1::UMatrixRequest>();
  AddMapArgument(command, *request.mutable_map());
  command.Field({"--mode", "", "For a unit's own cell (default: median)"}, request, "mode");
  command
      .Add({"--columns", "COL,COL,...", "Only these features, by name or by number from 1"},
           [&](const std::string& list) {
             for (const auto column : absl::StrSplit(list, ',')) {
               request.add_columns(absl::StrCat(column));
             }
             return CheckUtf8(list);
           })
      .Repeatable();
  command.Examples(
      {"som umatrix iris > umatrix.csv", "som umatrix iris --mode mean --columns 3,4"});
  command.Run([&](const Session& session) {
    return Show(session, session.client.GetUMatrix(request), UMatrixCsv);
  });
}

}  // namespace

void AddQueryCommands(const Command& som) {
  DeclareQuality(som.Subcommand("quality", "Measure how well a map fits rows"));
  DeclareProject(som.Subcommand("project", "Find each row's best unit and class, as CSV"));
  DeclareUMatrix(som.Subcommand("umatrix", "Distances between neighbouring units, as CSV"));
}

}  // namespace som::cli
