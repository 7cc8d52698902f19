#include "client/cli/shared_options.h"

#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "client/cli/fields.h"
#include "client/cli/text.h"

namespace som::cli {
namespace {

void AddReadingOptions(const Command& command, v1::ReadOptions& reading) {
  command.Field({"--format", "", "Default: found from the file"}, reading, "format");
  const Declared header = command.Flag("--header", "The first line names the columns",
                                       [&reading] { reading.set_header(true); });
  command.Flag("--no-header", "The first line is a row", [&reading] { reading.set_header(false); })
      .Excludes(header);
  command.Add({"--delimiter", "CHAR", "What separates cells; `tab` for a tab"},
              [&reading](const std::string& value) {
                reading.set_delimiter(value == "tab" || value == "\\t" ? "\t" : value);
                return CheckUtf8(value);
              });
  command.Field({"--decimal", "CHAR", "The decimal mark"}, reading, "decimal_mark");
  command.Field({"--encoding", "NAME", "Such as latin1 (default: UTF-8)"}, reading, "encoding");
  command.Field({"--missing", "TEXT", "Also marks a missing value; repeatable"}, reading,
                "missing");
  command.Flag("--compensate", "Undo an FCS file's spillover; the channels become Comp-NAME",
               [&reading] { reading.set_compensate(true); });
}

void AddRoleOptions(const Command& command, v1::RoleChoices& roles) {
  command.Field({"--label", "COL", "Holds labels; repeatable"}, roles, "labels");
  command.Field({"--id", "COL", "Identifies the rows"}, roles, "id");
  command.Field({"--weight", "COL", "Holds the rows' weights"}, roles, "weight");
  command.Field({"--ignore", "COL", "Is left out; repeatable"}, roles, "ignore");
  command.Field(
      {"--feature", "COL", "Is a feature even if it seems an id, a code or a time; repeatable"},
      roles, "features");
  command.Field({"--only", "COL", "These are the only features; repeatable"}, roles, "only");
  command.Field({"--one-hot", "COL", "Gives a feature for each of its categories; repeatable"},
                roles, "one_hot");
}

}  // namespace

bool IsFile(const std::string& name) {
  std::error_code absent;
  const std::filesystem::file_status kind = std::filesystem::status(name, absent);
  return name == "-" || name.find('/') != std::string::npos || !CheckUtf8(name).ok() ||
         (exists(kind) && !is_directory(kind));
}

client::Source RowArguments::Files() const {
  std::vector<client::File> files;
  files.reserve(paths.size());
  for (const std::string& path : paths) files.push_back({path, path == "-" ? "" : Printable(path)});
  return client::Source::Files(std::move(files), reading).WithRoles(roles);
}

absl::Status RowArguments::Use(absl::FunctionRef<absl::Status(const client::Source&)> use) const {
  if (paths.size() > 1 || IsFile(paths[0])) return use(Files());
  if (reading.ByteSizeLong() > 0) {
    return Invalid(
        "there is no file \"%s\", and options for reading files do not apply to a dataset",
        paths[0]);
  }
  absl::Status status = use(client::Source::Dataset(paths[0]).WithRoles(roles));
  if (!absl::IsNotFound(status)) return status;
  return absl::NotFoundError(
      absl::StrReplaceAll(status.message(), {{"no dataset", "no file or dataset"}}));
}

Declared AddRows(const Command& command, const Argument& positional, RowArguments& rows) {
  AddRoleOptions(
      command.Under("Columns (by name, by number from 1, as a list a,b or as a pattern 'FL*')"),
      rows.roles);
  AddReadingOptions(command.Under("Reading files"), rows.reading);
  return command.Add(positional, [&rows](const std::string& path) {
    rows.paths.push_back(path);
    return absl::OkStatus();
  });
}

Declared AddSource(const Command& command, RowArguments& rows) {
  return AddRows(command, {"SOURCE", "", "Files, - for standard input, or a dataset's name"}, rows)
      .Repeatable();
}

void AddMapArgument(const Command& command, std::string& map) {
  command.Text({"MAP", "", "NAME for its latest revision, NAME@NUMBER or NAME@TAG"}, map);
}

void AddDevice(const Command& command, google::protobuf::Message& request) {
  command.Field({"--device", "", "Where the search runs (default: auto)"}, request, "device");
}

void AddMapOptions(const Command& command, const std::string& size_help,
                   v1::TrainOptions& options) {
  const Command map = command.Under("The map");
  const std::string scales = Choices(*v1::MapScale_descriptor());
  map.Add({"--size", "ROWSxCOLS[xLAYERS]|" + scales, size_help},
          [&options, scales](const std::string& value) {
            if (SetField(options, FindField(options, "scale"), value).ok()) return absl::OkStatus();
            return SetFields(*options.mutable_size(), absl::AsciiStrToLower(value), 'x', 2,
                             "ROWSxCOLS, such as 20x30, or " + scales);
          });
  map.Field({"--lattice", "", "Default: hexa"}, options, "lattice");
  map.Field({"--shape", "", "Which edges join (default: sheet)"}, options, "shape");
  map.Field({"--grid-distance", "", "Default: euclidean"}, options, "grid_distance");
  map.Field({"--neighborhood", "", "Default: gaussian"}, options, "neighborhood");
  map.Field({"--ring-level", "LEVEL", "Of the double cylinder, from -1 to 1 (default: 0.5)"},
            options, "ring_level");
  map.Field({"--metric", "", "Between rows and units (default: euclidean)"}, options, "metric");
  map.Field({"--mask", "W1,W2,...", "Each feature's weight in distances"}, options, "mask");
}

const std::string& AddOutputFile(const Command& command, v1::FileKind& kind,
                                 const std::string& format_option) {
  std::string& path = command.Keep<std::string>() = "-";
  command.Add({"-o,--output", "FILE", "Default: standard output"},
              [&path, &kind](const std::string& value) {
                path = value;
                kind.set_name(value == "-" ? "" : Printable(value));
                return absl::OkStatus();
              });
  command.Field({format_option, "", "Default: from the file's ending, or csv"}, kind, "format");
  return path;
}

}  // namespace som::cli
