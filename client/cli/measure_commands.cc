#include "client/cli/fields.h"
#include "client/cli/output.h"
#include "client/cli/places.h"
#include "client/cli/project_command.h"
#include "client/cli/shared_options.h"

namespace som::cli {
namespace {

std::string HitsCsv(const v1::Hits& hits) {
  std::string csv = PlaceHeader(hits) + "hits\n";
  for (int unit = 0; unit < hits.hits_size(); ++unit) {
    AppendPlace(hits, unit, unit, csv);
    AppendCell(csv, hits.hits(unit), '\n');
  }
  return csv;
}

// Counts are `whole`, or else a hundred thousand would be spelt 1e+05.
std::string FiguresCsv(const v1::UnitFigures& figures, bool whole) {
  std::string csv = PlaceHeader(figures);
  for (const std::string& name : figures.names()) AppendText(csv, name, ',');
  csv.back() = '\n';
  auto value = figures.values().begin();
  for (int unit = 0; unit < figures.row_size(); ++unit) {
    AppendPlace(figures, unit, unit, csv);
    for (int i = 0; i < figures.names_size(); ++i, ++value) {
      whole ? AppendCell(csv, static_cast<int64_t>(*value), ',') : AppendCell(csv, *value, ',');
    }
    csv.back() = '\n';
  }
  return csv;
}

void AddMapAndKernel(const Command& command, v1::MeasureUnitsRequest& request) {
  AddMapArgument(command, *request.mutable_map());
  command.Field({"--neighborhood", "", "Default: the map's"}, request, "neighborhood");
  command.Field({"--radius", "STEPS", "Default: the last of its training"}, request, "radius");
  AddDevice(command, request);
}

absl::Status ShowFigures(const Session& session, const v1::MeasureUnitsRequest& request,
                         const RowArguments& rows, bool by_unit) {
  const auto describe = [&](const v1::UnitFigures& figures) {
    if (by_unit) return FiguresCsv(figures, request.measure() == v1::UNIT_MEASURE_CLASS_HITS);
    std::string line;
    AppendCell(line, figures.distortion(), '\n');
    return line;
  };
  return rows.Use([&](const client::Source& source) {
    return Show(session, session.client.MeasureUnits(request, source), describe);
  });
}

absl::Status ShowCrispHits(const Session& session, const v1::MeasureUnitsRequest& given,
                           const RowArguments& rows) {
  if (given.has_radius() || given.neighborhood() != v1::NEIGHBORHOOD_UNSPECIFIED) {
    return Invalid("--neighborhood and --radius need --mode kernel");
  }
  v1::HitsRequest request;
  request.set_map(given.map());
  request.set_device(given.device());
  const auto count = [&](const std::optional<client::Source>& source) {
    return Show(session, session.client.CountHits(request, source), HitsCsv);
  };
  return rows.paths.empty() ? count(std::nullopt) : rows.Use(count);
}

void DeclareHits(const Command& command) {
  auto& request = command.Keep<v1::MeasureUnitsRequest>();
  auto& rows = command.Keep<RowArguments>();
  const std::string modes = "crisp|class|kernel|fuzzy";
  command.Add({"--mode", modes, "How rows are counted (default: crisp)"},
              [&request, modes](const std::string& mode) {
                const bool known =
                    mode == "crisp" ||
                    SetField(request, FindField(request, "measure"), mode + "-hits").ok();
                return known ? absl::OkStatus() : Invalid("\"%s\" is not one of %s", mode, modes);
              });
  AddMapAndKernel(command, request);
  AddRows(command, {"SOURCE", "", "Files, - or a dataset (default: the training rows)"}, rows)
      .Repeatable()
      .Required(false);
  command.Examples({"som hits iris", "som hits iris iris.csv --mode class",
                    "som hits iris new.csv --mode kernel --radius 2"});
  command.Run([&](const Session& session) {
    if (request.measure() == v1::UNIT_MEASURE_UNSPECIFIED) {
      return ShowCrispHits(session, request, rows);
    }
    if (rows.paths.empty()) return Invalid("this --mode needs the rows; give SOURCE");
    return ShowFigures(session, request, rows, true);
  });
}

void DeclareDistortion(const Command& command) {
  auto& request = command.Keep<v1::MeasureUnitsRequest>();
  auto& rows = command.Keep<RowArguments>();
  bool& by_unit = command.Keep<bool>();
  request.set_measure(v1::UNIT_MEASURE_DISTORTION);
  command.Flag("--units", "Each unit's total and mean instead, as CSV", by_unit);
  AddMapAndKernel(command, request);
  AddSource(command, rows);
  command.Examples({"som distortion iris iris.csv"});
  command.Run([&](const Session& session) { return ShowFigures(session, request, rows, by_unit); });
}

void DeclareTrajectory(const Command& command) {
  DeclareProjection(command, /*trajectory=*/true);
  command.Examples({"som trajectory plant today.csv > path.csv"});
}

}  // namespace

void AddMeasureCommands(const Command& som) {
  DeclareHits(som.Subcommand("hits", "Count the rows that each unit wins, as CSV"));
  DeclareDistortion(som.Subcommand("distortion", "The mean squared error over neighbourhoods"));
  DeclareTrajectory(som.Subcommand("trajectory", "Follow a series over the map, as CSV"));
}

}  // namespace som::cli
