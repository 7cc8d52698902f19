#include <cstdio>

#include "absl/strings/str_join.h"
#include "client/cli/describe.h"
#include "client/cli/output.h"
#include "client/cli/shared_options.h"
#include "client/cli/terminal.h"
#include "client/cli/text.h"

namespace som::cli {
namespace {

void DeclareList(const Command& command) {
  auto& name = command.Keep<std::string>();
  command.Text({"NAME", "", "List this map's revisions instead"}, name).Required(false);
  command.Run([&](const Session& session) {
    return Show(session, session.client.ListMaps(name), DescribeMaps);
  });
}

void DeclareShow(const Command& command) {
  auto& name = command.Keep<std::string>();
  bool& columns = command.Keep<bool>();
  bool& history = command.Keep<bool>();
  AddMapArgument(command, name);
  const Declared list = command.Flag("--columns", "List every feature instead", columns);
  command.Flag("--history", "List every epoch instead", history).Excludes(list);
  command.Run([&](const Session& session) -> absl::Status {
    if (columns) return Show(session, session.client.ListFeatures(name), DescribeColumns);
    if (history) return Show(session, session.client.ListEpochs(name), DescribeHistory);
    SOM_ASSIGN_OR_RETURN(const v1::Map map, session.client.GetMap(name));
    return ShowMap(session, map);
  });
}

void DeclareTag(const Command& command) {
  auto& request = command.Keep<v1::TagMapRequest>();
  AddMapArgument(command, *request.mutable_name());
  command.Field({"TAG", "", "A word, which moves here from any other revision"}, request, "tag");
  command.Flag("--remove", "Take the tag away", [&] { request.set_remove(true); });
  command.Examples({"som map tag plant@3 prod", "som project plant@prod readings.csv"});
  command.Run([&](const Session& session) {
    return Show(session, session.client.TagMap(request), [&](const v1::Map& map) {
      return absl::StrFormat("%s@%s is %s%s\n", map.name(), request.tag(),
                             request.remove() ? "no longer " : "", RevisionName(map));
    });
  });
}

void DeclareRemove(const Command& command) {
  auto& name = command.Keep<std::string>();
  command.Text({"MAP", "", "NAME for all its revisions; NAME@NUMBER or NAME@TAG for one"}, name);
  command.Run(
      [&](const Session& session) { return ShowDone(session, session.client.DeleteMap(name)); });
}

void DeclareImport(const Command& command) {
  auto& request = command.Keep<v1::ImportMapRequest>();
  auto& codebook = command.Keep<RowArguments>();
  command.Field({"NAME", "", "The map that gets a new revision"}, request, "name");
  AddMapOptions(command, "The grid, as ROWSxCOLS; needed unless the file gives it",
                *request.mutable_options());
  AddRows(command, {"FILE", "", "A .som file, or a codebook: .cod, .wts, .npy or .csv"}, codebook);
  command.Examples({"som map import iris iris.som", "som map import animals animals.cod",
                    "som map import colours codebook.npy --size 20x30 --lattice rect"});
  command.Run([&](const Session& session) {
    return Show(session, session.client.ImportMap(request, codebook.Files()), DescribeMap);
  });
}

void NoteLosses(const v1::ExportLosses& losses) {
  if (losses.lost().empty()) return;
  absl::FPrintF(stderr,
                "som: note: lost in the file, and so in a map imported from it: the %s; "
                "a .som file keeps everything\n",
                Printable(absl::StrJoin(losses.lost(), ", the ")));
}

void DeclareExport(const Command& command) {
  auto& request = command.Keep<v1::ExportMapRequest>();
  AddMapArgument(command, *request.mutable_name());
  const std::string& path = AddOutputFile(command, *request.mutable_file());
  command.Flag("--whole", "The whole revision, as a FILE that ends in .som has it",
               [&] { request.set_whole(true); });
  command.Flag("--normalized", "In normalised units, not those of the rows",
               [&] { request.set_normalized(true); });
  command.Field({"--snapshot", "STEP", "As it was at one of the training's --snapshots"}, request,
                "snapshot");
  command.Examples({"som map export iris -o iris.som", "som map export iris -o codebook.npy"});
  command.Run([&](const Session& session) -> absl::Status {
    SOM_ASSIGN_OR_RETURN(const v1::Map map, session.client.GetMap(request.name()));
    request.set_name(RevisionName(map));
    SOM_ASSIGN_OR_RETURN(const v1::ExportLosses losses, session.client.ListExportLosses(request));
    const auto download = [&](client::Receiver<v1::FileChunk> receive) {
      return session.client.ExportMap(request, receive);
    };
    SOM_RETURN_IF_ERROR(Export(session, path, download));
    NoteLosses(losses);
    return absl::OkStatus();
  });
}

}  // namespace

void AddMapCommands(const Command& som) {
  const Command map = som.Subcommand("map", "Manage maps and their revisions");
  DeclareList(map.Subcommand("ls", "List the latest revision of each map"));
  DeclareShow(map.Subcommand("show", "Describe a revision"));
  DeclareTag(map.Subcommand("tag", "Give a revision a name"));
  AddMapLabelCommand(map);
  DeclareRemove(map.Subcommand("rm", "Delete a map or a revision"));
  DeclareImport(map.Subcommand("import", "Add a revision from a .som file or a codebook"));
  DeclareExport(map.Subcommand("export", "Write a whole revision, or its codebook"));
  map.Examples({"som map ls iris", "som map show iris@1", "som map export iris -o codebook.csv"});
}

}  // namespace som::cli
