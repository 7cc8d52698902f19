#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "client/client.h"
#include "core/base/status.h"

namespace CLI {
class App;
class Option;
}  // namespace CLI

// Declares commands and their arguments. In front of CLI11, whose header is slow to compile.
namespace som::cli {

struct Session {
  client::Client client;
  bool json = false;
};

// An argument as --help shows it.
struct Argument {
  std::string names;  // "-o,--output" for an option, and "NAME" for a positional argument.
  std::string value;  // Stands for an option's value, such as "FILE".
  std::string help;
};

class Declared {
 public:
  explicit Declared(CLI::Option* option) : option_(option) {}

  // A positional argument is required unless it is made optional; an option, the other way round.
  Declared Required(bool required = true) const;
  Declared Repeatable() const;
  Declared Excludes(Declared other) const;
  Declared Needs(Declared other) const;

 private:
  CLI::Option* option_;  // Null in a command that the command line does not name.
};

class Command {
 public:
  using Action = std::function<absl::Status(const Session&)>;
  using Parser = std::function<absl::Status(const std::string&)>;

  // Parses the command line of a program with the commands that `declare` adds, and runs the one
  // that is chosen. Returns the exit status.
  static int Main(int argc, char** argv, void (*declare)(const Command&));

  Command Subcommand(const std::string& name, const std::string& help) const;
  // The same command, with what is declared through it under a heading in --help.
  Command Under(const std::string& heading) const;
  void Examples(const std::vector<std::string>& lines) const;
  void Run(Action action) const;

  // A place for arguments that lasts until the action has run.
  template <typename T>
  T& Keep() const {
    const auto kept = std::make_shared<T>();
    Hold(kept);
    return *kept;
  }

  Declared Add(const Argument& argument, Parser parse) const;
  Declared Text(const Argument& argument, std::string& target) const;
  // Sets the field of `message` that is named `field`. Its type says how the value is read, an
  // enum's values are the choices, and a repeated field makes the option repeatable.
  Declared Field(Argument argument, google::protobuf::Message& message,
                 const std::string& field) const;
  Declared Flag(const std::string& names, const std::string& help, std::function<void()> set) const;
  Declared Flag(const std::string& names, const std::string& help, bool& target) const;

 private:
  struct Program;
  Command(Program& program, CLI::App& app) : program_(&program), app_(&app) {}
  void Hold(std::shared_ptr<void> value) const;
  void AddCommonOptions() const;
  bool IsUnused() const;

  Program* program_;
  CLI::App* app_;
  std::string heading_ = "Options";
};

void AddBackupCommand(const Command& som);
void AddClusterCommands(const Command& som);
void AddDatasetCommands(const Command& som);
void AddHoldCommand(const Command& som);
void AddJobCommands(const Command& som);
void AddLabelCommand(const Command& som);
void AddMapCommands(const Command& som);
void AddMeasureCommands(const Command& som);
void AddPictureCommands(const Command& som);
void AddQueryCommands(const Command& som);
void AddRewriteCommands(const Command& som);
void AddSummarizeCommand(const Command& som);
void AddTrainCommand(const Command& som);
void AddTuneCommand(const Command& som);

void AddDatasetLabelCommand(const Command& dataset);
void AddMapLabelCommand(const Command& map);

}  // namespace som::cli
