#include <algorithm>

#include "absl/strings/str_cat.h"
#include "client/cli/figures.h"
#include "client/cli/output.h"
#include "client/cli/places.h"
#include "client/cli/shared_options.h"
#include "proto/conventions.h"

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
    return Invalid(
        "--wide takes rows, share or a heading of the table without it%s; --column and --stat add "
        "headings",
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

// Asks for just the column and the statistic of a heading such as `age_mean` or `kind=p`. Returns
// whether that is a single figure, however the column's name is spelled.
bool AskFor(std::string_view heading, v1::SummarizeRowsRequest& request) {
  const auto ask = [&](size_t name_size, v1::Statistic statistic) {
    request.clear_columns();
    request.clear_statistics();
    request.add_columns(std::string(heading.substr(0, name_size)));
    request.add_statistics(statistic);
    return statistic != v1::STATISTIC_SHARES;
  };
  const size_t sign = heading.find('=');
  const bool has_sign = sign != std::string_view::npos;
  // #3 heads a column without a name, and --column settles which `=` ends a name.
  if (heading.starts_with('#') || (has_sign && !request.columns().empty())) return false;
  for (const auto statistic : {v1::STATISTIC_COUNT, v1::STATISTIC_MEAN, v1::STATISTIC_MEDIAN}) {
    const std::string ending = "_" + v1::WordFor(statistic);
    if (heading.ends_with(ending)) return ask(heading.size() - ending.size(), statistic);
  }
  return has_sign && ask(sign, v1::STATISTIC_SHARES);
}

absl::Status Summarize(const Session& session, v1::SummarizeRowsRequest request,
                       const std::string& wide, const client::Source& rows) {
  request.set_rows_only(wide == "rows" || wide == "share");
  const bool single = AskFor(wide, request);
  SOM_ASSIGN_OR_RETURN(const v1::Summary summary, session.client.SummarizeRows(request, rows));
  if (session.json) return PrintJson(summary);
  if (wide.empty()) return Print(LongCsv(summary, request.per()));
  const std::string& heading = single && summary.names_size() == 1 ? summary.names(0) : wide;
  SOM_ASSIGN_OR_RETURN(const std::string csv, WideCsv(summary, request.per(), heading));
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
  command.Field({"--column", "COL", "Repeatable (default: the map's columns, and labels)"}, request,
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
