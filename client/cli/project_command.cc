#include "client/cli/project_command.h"

#include "client/cli/fields.h"
#include "client/cli/output.h"
#include "client/cli/shared_options.h"
#include "client/cli/text.h"

namespace som::cli {
namespace {

void AddAnomalyOptions(const Command& command, v1::ProjectRequest& request) {
  command.Flag("--anomalies", "Give each row a score, a flag and the columns behind them",
               [&request] { request.mutable_anomalies(); });
  for (const Argument& option :
       {Argument{"--quantile", "Q", "Flag past this quantile of training (default: 0.99)"},
        Argument{"--causes", "N", "Name this many columns (default: 3)"}}) {
    command.Add(option, [&request, field = option.names.substr(2)](const std::string& value) {
      v1::AnomalyOptions& anomalies = *request.mutable_anomalies();
      return SetField(anomalies, FindField(anomalies, field), value);
    });
  }
}

absl::Status PrintProjection(const Session& session, const v1::WriteProjectionRequest& request,
                             const client::Source& rows) {
  if (request.keep_all() || !request.keep().empty() || request.file().format() != 0) {
    return Invalid(
        "--json prints the API's message alone; for an object a row, use --output-format jsonl");
  }
  v1::Projection whole;
  SOM_RETURN_IF_ERROR(session.client.StreamProject(request.project())
                          ->Project(rows, [&](const v1::Projection& piece) {
                            whole.MergeFrom(piece);
                            return absl::OkStatus();
                          }));
  whole.clear_more();
  return PrintJson(whole);
}

}  // namespace

const std::string& AddResultFile(const Command& command, const std::string& formats,
                                 v1::ResultFile& file) {
  std::string& path = command.Keep<std::string>() = "-";
  command.Add({"-o,--output", "FILE", "Default: standard output"},
              [&path, &file](const std::string& value) {
                path = value;
                file.set_name(value == "-" ? "" : Printable(value));
                return absl::OkStatus();
              });
  command.Add({"--output-format", formats, "Default: from the file's ending, or csv"},
              [&file](const std::string& value) {
                return SetField(file, FindField(file, "format"), value);
              });
  return path;
}

void DeclareProjection(const Command& command, bool trajectory) {
  auto& request = command.Keep<v1::WriteProjectionRequest>();
  auto& rows = command.Keep<RowArguments>();
  v1::ProjectRequest& project = *request.mutable_project();
  AddMapArgument(command, *project.mutable_map());
  command.Field({"-k", "N", "The N best units of each row (default: 1)"}, project, "k");
  command.Flag("--shares", "A column for each class's share", [&] { project.set_shares(true); });
  project.set_trajectory(trajectory);
  command.Field({"--keep", "COL", "Carry this column along; repeatable"}, request, "keep");
  command.Flag("--keep-all", "Carry all columns along", [&] { request.set_keep_all(true); });
  const std::string& path =
      AddResultFile(command, "csv|jsonl|npy|parquet|bm", *request.mutable_file());
  AddDevice(command, project);
  AddAnomalyOptions(command.Under("Anomalies"), project);
  AddRows(command, {"SOURCE", "", "Files, - for standard input, or a dataset's name"}, rows)
      .Repeatable();
  command.Run([&](const Session& session) {
    request.set_file_names(rows.paths.size() > 1);
    return rows.Use([&](const client::Source& source) {
      if (session.json && path == "-") return PrintProjection(session, request, source);
      return Export(session, path, [&](client::Receiver<v1::FileChunk> receive) {
        return session.client.WriteProjection(request, source, receive);
      });
    });
  });
}

}  // namespace som::cli
