#include "core/io/archive.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "core/base/limits.h"
#include "core/io/container.h"

namespace som {
namespace {

template <typename T>
absl::StatusOr<MatrixSpan<const T>> ReadMatrix(const ContainerReader& file, const std::string& name,
                                               int64_t rows, int64_t cols) {
  SOM_ASSIGN_OR_RETURN(const std::span<const T> values, file.Array<T>(name));
  int64_t size = 0;
  if (__builtin_mul_overflow(rows, cols, &size) || size != std::ssize(values)) {
    return ContainerReader::Damaged(name);
  }
  return MatrixSpan<const T>(values.data(), rows, cols);
}

// Checks that `counts` cuts `total` items into groups, and leaves none over.
absl::StatusOr<std::span<const uint32_t>> ReadCounts(const ContainerReader& file,
                                                     const std::string& name, size_t total) {
  SOM_ASSIGN_OR_RETURN(const std::span<const uint32_t> counts, file.Array<uint32_t>(name));
  uint64_t sum = 0;
  for (const uint32_t count : counts) sum += count;
  if (sum != total) return ContainerReader::Damaged(name);
  return counts;
}

template <typename T>
absl::StatusOr<T> OrDataLoss(absl::StatusOr<T> result) {
  if (result.ok()) return result;
  return absl::DataLossError(absl::StrFormat("the file is damaged: %s", result.status().message()));
}

void WriteTexts(std::span<const TextColumn> texts, ContainerWriter& file) {
  std::vector<std::string_view> levels;
  std::vector<uint32_t> level_counts;
  file.Borrow<int32_t>("codes", {});
  for (const TextColumn& text : texts) {
    levels.insert(levels.end(), text.levels.begin(), text.levels.end());
    level_counts.push_back(text.levels.size());
    file.Borrow<int32_t>("codes", text.codes);
  }
  file.AddStrings("levels", levels);
  file.Add("level_counts", level_counts);
}

absl::StatusOr<std::vector<TextColumn>> ReadTexts(const ContainerReader& file, int64_t rows) {
  SOM_ASSIGN_OR_RETURN(std::vector<std::string> levels, file.Strings("levels"));
  SOM_ASSIGN_OR_RETURN(const auto counts, ReadCounts(file, "level_counts", levels.size()));
  SOM_ASSIGN_OR_RETURN(const auto codes, ReadMatrix<int32_t>(file, "codes", counts.size(), rows));
  std::vector<TextColumn> texts(counts.size());
  auto level = std::make_move_iterator(levels.begin());
  for (size_t i = 0; i < texts.size(); level += counts[i++]) {
    texts[i].levels.assign(level, level + counts[i]);
    texts[i].codes.assign(codes.row(i).begin(), codes.row(i).end());
  }
  return texts;
}

absl::StatusOr<std::vector<Column>> ReadColumns(const ContainerReader& file) {
  SOM_ASSIGN_OR_RETURN(std::vector<std::string> names, file.Strings("names"));
  SOM_ASSIGN_OR_RETURN(const std::vector<Role> roles, file.Enums<Role>("roles"));
  SOM_ASSIGN_OR_RETURN(const auto is_text, file.Array<uint8_t>("is_text"));
  if (roles.size() != names.size() || is_text.size() != names.size()) {
    return ContainerReader::Damaged("names");
  }
  std::vector<Column> columns(names.size());
  for (size_t i = 0; i < columns.size(); ++i) {
    columns[i] = {std::move(names[i]), roles[i], is_text[i] != 0};
  }
  return columns;
}

void WriteFeatures(const FeatureSpace& space, ContainerWriter& file) {
  std::vector<uint32_t> step_counts;
  std::vector<NormalizeMethod> methods;
  std::vector<uint32_t> parameter_counts;
  std::vector<double> parameters;
  for (const Normalization& steps : space.normalizations) {
    step_counts.push_back(steps.size());
    for (const NormalizeStep& step : steps) {
      methods.push_back(step.method);
      parameter_counts.push_back(step.parameters.size());
      parameters.insert(parameters.end(), step.parameters.begin(), step.parameters.end());
    }
  }
  file.AddStrings("names", {space.names.begin(), space.names.end()});
  file.Add("step_counts", step_counts);
  file.AddEnums("methods", methods);
  file.Add("parameter_counts", parameter_counts);
  file.Add("parameters", parameters);
}

absl::StatusOr<FeatureSpace> ReadFeatures(const ContainerReader& file) {
  FeatureSpace space;
  SOM_ASSIGN_OR_RETURN(space.names, file.Strings("names"));
  SOM_ASSIGN_OR_RETURN(const auto methods, file.Enums<NormalizeMethod>("methods"));
  SOM_ASSIGN_OR_RETURN(const auto step_counts, ReadCounts(file, "step_counts", methods.size()));
  SOM_ASSIGN_OR_RETURN(const auto parameters, file.Array<double>("parameters"));
  SOM_ASSIGN_OR_RETURN(const auto sizes, ReadCounts(file, "parameter_counts", parameters.size()));
  if (sizes.size() != methods.size()) return ContainerReader::Damaged("parameter_counts");
  space.normalizations.reserve(step_counts.size());
  size_t index = 0;
  auto parameter = parameters.begin();
  for (const uint32_t count : step_counts) {
    Normalization& steps = space.normalizations.emplace_back(count);
    for (NormalizeStep& step : steps) {
      step = {methods[index], {parameter, parameter + sizes[index]}};
      parameter += sizes[index++];
    }
    if (!IsValid(steps)) return ContainerReader::Damaged("parameters");
  }
  return space;
}

void WriteLists(const std::string& name, const LabelLists& lists, ContainerWriter& file) {
  file.AddStrings(name + ".names", {lists.names.begin(), lists.names.end()});
  file.Borrow<int32_t>(name + ".codes", lists.codes);
  file.Borrow<int64_t>(name + ".ends", lists.ends);
}

template <typename T>
absl::Status ReadVector(const ContainerReader& file, const std::string& name, std::vector<T>& out) {
  SOM_ASSIGN_OR_RETURN(const std::span<const T> values, file.Array<T>(name));
  out.assign(values.begin(), values.end());
  return absl::OkStatus();
}

absl::Status ReadLists(const ContainerReader& file, const std::string& name, LabelLists& lists) {
  SOM_ASSIGN_OR_RETURN(lists.names, file.Strings(name + ".names"));
  SOM_RETURN_IF_ERROR(ReadVector(file, name + ".codes", lists.codes));
  return ReadVector(file, name + ".ends", lists.ends);
}

void WriteGrid(const GridSpec& spec, ContainerWriter& file) {
  file.Set("rows", spec.size.rows);
  file.Set("cols", spec.size.cols);
  file.Set("layers", spec.size.layers);
  file.Set("lattice", NameOf(spec.lattice));
  file.Set("shape", NameOf(spec.shape));
  file.Set("grid_metric", NameOf(spec.metric));
}

absl::StatusOr<Grid> ReadGrid(const ContainerReader& file) {
  GridSpec spec;
  SOM_ASSIGN_OR_RETURN(spec.size.rows, file.Count("rows", kMaxUnits));
  SOM_ASSIGN_OR_RETURN(spec.size.cols, file.Count("cols", kMaxUnits));
  SOM_ASSIGN_OR_RETURN(spec.size.layers, file.Count("layers", kMaxUnits));
  SOM_ASSIGN_OR_RETURN(spec.lattice, file.Enum<Lattice>("lattice"));
  SOM_ASSIGN_OR_RETURN(spec.shape, file.Enum<Shape>("shape"));
  SOM_ASSIGN_OR_RETURN(spec.metric, file.Enum<GridMetric>("grid_metric"));
  return OrDataLoss(Grid::Create(spec));
}

void WriteTraining(const Map& map, ContainerWriter& file) {
  file.Add("ring_level", std::vector{map.neighborhood.ring_level});
  file.Set("ordered", int64_t{map.ordered});
  std::vector<int64_t> steps;
  for (const Snapshot& snapshot : map.snapshots) {
    steps.push_back(snapshot.step);
    file.Borrow("snapshots", snapshot.codebook.values());
  }
  file.Add("snapshot_steps", steps);
}

// Needs the map's codebook.
absl::Status ReadTraining(const ContainerReader& file, Map& map) {
  SOM_ASSIGN_OR_RETURN(const auto level, ReadMatrix<double>(file, "ring_level", 1, 1));
  map.neighborhood.ring_level = level(0, 0);
  SOM_ASSIGN_OR_RETURN(map.ordered, file.Count("ordered", 1));
  SOM_ASSIGN_OR_RETURN(const auto steps, file.Array<int64_t>("snapshot_steps"));
  if (steps.empty()) return absl::OkStatus();
  const int64_t units = map.codebook.rows();
  SOM_ASSIGN_OR_RETURN(
      const MatrixView all,
      ReadMatrix<float>(file, "snapshots", std::ssize(steps) * units, map.codebook.cols()));
  for (int64_t i = 0; i < std::ssize(steps); ++i) {
    map.snapshots.push_back({steps[i], Matrix::CopyOf(all.Slice(i * units, (i + 1) * units))});
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status SaveTable(const Table& table, ByteSink sink) {
  std::vector<std::string_view> names;
  std::vector<Role> roles;
  std::vector<uint8_t> is_text;
  for (const Column& column : table.columns()) {
    names.push_back(column.name);
    roles.push_back(column.role);
    is_text.push_back(column.text);
  }
  ContainerWriter file("table");
  file.Set("rows", table.rows());
  file.AddStrings("names", names);
  file.AddEnums("roles", roles);
  file.Add("is_text", is_text);
  const char* numbers = std::holds_alternative<MatrixView>(table.numbers()) ? "float32" : "float64";
  std::visit([&](auto matrix) { file.Borrow(numbers, matrix.values()); }, table.numbers());
  WriteTexts(table.texts(), file);
  return file.Write(sink);
}

absl::StatusOr<Table> LoadTable(const Bytes& bytes) {
  SOM_ASSIGN_OR_RETURN(const ContainerReader file, ContainerReader::Open(bytes, "table"));
  SOM_ASSIGN_OR_RETURN(const int64_t rows, file.Count("rows", std::numeric_limits<int64_t>::max()));
  SOM_ASSIGN_OR_RETURN(std::vector<Column> columns, ReadColumns(file));
  SOM_ASSIGN_OR_RETURN(std::vector<TextColumn> texts, ReadTexts(file, rows));
  const int64_t cols = std::ranges::count(columns, false, &Column::text);
  Numbers numbers;
  if (file.Has("float32")) {
    SOM_ASSIGN_OR_RETURN(numbers, ReadMatrix<float>(file, "float32", rows, cols));
  } else {
    SOM_ASSIGN_OR_RETURN(numbers, ReadMatrix<double>(file, "float64", rows, cols));
  }
  return OrDataLoss(Table::Create(std::move(columns), numbers, file.owner(), std::move(texts)));
}

absl::Status SaveMap(const Map& map, ByteSink sink) {
  SOM_RETURN_IF_ERROR(Validate(map));
  ContainerWriter file("map");
  WriteGrid(map.grid.spec(), file);
  WriteFeatures(map.features, file);
  file.Set("metric", NameOf(map.measure.metric));
  file.Set("neighborhood", NameOf(map.neighborhood.kind));
  WriteTraining(map, file);
  file.Borrow<double>("mask", map.measure.mask);
  file.Add("radius", std::vector{map.radius});
  WriteLists("labels", map.labels.shown, file);
  WriteLists("classes", map.labels.classes, file);
  file.Set("class_column", map.labels.column);
  file.Borrow<int64_t>("votes", map.labels.votes);
  file.Borrow("codebook", map.codebook.values());
  return file.Write(sink);
}

absl::StatusOr<Map> LoadMap(const Bytes& bytes) {
  SOM_ASSIGN_OR_RETURN(const ContainerReader file, ContainerReader::Open(bytes, "map"));
  Map map;
  SOM_ASSIGN_OR_RETURN(map.grid, ReadGrid(file));
  SOM_ASSIGN_OR_RETURN(map.features, ReadFeatures(file));
  SOM_ASSIGN_OR_RETURN(map.measure.metric, file.Enum<Metric>("metric"));
  SOM_ASSIGN_OR_RETURN(map.neighborhood.kind, file.Enum<NeighborhoodKind>("neighborhood"));
  SOM_RETURN_IF_ERROR(ReadVector(file, "mask", map.measure.mask));
  SOM_ASSIGN_OR_RETURN(const auto radius, ReadMatrix<double>(file, "radius", 1, 1));
  map.radius = radius(0, 0);
  SOM_RETURN_IF_ERROR(ReadLists(file, "labels", map.labels.shown));
  SOM_RETURN_IF_ERROR(ReadLists(file, "classes", map.labels.classes));
  SOM_ASSIGN_OR_RETURN(map.labels.column, file.Text("class_column"));
  SOM_RETURN_IF_ERROR(ReadVector(file, "votes", map.labels.votes));
  SOM_ASSIGN_OR_RETURN(
      const MatrixView codebook,
      ReadMatrix<float>(file, "codebook", map.grid.units(), map.features.dimension()));
  map.codebook = Matrix::CopyOf(codebook);
  SOM_RETURN_IF_ERROR(ReadTraining(file, map));
  if (const absl::Status valid = Validate(map); !valid.ok()) return OrDataLoss<Map>(valid);
  return map;
}

}  // namespace som
