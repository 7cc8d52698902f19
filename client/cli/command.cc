#include "client/cli/command.h"

#include <algorithm>
#include <cstdio>

#include "CLI/CLI.hpp"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/cli/fields.h"
#include "client/cli/output.h"
#include "client/cli/text.h"

namespace som::cli {
namespace {

constexpr int kFailure = 1;
constexpr int kBadUsage = 2;
constexpr int kInterrupted = 130;
constexpr size_t kHelpIndent = 34;

int Report(const absl::Status& status, const std::string& advice = "") {
  if (status.ok()) return 0;
  absl::FPrintF(stderr, "som: %s%s [%s]\n", Printable(absl::StrCat(status.message())), advice,
                absl::StatusCodeToString(status.code()));
  return absl::IsCancelled(status) ? kInterrupted : kFailure;
}

// A server hangs up without a word on a client that lacks TLS or a certificate.
std::string Unreachable(const std::string& location) {
  const bool is_private = location.find(':') == std::string::npos;
  return "; is the server at " + Printable(location) + " running?" +
         (is_private ? "" : " If it uses TLS, see `som --help` for --tls-ca and --tls-cert.");
}

const CLI::App& Innermost(const CLI::App& app) {
  return app.get_subcommands().empty() ? app : Innermost(*app.get_subcommands().front());
}

std::string FullName(const CLI::App& app) {
  return app.get_parent() == nullptr ? app.get_name()
                                     : FullName(*app.get_parent()) + " " + app.get_name();
}

// CLI11 takes a word that names no command for a surplus argument.
std::string Explain(const CLI::ParseError& error, const CLI::App& app) {
  std::vector<std::string> commands;
  for (const CLI::App* command : app.get_subcommands(nullptr))
    commands.push_back(command->get_name());
  const std::vector<std::string> rest = app.remaining();
  if (commands.empty() || rest.empty() || rest[0].starts_with('-')) return error.what();
  return absl::StrFormat("there is no command \"%s\"; the commands are %s", rest[0],
                         absl::StrJoin(commands, ", "));
}

}  // namespace

struct Command::Program {
  std::vector<std::string> words;  // The command line.
  std::vector<std::shared_ptr<void>> kept;
  std::string server;
  client::Credentials credentials;
  bool json = false;
  Action chosen;
};

Declared Declared::Required(bool required) const {
  if (option_ != nullptr) option_->required(required);
  return *this;
}

Declared Declared::Repeatable() const {
  if (option_ == nullptr) return *this;
  if (option_->get_positional()) option_->expected(1, -1)->allow_extra_args();
  return Declared(option_->take_all());
}

Declared Declared::Excludes(Declared other) const {
  if (option_ != nullptr) option_->excludes(other.option_);
  return *this;
}

Declared Declared::Needs(Declared other) const {
  if (option_ != nullptr) option_->needs(other.option_);
  return *this;
}

int Command::Main(int argc, char** argv, void (*declare)(const Command&)) {
  CLI::App app("Trains Self-Organizing Maps and answers questions about them.", "som");
  app.set_version_flag("--version", "som " SOM_VERSION);
  app.get_formatter()->column_width(kHelpIndent);
  app.require_subcommand(0, 1);
  Program program{.words = {argv + 1, argv + argc}};
  const Command som(program, app);
  declare(som);
  som.AddCommonOptions();
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    absl::FPrintF(stderr, "som: %s\nSee `%s --help`.\n", Printable(Explain(error, Innermost(app))),
                  FullName(Innermost(app)));
    return kBadUsage;
  }
  if (!program.chosen) {
    std::fputs(app.help().c_str(), stderr);
    return kBadUsage;
  }

  const absl::StatusOr<client::Client> client =
      client::Client::Connect(program.server, program.credentials);
  if (!client.ok()) return Report(client.status());
  absl::Status status = program.chosen({*client, program.json});
  status.Update(FlushOutput());
  return Report(status, absl::IsUnavailable(status) ? Unreachable(client->location()) : "");
}

Command Command::Subcommand(const std::string& name, const std::string& help) const {
  return {*program_, *app_->add_subcommand(name, help)->footer("")};
}

Command Command::Under(const std::string& heading) const {
  Command command = *this;
  command.heading_ = heading;
  return command;
}

void Command::Examples(const std::vector<std::string>& lines) const {
  std::string footer = "Examples:";
  for (const std::string& line : lines) footer += "\n  " + line;
  app_->footer(footer);
}

void Command::Run(Action action) const {
  AddCommonOptions();
  app_->callback([program = program_, action = std::move(action)] { program->chosen = action; });
}

void Command::AddCommonOptions() const {
  Text({"--server", "ADDRESS", "HOST:PORT or unix:PATH (default: SOM_SERVER, or a private server)"},
       program_->server);
  Flag("--json", "Print the API's message as JSON", program_->json);

  // Every command takes these, but only `som --help` lists them: an empty heading hides them.
  const Command access = Under(app_->get_parent() == nullptr ? "Access to a named server" : "");
  client::Credentials& given = program_->credentials;
  access.Text({"--token-file", "FILE", "Holds the token (default: SOM_TOKEN, or SOM_TOKEN_FILE)"},
              given.token_file);
  access.Flag("--tls", "Use TLS, trusting the system's authorities (SOM_TLS)", given.tls);
  access.Text({"--tls-ca", "FILE", "Use TLS, trusting these authorities (SOM_TLS_CA)"},
              given.tls_ca);
  access.Text({"--tls-cert", "FILE", "Our certificate, for mutual TLS (SOM_TLS_CERT)"},
              given.tls_cert);
  access.Text({"--tls-key", "FILE", "Its key (SOM_TLS_KEY)"}, given.tls_key);
  access.Text({"--tls-name", "NAME", "The name in the server's certificate (SOM_TLS_NAME)"},
              given.tls_name);
  access.Flag("--insecure", "Allow a token in clear text beyond loopback (SOM_INSECURE)",
              given.insecure);
}

// Declaring the options of every command would take longer than running most of them.
bool Command::IsUnused() const {
  return app_->get_parent() != nullptr &&
         std::ranges::count(program_->words, app_->get_name()) == 0;
}

void Command::Hold(std::shared_ptr<void> value) const {
  program_->kept.push_back(std::move(value));
}

Declared Command::Add(const Argument& argument, Parser parse) const {
  if (IsUnused()) return Declared(nullptr);
  const auto parse_all = [name = argument.names,
                          parse = std::move(parse)](const CLI::results_t& values) {
    for (const std::string& value : values) {
      const absl::Status status = parse(value);
      if (!status.ok()) throw CLI::ValidationError(name, absl::StrCat(status.message()));
    }
    return true;
  };
  CLI::Option* option = app_->add_option(argument.names, parse_all, argument.help);
  return Declared(
      option->type_name(argument.value)->group(heading_)->required(option->get_positional()));
}

Declared Command::Text(const Argument& argument, std::string& target) const {
  return Add(argument, [&target](const std::string& value) {
    target = value;
    return CheckUtf8(value);
  });
}

Declared Command::Field(Argument argument, google::protobuf::Message& message,
                        const std::string& field) const {
  if (IsUnused()) return Declared(nullptr);
  const google::protobuf::FieldDescriptor& found = FindField(message, field);
  if (found.enum_type() != nullptr) argument.value = Choices(*found.enum_type());
  const Declared declared = Add(argument, [&message, &found](const std::string& value) {
    return SetField(message, found, value);
  });
  return found.is_repeated() ? declared.Repeatable() : declared;
}

Declared Command::Flag(const std::string& names, const std::string& help,
                       std::function<void()> set) const {
  if (IsUnused()) return Declared(nullptr);
  return Declared(app_->add_flag_callback(names, std::move(set), help)->group(heading_));
}

Declared Command::Flag(const std::string& names, const std::string& help, bool& target) const {
  return Flag(names, help, [&target] { target = true; });
}

}  // namespace som::cli
