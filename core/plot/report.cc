// Puts what the scripts in report/ show into their page, as JSON.

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "core/data/text.h"
#include "core/math/sample.h"
#include "core/plot/overlays.h"
#include "core/plot/planes.h"

namespace som::plot {
namespace {

using nlohmann::json;

constexpr std::string_view kPage =
#include "report_page.inc"
    ;
constexpr std::string_view kDataMark = "{{data}}";

constexpr int64_t kMostUnits = 250'000;
constexpr int64_t kMostPrototypeValues = 2'000'000;
constexpr int64_t kMostPlanes = 1'000;
constexpr int64_t kDefaultRows = 20'000;
constexpr int64_t kDefaultRowCells = 400'000;
constexpr int64_t kMostRows = 200'000;
constexpr size_t kMostRowColumns = 40;
constexpr double kBarLength = 300;

std::string Hex(Color color) { return absl::StrFormat("#%06x", color.rgb); }

double Rounded(double value, int digits) {
  std::array<char, 32> text;
  std::from_chars(
      text.data(),
      std::to_chars(text.begin(), text.end(), value, std::chars_format::general, digits).ptr,
      value);
  return value;
}

// x, y, x, y and so on.
void Append(json& list, Point point) {
  for (const double value : {point.x, point.y}) list.push_back(std::round(value * 1000) / 1000);
}

json Flat(std::span<const Point> points) {
  json list = json::array();
  for (const Point point : points) Append(list, point);
  return list;
}

// A layer in the palette's colours. `values` are as the map has them.
json RampLayer(const std::string& name, const Scale& scale, std::span<const double> values) {
  json layer = {{"name", OneLine(name)}, {"ticks", json::array()}, {"clipped", scale.clipped}};
  for (const Tick& tick : TicksOf(scale, kBarLength)) {
    layer["ticks"].push_back({{"share", tick.share}, {"text", tick.text}});
  }
  json& levels = layer["levels"];
  for (const double value : values) levels.push_back(LevelOf(scale.ShareOf(value)));
  return layer;
}

json Plane(const Map& map, int64_t feature) {
  const Scale scale = FeatureScale(map, feature);
  std::vector<double> values(map.grid.units());
  for (size_t unit = 0; unit < values.size(); ++unit) values[unit] = map.codebook(unit, feature);
  json layer = RampLayer(ValueName(map, feature), scale, values);
  // More digits where the differences are small beside the values.
  const double least = Denormalize(scale.normalization, scale.least);
  const double range = Denormalize(scale.normalization, scale.most) - least;
  const double lost = range > 0 ? std::log10(std::max(1.0, std::abs(least) / range)) : 3;
  const int digits = 4 + std::min(11.0, lost);
  for (double& value : values) value = Rounded(Denormalize(scale.normalization, value), digits);
  layer["values"] = values;
  return layer;
}

json KeyLayer(const std::string& name, const Key& key, int32_t units,
              absl::FunctionRef<Color(int32_t)> color_of) {
  json layer = {{"name", name}, {"key", json::array()}};
  for (const Key::Entry& entry : key.entries) {
    layer["key"].push_back({{"text", OneLine(entry.text)}, {"color", Hex(entry.color)}});
  }
  json& colors = layer["colors"];
  for (int32_t unit = 0; unit < units; ++unit) colors.push_back(Hex(color_of(unit)));
  return layer;
}

absl::StatusOr<json> Layers(const Subject& subject) {
  const Map& map = subject.map;
  json layers = json::array();
  if (UMatrices::Exist(map)) {
    SOM_ASSIGN_OR_RETURN(const UMatrices matrices, UMatrices::Of(map, {}));
    const UMatrices::AllCells cells = matrices.Cells(subject.tiling);
    layers.push_back(RampLayer("U-matrix", DistanceScale(cells.distances), cells.distances));
    layers.back()["centers"] = Flat(cells.centers);
    std::vector<double> distances = matrices.OfUnits(map.grid);
    layers.push_back(RampLayer("Distance to neighbours", DistanceScale(distances), distances));
    for (double& distance : distances) distance = Rounded(distance, 4);
    layers.back()["values"] = distances;
  }
  if (!subject.hits.empty()) {
    const std::vector<double> hits(subject.hits.begin(), subject.hits.end());
    layers.push_back(
        RampLayer("Hits", {.least = 0, .most = std::ranges::max(hits), .whole = true}, hits));
    layers.back()["values"] = subject.hits;
  }
  if (subject.labels.classifies()) {
    layers.push_back(KeyLayer("Labels", subject.classes.key(), subject.units(), [&](int32_t unit) {
      const int32_t code = subject.labels.ClassOf(unit);
      return code == kNoClass ? kBlank : subject.class_colors[code];
    }));
  }
  if (!map.clusters.empty()) {
    const Key key = ClusterKey(map, subject.palette);
    layers.push_back(KeyLayer("Clusters", key, subject.units(),
                              [&](int32_t unit) { return key.entries[map.clusters[unit]].color; }));
  }
  return layers;
}

json Lists(const LabelLists& lists) {
  json names = json::array();
  for (const std::string& name : lists.names) names.push_back(OneLine(name));
  return {{"names", names}, {"codes", lists.codes}, {"ends", lists.ends}};
}

std::string CellText(const Table& table, int64_t row, int64_t column) {
  if (table.columns()[column].text) {
    const TextColumn& texts = table.texts()[table.SlotOf(column)];
    return OneLine(texts.levels[texts.codes[row]]);
  }
  std::string text;
  std::visit([&](const auto& numbers) { AppendNumber(numbers(row, table.SlotOf(column)), text); },
             table.numbers());
  return text;
}

// Ignored columns stay out: a page is passed on, and they may be private.
json Rows(const Subject& subject, std::optional<int64_t> most) {
  const Table& table = *subject.context.rows;
  std::vector<int64_t> columns;
  json rows = {{"total", table.rows()}, {"columns", json::array()}, {"list", json::array()}};
  for (const Role role : {Role::kId, Role::kLabel, Role::kFeature}) {
    if (role == Role::kFeature) rows["searched"] = columns.size();
    for (const int64_t column : table.ColumnsWith(role)) {
      if (columns.size() == kMostRowColumns) break;
      columns.push_back(column);
      const std::string& name = table.columns()[column].name;
      rows["columns"].push_back(name.empty() ? absl::StrCat("column ", column + 1) : OneLine(name));
    }
  }
  const int64_t count = std::min(
      table.rows(), most.value_or(std::min(kDefaultRows, kDefaultRowCells / std::ssize(columns))));
  for (int64_t i = 0; i < count; ++i) {
    const int64_t row = SpreadRow(i, count, table.rows());
    const Match& match = subject.matches(row, 0);
    json entry = {row + 1, match.unit, Rounded(match.distance, 4)};
    for (const int64_t column : columns) entry.push_back(CellText(table, row, column));
    rows["list"].push_back(std::move(entry));
  }
  return rows;
}

json Board(const Subject& subject) {
  const Tiling& tiling = subject.tiling;
  json board = {{"width", tiling.extent().width},
                {"height", tiling.extent().height},
                {"outline", Flat(Corners(tiling.outline(), {}, 1))},
                {"centers", Flat(tiling.centers())},
                {"borders", json::array()}};
  for (int level = 0; level < kLevels; ++level)
    board["ramp"].push_back(Hex(ColorOfLevel(subject.palette, level)));
  if (subject.map.clusters.empty()) return board;
  for (const Segment& side : BorderSides(subject, {})) {
    Append(board["borders"], side.from);
    Append(board["borders"], side.to);
  }
  return board;
}

}  // namespace

absl::Status Report(const Projector& projector, const Context& context,
                    const ReportOptions& options, ByteSink sink) {
  const Map& map = projector.map();
  if (map.grid.units() > kMostUnits) {
    return Invalid("the map has %d units, and a report can hold %d; use `som plot`",
                   map.grid.units(), kMostUnits);
  }
  if (options.max_rows && (*options.max_rows < 0 || *options.max_rows > kMostRows)) {
    return Invalid("--max-rows must be from 0 to %d, not %d", kMostRows, *options.max_rows);
  }
  const bool with_rows = context.rows && options.max_rows != 0;
  SOM_ASSIGN_OR_RETURN(const Subject subject,
                       Subject::Of(projector, context, options.palette, with_rows));
  json data = {{"title", OneLine(options.title.value_or(context.name))},
               {"subtitle", subject.Description()},
               {"board", Board(subject)},
               {"columnCount", map.codebook.cols()},
               {"hits", subject.hits},
               {"labels", Lists(subject.labels.shown)},
               {"classes", Lists(subject.labels.classes)},
               {"votes", subject.labels.votes},
               {"clusters", map.clusters}};
  if (map.ordered)
    data["grid"] = {
        {"rows", map.grid.rows()}, {"cols", map.grid.cols()}, {"layers", map.grid.layers()}};
  SOM_ASSIGN_OR_RETURN(data["layers"], Layers(subject));
  for (const int64_t feature :
       MostVaried(map, std::min(kMostPlanes, kMostPrototypeValues / subject.units()))) {
    data["planes"].push_back(Plane(map, feature));
  }
  if (with_rows) data["rows"] = Rows(subject, options.max_rows);

  // Without a `<`, no text can end the element that holds the data.
  const size_t mark = kPage.find(kDataMark);
  SOM_RETURN_IF_ERROR(sink(kPage.substr(0, mark)));
  SOM_RETURN_IF_ERROR(sink(absl::StrReplaceAll(data.dump(), {{"<", "\\u003c"}})));
  return sink(kPage.substr(mark + kDataMark.size()));
}

}  // namespace som::plot
