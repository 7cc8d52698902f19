#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "client/cli/describe.h"
#include "client/cli/output.h"
#include "client/cli/shared_options.h"
#include "client/cli/text.h"

namespace som::cli {
namespace {

std::string ProjectionHeader(int k) {
  std::string header = "unit,row,col,distance";
  for (int i = 2; i <= k; ++i) {
    header += absl::StrFormat(",unit%1$d,row%1$d,col%1$d,distance%1$d", i);
  }
  return header + "\n";
}

std::string ProjectionCsv(const v1::Projection& matches) {
  std::string csv;
  for (int i = 0; i < matches.unit_size(); ++i) {
    const char after = (i + 1) % matches.k() == 0 ? '\n' : ',';
    if (matches.unit(i) < 0) {
      csv.append(",,,") += after;
      continue;
    }
    AppendCell(csv, matches.unit(i), ',');
    AppendCell(csv, matches.row(i), ',');
    AppendCell(csv, matches.col(i), ',');
    AppendCell(csv, matches.distance(i), after);
  }
  return csv;
}

std::string HitsCsv(const v1::Hits& hits) {
  std::string csv = "unit,row,col,hits\n";
  for (int unit = 0; unit < hits.hits_size(); ++unit) {
    AppendCell(csv, unit, ',');
    AppendCell(csv, hits.row(unit), ',');
    AppendCell(csv, hits.col(unit), ',');
    AppendCell(csv, hits.hits(unit), '\n');
  }
  return csv;
}

std::string UMatrixCsv(const v1::UMatrix& cells) {
  std::string csv;
  for (int i = 0; i < cells.values_size(); ++i) {
    AppendCell(csv, cells.values(i), (i + 1) % cells.cols() == 0 ? '\n' : ',');
  }
  return csv;
}

absl::Status Project(const Session& session, const v1::ProjectRequest& request,
                     const client::Source& rows) {
  v1::Projection whole;
  bool first = true;
  SOM_RETURN_IF_ERROR(
      session.client.StreamProject(request)->Project(rows, [&](const v1::Projection& piece) {
        if (session.json) {
          whole.MergeFrom(piece);
          return absl::OkStatus();
        }
        if (std::exchange(first, false)) SOM_RETURN_IF_ERROR(Print(ProjectionHeader(piece.k())));
        return Print(ProjectionCsv(piece));
      }));
  whole.clear_more();
  return session.json ? PrintJson(whole) : absl::OkStatus();
}

void DeclareProject(const Command& command) {
  auto& request = command.Keep<v1::ProjectRequest>();
  auto& rows = command.Keep<RowArguments>();
  AddMapArgument(command, *request.mutable_map());
  command.Field({"-k", "N", "The N best units of each row (default: 1)"}, request, "k");
  AddDevice(command, request);
  AddSource(command, rows);
  command.Examples(
      {"som project iris new.csv > units.csv", "cat new.csv | som project iris - -k 2"});
  command.Run([&](const Session& session) {
    return rows.Use(
        [&](const client::Source& source) { return Project(session, request, source); });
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

void DeclareHits(const Command& command) {
  auto& request = command.Keep<v1::HitsRequest>();
  auto& rows = command.Keep<RowArguments>();
  AddMapArgument(command, *request.mutable_map());
  AddDevice(command, request);
  AddRows(command, {"SOURCE", "", "A file, - or a dataset (default: the training rows)"}, rows)
      .Required(false);
  command.Examples({"som hits iris", "som hits iris new.csv"});
  command.Run([&](const Session& session) {
    const auto count = [&](const std::optional<client::Source>& source) {
      return Show(session, session.client.CountHits(request, source), HitsCsv);
    };
    return rows.paths.empty() ? count(std::nullopt) : rows.Use(count);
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
  DeclareProject(som.Subcommand("project", "Find each row's best unit, as CSV"));
  DeclareUMatrix(som.Subcommand("umatrix", "Distances between neighbouring units, as CSV"));
  DeclareHits(som.Subcommand("hits", "Count the rows that each unit wins, as CSV"));
}

}  // namespace som::cli
