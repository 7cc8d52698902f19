#pragma once

#include <string>
#include <vector>

#include "client/cli/command.h"

// Arguments that several commands have.
namespace som::cli {

// Rows as a command line gives them.
struct RowArguments {
  std::vector<std::string> paths;  // Or a dataset's name.
  v1::ReadOptions reading;
  v1::RoleChoices roles;

  client::Source Files() const;
  // Calls `use` with the file if there is one of that name, and otherwise with a stored dataset.
  absl::Status Use(absl::FunctionRef<absl::Status(const client::Source&)> use) const;
};

// Whether `name` is meant as a file, rather than as something on the server.
bool IsFile(const std::string& name);

// Declares the positional argument that gives `rows.paths`, and the options for reading files and
// choosing columns. Returns the positional argument.
Declared AddRows(const Command& command, const Argument& positional, RowArguments& rows);
// The same for SOURCE.
Declared AddSource(const Command& command, RowArguments& rows);

void AddMapArgument(const Command& command, std::string& map);
void AddDevice(const Command& command, google::protobuf::Message& request);
// The options that describe a map, as opposed to its training.
void AddMapOptions(const Command& command, const std::string& size_help, v1::TrainOptions& options);
// -o and the option for its format. Returns the path.
const std::string& AddOutputFile(const Command& command, v1::FileKind& kind,
                                 const std::string& format_option = "--format");

}  // namespace som::cli
