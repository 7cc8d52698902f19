#include <algorithm>

#include "core/base/limits.h"
#include "core/io/archive.h"
#include "core/io/archive_parts.h"

namespace som {
namespace {

void WriteLists(const std::string& name, const LabelLists& lists, ContainerWriter& file) {
  file.AddStrings(name + ".names", {lists.names.begin(), lists.names.end()});
  file.Borrow<int32_t>(name + ".codes", lists.codes);
  file.Borrow<int64_t>(name + ".ends", lists.ends);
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
  if (std::ssize(steps) > kMaxSnapshots) return ContainerReader::Damaged("snapshot_steps");
  const int64_t units = map.codebook.rows();
  SOM_ASSIGN_OR_RETURN(
      const MatrixView all,
      ReadMatrix<float>(file, "snapshots", std::ssize(steps) * units, map.codebook.cols()));
  for (int64_t i = 0; i < std::ssize(steps); ++i) {
    map.snapshots.push_back({steps[i], Matrix::CopyOf(all.Slice(i * units, (i + 1) * units))});
  }
  return absl::OkStatus();
}

// Such that no sum of them overflows.
bool AreCounts(std::span<const int64_t> counts) {
  int64_t room = int64_t{1} << 53;
  return std::ranges::all_of(counts,
                             [&](int64_t count) { return count >= 0 && (room -= count) >= 0; });
}

absl::Status ReadRecord(const ContainerReader& file, const Map& map, MapRecord& record) {
  SOM_ASSIGN_OR_RETURN(const std::span<const char> summary, file.Array<char>("summary"));
  record.summary.assign(summary.begin(), summary.end());
  SOM_RETURN_IF_ERROR(ReadVector(file, "epochs", record.epochs));
  if (record.epochs.size() % MapRecord::kEpochFigures != 0)
    return ContainerReader::Damaged("epochs");
  SOM_RETURN_IF_ERROR(ReadVector(file, "hits", record.hits));
  const bool fits = record.hits.empty() || std::ssize(record.hits) == map.grid.units();
  return fits && AreCounts(record.hits) ? absl::OkStatus() : ContainerReader::Damaged("hits");
}

}  // namespace

absl::Status SaveMap(const Map& map, ByteSink sink, const MapRecord& record) {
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
  file.Borrow<int32_t>("clusters", map.clusters);
  file.Borrow<double>("distance_quantiles", map.distance_quantiles);
  file.Borrow<int32_t>("outlying_units", map.outlying_units);
  file.Borrow<char>("summary", record.summary);
  file.Borrow<double>("epochs", record.epochs);
  file.Borrow<int64_t>("hits", record.hits);
  file.Borrow("codebook", map.codebook.values());
  return file.Write(sink);
}

absl::StatusOr<Map> LoadMap(const Bytes& bytes, MapRecord* record) {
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
  if (!AreCounts(map.labels.votes)) return ContainerReader::Damaged("votes");
  SOM_RETURN_IF_ERROR(ReadVector(file, "clusters", map.clusters));
  SOM_RETURN_IF_ERROR(ReadVector(file, "distance_quantiles", map.distance_quantiles));
  SOM_RETURN_IF_ERROR(ReadVector(file, "outlying_units", map.outlying_units));
  SOM_ASSIGN_OR_RETURN(
      const MatrixView codebook,
      ReadMatrix<float>(file, "codebook", map.grid.units(), map.features.dimension()));
  map.codebook = Matrix::CopyOf(codebook);
  SOM_RETURN_IF_ERROR(ReadTraining(file, map));
  if (const absl::Status valid = Validate(map); !valid.ok()) return OrDataLoss<Map>(valid);
  if (record != nullptr) SOM_RETURN_IF_ERROR(ReadRecord(file, map, *record));
  return map;
}

}  // namespace som
