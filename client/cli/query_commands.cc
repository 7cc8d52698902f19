#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "client/cli/describe.h"
#include "client/cli/output.h"
#include "client/cli/project_command.h"
#include "client/cli/shared_options.h"
#include "client/cli/text.h"

namespace som::cli {
namespace {

void DeclareProject(const Command& command) {
  DeclareProjection(command, /*trajectory=*/false);
  command.Examples({"som project iris new.csv --keep-all -o placed.csv",
                    "som project iris monday.csv tuesday.csv -k 2 --output-format jsonl",
                    "tail -n +1 -f readings.csv | som project plant - --anomalies"});
}

std::string DescribeWithDrift(const v1::Quality& quality) {
  if (!quality.has_drift()) return DescribeQuality(quality);
  const v1::Drift& drift = quality.drift();
  return DescribeQuality(quality) + "\nAgainst the training rows:\n" +
         Aligned({{"median distance", absl::StrFormat("%.4g (training: %.4g)", drift.median(),
                                                      drift.training_median())},
                  {"anomalies",
                   absl::StrFormat("%.3g%% of rows (training: %.3g%%, and its own outliers on top)",
                                   100 * drift.anomalous(), 100 * (1 - drift.quantile()))},
                  {"shift", absl::StrFormat("%.3f (0: alike, 1: no overlap)", drift.shift())}});
}

void DeclareQuality(const Command& command) {
  auto& request = command.Keep<v1::QualityRequest>();
  auto& rows = command.Keep<RowArguments>();
  AddMapArgument(command, *request.mutable_map());
  command.Field({"--adjacency", "", "The neighbours of a unit on a rect grid (default: 8)"},
                request, "adjacency");
  command.Field(
      {"--quantile", "Q", "Count anomalies past this quantile of training (default: 0.99)"},
      request, "quantile");
  AddDevice(command, request);
  AddSource(command, rows);
  command.Examples({"som quality iris held-out.csv"});
  command.Run([&](const Session& session) {
    return rows.Use([&](const client::Source& source) {
      return Show(session, session.client.MeasureQuality(request, source), DescribeWithDrift);
    });
  });
}

void DeclareUMatrix(const Command& command) {
  auto& to_file = command.Keep<v1::WriteUMatrixRequest>();
  v1::UMatrixRequest& request = *to_file.mutable_umatrix();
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
  const std::string& path = AddResultFile(command, "csv|npy|umx", *to_file.mutable_file());
  command.Examples({"som umatrix iris -o iris.umx", "som umatrix iris --mode mean --columns 3,4"});
  command.Run([&](const Session& session) {
    if (session.json && path == "-") {
      const absl::StatusOr<v1::UMatrix> cells = session.client.GetUMatrix(request);
      return cells.ok() ? PrintJson(*cells) : cells.status();
    }
    return Export(session, path, [&](client::Receiver<v1::FileChunk> receive) {
      return session.client.WriteUMatrix(to_file, receive);
    });
  });
}

}  // namespace

void AddQueryCommands(const Command& som) {
  DeclareQuality(som.Subcommand("quality", "Measure how well a map fits rows"));
  DeclareProject(som.Subcommand("project", "Find each row's best unit, class and cluster"));
  DeclareUMatrix(som.Subcommand("umatrix", "Distances between neighbouring units"));
}

}  // namespace som::cli
