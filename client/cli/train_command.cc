#include "client/cli/fields.h"
#include "client/cli/interrupt.h"
#include "client/cli/output.h"
#include "client/cli/shared_options.h"
#include "client/cli/terminal.h"

namespace som::cli {
namespace {

struct TrainArguments {
  RowArguments rows;
  v1::JobSpec spec;
  std::string init_from;
  bool normalized = false;
  bool detach = false;
};

absl::Status Train(const Session& session, const TrainArguments& arguments, client::Source rows) {
  v1::JobSpec spec = arguments.spec;
  std::optional<client::Source> codebook;
  if (IsFile(arguments.init_from)) {
    codebook = RowArguments{.paths = {arguments.init_from}}.Files();
    spec.mutable_init_codebook()->set_normalized(arguments.normalized);
  } else if (arguments.normalized) {
    return Invalid("--normalized is for a codebook file, and there is no file \"%s\"",
                   arguments.init_from);
  } else if (!arguments.init_from.empty()) {
    spec.set_init_map(arguments.init_from);
  }
  CancelOnInterrupt interrupt;
  client::Source& last = codebook ? *codebook : rows;
  if (!arguments.detach) last = CancelOnInterrupt::HoldBackAfter(last);
  SOM_ASSIGN_OR_RETURN(const v1::Job job, session.client.CreateJob(spec, rows, codebook));
  if (arguments.detach) {
    return session.json ? PrintJson(job) : Print(absl::StrFormat("%d\n", job.id()));
  }
  interrupt.Cover(session.client, job.id());
  return FollowJob(session, job.id());
}

void AddSchedule(const Command& command, v1::TrainOptions& options) {
  const std::string lengths = Choices(*v1::TrainingLength_descriptor()) + "|ROUGH,FINE";
  const Declared training = command.Add(
      {"--training", lengths, "How long, or the epochs of the two phases (default: normal)"},
      [&options, lengths](const std::string& value) {
        if (SetField(options, FindField(options, "length"), value).ok()) return absl::OkStatus();
        return SetFields(*options.mutable_epochs(), value, ',', 2, lengths);
      });
  const std::string form = "EPOCHS:RADIUS0:RADIUS1";
  command
      .Add({"--phase", form, "A phase of your own; repeatable"},
           [&options, form](const std::string& value) {
             return SetFields(*options.mutable_phases()->add_phases(), value, ':', 3,
                              form + ", such as 20:5:1");
           })
      .Repeatable()
      .Excludes(training);
}

}  // namespace

void AddTrainCommand(const Command& som) {
  const Command command = som.Subcommand("train", "Train a map, or a new revision of one");
  auto& arguments = command.Keep<TrainArguments>();
  v1::TrainOptions& options = *arguments.spec.mutable_options();
  command.Field({"--map", "NAME", "The map's name (default: after the source)"}, arguments.spec,
                "map");
  command.Flag("--detach", "Print the job's id and leave it running", arguments.detach);
  AddDevice(command, options);
  AddMapOptions(command, options);

  const Command training = command.Under("Training");
  training.Field({"--normalize", "", "How columns are scaled (default: var)"}, options,
                 "normalize");
  training.Field({"--init", "", "The first codebook (default: linear)"}, options, "init");
  const Declared init_from =
      training.Add({"--init-from", "MAP|FILE", "Start from a map, or from a codebook file"},
                   [&arguments](const std::string& value) {
                     arguments.init_from = value;
                     return absl::OkStatus();
                   });
  training.Flag("--normalized", "That file is in normalised units", arguments.normalized)
      .Needs(init_from);
  AddSchedule(training, options);
  training.Field({"--seed", "N", "Default: 0"}, options, "seed");

  AddSource(command, arguments.rows);
  command.Examples({"som train iris.csv",
                    "som train cells.npy --map cells --size 30x40 --shape toroid --training long",
                    "som train sales.csv --id customer --ignore year --detach",
                    "som train today.csv --map plant --init-from plant --phase 10:1:1"});
  command.Run([&arguments](const Session& session) {
    return arguments.rows.Use(
        [&](const client::Source& rows) { return Train(session, arguments, rows); });
  });
}

}  // namespace som::cli
