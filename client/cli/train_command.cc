#include "client/cli/train_command.h"

#include "absl/strings/str_split.h"
#include "client/cli/fields.h"
#include "client/cli/interrupt.h"
#include "client/cli/normalize_option.h"
#include "client/cli/output.h"
#include "client/cli/shared_options.h"
#include "client/cli/terminal.h"

namespace som::cli {
namespace {

constexpr const char* kPhaseForm = "EPOCHS:RADIUS0:RADIUS1[:RATE[:DECAY[:CONSTANT]]]";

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

absl::Status ParsePhase(const std::string& text, v1::Phase& phase) {
  std::vector<std::string> parts = absl::StrSplit(text, ':');
  std::vector<std::string> fields = {"epochs", "radius_start", "radius_end",
                                     "rate",   "decay",        "decay_constant"};
  if (parts.size() < 3 || parts.size() > fields.size()) {
    return Invalid("expected %s, such as 20:5:1, not \"%s\"", kPhaseForm, text);
  }
  if (std::string_view count = parts[0]; count.ends_with("steps")) {
    parts[0].resize(count.rfind("steps"));
    fields[0] = "steps";
  }
  for (size_t i = 0; i < parts.size(); ++i) {
    const absl::Status status = SetField(phase, FindField(phase, fields[i]), parts[i]);
    if (!status.ok()) return Invalid("expected %s, but %s", kPhaseForm, status.message());
  }
  return absl::OkStatus();
}

void AddSchedule(const Command& command, v1::TrainOptions& options) {
  command.Field({"--preset", "", "Phases and defaults from the literature (default: toolbox)"},
                options, "preset");
  const std::string lengths = Choices(*v1::TrainingLength_descriptor()) + "|ROUGH,FINE";
  const Declared training = command.Add(
      {"--training", lengths, "How long, or the epochs of the two phases (default: normal)"},
      [&options, lengths](const std::string& value) {
        if (SetField(options, FindField(options, "length"), value).ok()) return absl::OkStatus();
        return SetFields(*options.mutable_epochs(), value, ',', 2, lengths);
      });
  command
      .Add({"--phase", kPhaseForm, "A phase of your own; repeatable. For EPOCHS, also 500steps"},
           [&options](const std::string& value) {
             return ParsePhase(value, *options.mutable_phases()->add_phases());
           })
      .Repeatable()
      .Excludes(training);
  command.Field({"--rate-decay", "", "The DECAY of phases that name none (default: inv)"}, options,
                "rate_decay");
  command.Field({"--tolerance", "CHANGE", "End a phase once an epoch moves no value this far"},
                options, "tolerance");
  command.Field({"--snapshots", "STEP,...", "Keep the codebook after these rows (batch: epochs)"},
                options, "snapshots");
}

void AddInitFrom(const Command& training, TrainArguments& arguments) {
  const Declared init_from =
      training.Add({"--init-from", "MAP|FILE", "Start from a map, or from a codebook file"},
                   [&arguments](const std::string& value) {
                     arguments.init_from = value;
                     return absl::OkStatus();
                   });
  training.Flag("--normalized", "That file is in normalised units", arguments.normalized)
      .Needs(init_from);
}

}  // namespace

v1::JobSpec& DeclareTraining(const Command& command, bool can_resume) {
  auto& arguments = command.Keep<TrainArguments>();
  v1::TrainOptions& options = *arguments.spec.mutable_options();
  command.Field({"--map", "NAME", "The map's name (default: after the source)"}, arguments.spec,
                "map");
  command.Flag("--detach", "Print the job's id and leave it running", arguments.detach);
  AddDevice(command, options);
  AddMapOptions(command, "The grid (default: normal for the data)", options);

  const Command map = command.Under("The map");
  map.Field({"--units", "N", "About so many units, in place of --size"}, options, "units");
  map.Field({"--units-per-class", "N", "The same, for each class of the label column"}, options,
            "units_per_class");

  const Command training = command.Under("Training");
  training.Field({"--algorithm", "", "Default: batch"}, options, "algorithm");
  training.Field({"--order", "", "Of the rows, except in batch (default: shuffled)"}, options,
                 "order");
  AddNormalizeOption(training, options);
  training.Field({"--init", "", "The first codebook (default: linear)"}, options, "init");
  if (can_resume) AddInitFrom(training, arguments);
  training.Field({"--seed", "N", "Default: 0"}, options, "seed");
  AddSchedule(command.Under("Schedule"), options);

  AddSource(command, arguments.rows);
  command.Run([&arguments](const Session& session) {
    return arguments.rows.Use(
        [&](const client::Source& rows) { return Train(session, arguments, rows); });
  });
  return arguments.spec;
}

void AddTrainCommand(const Command& som) {
  const Command command = som.Subcommand("train", "Train a map, or a new revision of one");
  DeclareTraining(command, /*can_resume=*/true);
  command.Examples(
      {"som train iris.csv",
       "som train cells.npy --map cells --size 30x40 --shape toroid --training long",
       "som train sales.csv --id customer --ignore year --detach",
       "som train xy.csv --size 1x65 --algorithm sequential --phase 25000steps:30:0:0.5",
       "som train today.csv --map plant --init-from plant --phase 10:1:1"});
}

}  // namespace som::cli
