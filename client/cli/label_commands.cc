#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "client/cli/describe.h"
#include "client/cli/fields.h"
#include "client/cli/output.h"
#include "client/cli/places.h"
#include "client/cli/shared_options.h"

namespace som::cli {
namespace {

std::string LabelsCsv(const v1::UnitLabels& labels) {
  std::string csv = PlaceHeader(labels) + "label\n";
  for (int i = 0; i < labels.label_size(); ++i) {
    AppendPlace(labels, i, labels.unit(i), csv);
    AppendText(csv, labels.label(i), '\n');
  }
  return csv;
}

// ACTION, LABEL... and the option that chooses among the `items`. Returns ACTION.
Declared AddEdit(const Command& command, const std::string& items, v1::LabelEdit& edit) {
  const Declared action = command.Field({"ACTION", "", "What to do"}, edit, "action");
  command.Field({"LABEL", "", "For add and replace"}, edit, "labels").Required(false);
  const auto parse = [&edit](const std::string& list) -> absl::Status {
    for (const auto range : absl::StrSplit(list, ',')) {
      SOM_RETURN_IF_ERROR(SetFields(*edit.add_items(), absl::StrCat(range), '-', 1,
                                    "numbers and ranges, such as 3,10-19"));
    }
    return absl::OkStatus();
  };
  command.Add({"--" + items, "N,N-N,...", "Only these " + items + ", counted from 0"}, parse)
      .Repeatable()
      .Needs(action);
  return action;
}

absl::Status LabelRows(const Session& session, const v1::LabelUnitsRequest& given,
                       const std::string& dataset, const client::Source& rows) {
  v1::LabelRowsRequest request;
  request.set_map(given.map());
  request.set_mode(given.mode());
  request.set_device(given.device());
  request.set_dataset(dataset);
  return Show(session, session.client.LabelRows(request, rows), DescribeDataset);
}

}  // namespace

void AddLabelCommand(const Command& som) {
  const Command command = som.Subcommand("label", "Label a map's units from rows, or rows from it");
  auto& request = command.Keep<v1::LabelUnitsRequest>();
  auto& dataset = command.Keep<std::string>();
  auto& rows = command.Keep<RowArguments>();
  AddMapArgument(command, *request.mutable_map());
  command.Field({"--mode", "", "Which labels are kept (default: vote)"}, request, "mode");
  const Declared append =
      command.Flag("--append", "Keep the units' labels", [&] { request.set_append(true); });
  command.Text({"--to-rows", "NAME", "Label the rows instead, as this new dataset"}, dataset)
      .Excludes(append);
  AddDevice(command, request);
  AddSource(command, rows);
  command.Examples({"som label iris iris.csv --label species --mode freq",
                    "som label iris new.csv --to-rows new-labelled"});
  command.Run([&](const Session& session) {
    return rows.Use([&](const client::Source& source) {
      if (!dataset.empty()) return LabelRows(session, request, dataset, source);
      return Show(session, session.client.LabelUnits(request, source), DescribeMap);
    });
  });
}

void AddMapLabelCommand(const Command& map) {
  const Command command = map.Subcommand("label", "List the units' labels, or edit them");
  auto& request = command.Keep<v1::EditUnitLabelsRequest>();
  AddMapArgument(command, *request.mutable_map());
  AddEdit(command, "units", *request.mutable_edit()).Required(false);
  command.Examples({"som map label plant", "som map label plant replace fault --units 3,10-12",
                    "som map label plant clear"});
  command.Run([&](const Session& session) {
    if (request.edit().action() == v1::LABEL_ACTION_UNSPECIFIED) {
      return Show(session, session.client.ListUnitLabels(request.map()), LabelsCsv);
    }
    return Show(session, session.client.EditUnitLabels(request), DescribeMap);
  });
}

void AddDatasetLabelCommand(const Command& dataset) {
  const Command command = dataset.Subcommand("label", "Edit the rows' labels, as a new dataset");
  auto& request = command.Keep<v1::EditRowLabelsRequest>();
  auto& rows = command.Keep<RowArguments>();
  // Only one, since the action follows it.
  AddRows(command, {"SOURCE", "", "A file, - for standard input, or a dataset's name"}, rows);
  AddEdit(command, "rows", *request.mutable_edit());
  command.Field({"--as", "NAME", "The new dataset"}, request, "dataset").Required();
  command.Field({"--column", "COL", "Only this label column, which may be new"}, request, "column");
  command.Examples({"som dataset label iris replace Se --rows 0-49 --as iris2"});
  command.Run([&](const Session& session) {
    return rows.Use([&](const client::Source& source) {
      return Show(session, session.client.EditRowLabels(request, source), DescribeDataset);
    });
  });
}

}  // namespace som::cli
