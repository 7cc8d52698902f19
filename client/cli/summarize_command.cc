#include <algorithm>

#include "absl/strings/str_cat.h"
#include "client/cli/figures.h"
#include "client/cli/output.h"
#include "client/cli/places.h"
#include "client/cli/shared_options.h"

namespace som::cli {
namespace {

double FigureAt(const v1::Summary& summary, int line, int figure) {
  return summary.figures(line * summary.names_size() + figure);
}

std::string LongCsv(const v1::Summary& summary, const std::string& per) {
  std::string csv;
  if (!per.empty()) AppendText(csv, per, ',');
  csv += (summary.unit().empty() ? "cluster," : PlaceHeader(summary)) + "rows,share,";
  for (const std::string& name : summary.names()) AppendText(csv, name, ',');
  csv.back() = '\n';
  for (int line = 0; line < summary.rows_size(); ++line) {
    if (!summary.group().empty()) AppendText(csv, summary.group(line), ',');
    if (summary.unit().empty()) {
      AppendCell(csv, summary.cluster(line), ',');
    } else {
      AppendPlace(summary, line, summary.unit(line), csv);
    }
    AppendCell(csv, summary.rows(line), ',');
    AppendCell(csv, summary.share(line), ',');
    for (int i = 0; i < summary.names_size(); ++i)
      AppendFigure(csv, FigureAt(summary, line, i), ',');
    csv.back() = '\n';
  }
  return csv;
}

// One figure, with a line for each group and a column for each cluster or unit.
absl::StatusOr<std::string> WideCsv(const v1::Summary& summary, const std::string& per,
                                    const std::string& name) {
  const int figure = std::ranges::find(summary.names(), name) - summary.names().begin();
  if (name != "rows" && name != "share" && figure == summary.names_size()) {
    return Invalid("--wide takes rows, share or a heading of the table without it%s",
                   summary.names().empty() ? "" : ", such as " + summary.names(0));
  }
  const bool by_unit = !summary.unit().empty();
  const auto& numbers = by_unit ? summary.unit() : summary.cluster();
  const int places = *numbers.rbegin() - numbers[0] + 1;
  std::string csv;
  if (!per.empty()) AppendText(csv, per, ',');
  for (int i = 0; i < places; ++i)
    absl::StrAppend(&csv, by_unit ? "unit_" : "cluster_", numbers[i], ",");
  csv.back() = '\n';
  for (int line = 0; line < summary.rows_size(); ++line) {
    if (line % places == 0 && !summary.group().empty()) AppendText(csv, summary.group(line), ',');
    const char after = (line + 1) % places == 0 ? '\n' : ',';
    if (name == "rows") {
      AppendCell(csv, summary.rows(line), after);
    } else {
      AppendFigure(csv, name == "share" ? summary.share(line) : FigureAt(summary, line, figure),
                   after);
    }
  }
  return csv;
}

absl::Status Summarize(const Session& session, v1::SummarizeRowsRequest request,
                       const std::string& wide, const client::Source& rows) {
  request.set_rows_only(wide == "rows" || wide == "share");
  SOM_ASSIGN_OR_RETURN(const v1::Summary summary, session.client.SummarizeRows(request, rows));
  if (session.json) return PrintJson(summary);
  if (wide.empty()) return Print(LongCsv(summary, request.per()));
  SOM_ASSIGN_OR_RETURN(const std::string csv, WideCsv(summary, request.per(), wide));
  return Print(csv);
}

}  // namespace

void AddSummarizeCommand(const Command& som) {
  const Command command = som.Subcommand("summarize", "Sum up any columns by cluster or by unit");
  auto& request = command.Keep<v1::SummarizeRowsRequest>();
  auto& wide = command.Keep<std::string>();
  auto& rows = command.Keep<RowArguments>();
  AddMapArgument(command, *request.mutable_map());
  command.Field({"--by", "", "Default: cluster, if the map has clusters"}, request, "by");
  command.Field({"--column", "COL", "Repeatable (default: the features and labels)"}, request,
                "columns");
  command.Field({"--stat", "", "Repeatable (default: mean and median, but shares of text)"},
                request, "statistics");
  command.Field({"--per", "COL", "Apart for each value of this column, such as `file`"}, request,
                "per");
  command.Text(
      {"--wide", "FIGURE", "Only rows, share or a figure such as age_mean, a column a cluster"},
      wide);
  AddDevice(command, request);
  AddRows(command, {"SOURCE", "", "Files, - for standard input, or a dataset's name"}, rows)
      .Repeatable();
  command.Examples({"som summarize iris iris.csv",
                    "som summarize sales sales.csv --by unit --column region --column age",
                    "som summarize cells *.fcs --per file --wide share"});
  command.Run([&](const Session& session) {
    return rows.Use(
        [&](const client::Source& source) { return Summarize(session, request, wide, source); });
  });
}

}  // namespace som::cli
