#include "client/cli/describe.h"
#include "client/cli/output.h"
#include "client/cli/shared_options.h"

namespace som::cli {
namespace {

const std::string& AddName(const Command& command) {
  auto& name = command.Keep<std::string>();
  command.Text({"NAME", "", "The dataset's name"}, name);
  return name;
}

void DeclareAdd(const Command& command) {
  const std::string& name = AddName(command);
  auto& rows = command.Keep<RowArguments>();
  AddRows(command, {"FILE", "", "Files with the same columns; - for standard input"}, rows)
      .Repeatable();
  command.Examples({"som dataset add iris iris.csv --label species",
                    "som dataset add year jan.csv feb.csv --delimiter ';' --decimal ,"});
  command.Run([&](const Session& session) {
    return Show(session, session.client.CreateDataset(name, rows.Files()), DescribeDataset);
  });
}

void DeclareShow(const Command& command) {
  const std::string& name = AddName(command);
  bool& columns = command.Keep<bool>();
  command.Flag("--columns", "List every column instead", columns);
  command.Run([&](const Session& session) {
    return columns ? Show(session, session.client.ListColumns(name), DescribeColumns)
                   : Show(session, session.client.GetDataset(name), DescribeDataset);
  });
}

void DeclareExport(const Command& command) {
  auto& request = command.Keep<v1::ExportDatasetRequest>();
  command.Field({"NAME", "", "The dataset's name"}, request, "name");
  const std::string& path = AddOutputFile(command, *request.mutable_file());
  command.Examples({"som dataset export iris -o iris.npy"});
  command.Run([&](const Session& session) {
    return Export(session, path, [&](client::Receiver<v1::FileChunk> receive) {
      return session.client.ExportDataset(request, receive);
    });
  });
}

void DeclareRemove(const Command& command) {
  const std::string& name = AddName(command);
  command.Run([&](const Session& session) {
    return ShowDone(session, session.client.DeleteDataset(name));
  });
}

}  // namespace

void AddDatasetCommands(const Command& som) {
  const Command dataset = som.Subcommand("dataset", "Keep tables on the server");
  DeclareAdd(dataset.Subcommand("add", "Store files as a dataset"));
  dataset.Subcommand("ls", "List the datasets").Run([](const Session& session) {
    return Show(session, session.client.ListDatasets(), DescribeDatasets);
  });
  DeclareShow(dataset.Subcommand("show", "Describe a dataset"));
  DeclareExport(dataset.Subcommand("export", "Write a dataset to a file"));
  AddDatasetLabelCommand(dataset);
  DeclareRemove(dataset.Subcommand("rm", "Delete a dataset; its maps stay"));
  dataset.Examples({"som dataset add iris iris.csv", "som train iris"});
}

}  // namespace som::cli
