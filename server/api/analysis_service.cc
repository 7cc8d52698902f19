#include <algorithm>

#include "core/analysis/autolabel.h"
#include "core/analysis/measures.h"
#include "core/analysis/rewrite.h"
#include "core/data/roles.h"
#include "server/api/query.h"
#include "server/api/services.h"
#include "server/convert/labels.h"
#include "server/convert/options.h"
#include "server/convert/places.h"
#include "server/convert/revision_roles.h"
#include "som/v1/analysis_service.grpc.pb.h"

namespace som::server {
namespace {

using FiguresWriter = Writer<v1::UnitFigures>;

// `head` starts the first message, and has the names. fill(unit, values) sets a unit's values.
absl::Status SendFigures(const Grid& grid, const v1::UnitFigures& head,
                         absl::FunctionRef<void(int32_t, double*)> fill, FiguresWriter& writer) {
  const int width = head.names_size();
  return SendChunks(writer, grid.units(), int64_t{8} * (width + 1),
                    [&](int64_t begin, int64_t end, v1::UnitFigures& chunk) {
                      if (begin == 0) chunk = head;
                      auto& values = *chunk.mutable_values();
                      values.Resize((end - begin) * width, 0);
                      for (int64_t unit = begin; unit < end; ++unit) {
                        AddPlace(grid, unit, chunk);
                        fill(unit, values.mutable_data() + (unit - begin) * width);
                      }
                    });
}

absl::Status SendHits(const Grid& grid, const absl::StatusOr<std::vector<double>>& hits,
                      FiguresWriter& writer) {
  SOM_RETURN_IF_ERROR(hits.status());
  v1::UnitFigures head;
  head.add_names("hits");
  const auto fill = [&](int32_t unit, double* values) { *values = (*hits)[unit]; };
  return SendFigures(grid, head, fill, writer);
}

absl::Status SendClassHits(const Grid& grid, const UnitLabels& labels, FiguresWriter& writer) {
  const std::vector<std::string>& names = labels.classes.names;
  if (names.empty()) {
    return Invalid("no row has both a label and a value; name the label column with --label");
  }
  if (std::ssize(names) > kMostListedClasses) {
    return Invalid("the rows have %d classes, and the limit is %d; choose another --label",
                   names.size(), kMostListedClasses);
  }
  std::vector<std::string> sorted = names;
  std::ranges::sort(sorted);
  std::vector<int64_t> place(names.size());
  std::ranges::transform(names, place.begin(), [&](const std::string& name) {
    return std::ranges::lower_bound(sorted, name) - sorted.begin();
  });
  v1::UnitFigures head;
  for (const std::string& name : ShortLabels(sorted)) head.add_names(name);
  const auto fill = [&](int32_t unit, double* values) {
    const std::span<const int32_t> codes = labels.classes.CodesOf(unit);
    for (size_t i = 0; i < codes.size(); ++i) values[place[codes[i]]] = labels.VotesOf(unit)[i];
  };
  return SendFigures(grid, head, fill, writer);
}

absl::Status SendDistortion(const Grid& grid, const absl::StatusOr<Distortion>& distortion,
                            FiguresWriter& writer) {
  SOM_RETURN_IF_ERROR(distortion.status());
  v1::UnitFigures head;
  head.add_names("total");
  head.add_names("mean");
  head.set_distortion(distortion->mean);
  const auto fill = [&](int32_t unit, double* values) {
    values[0] = distortion->unit_total[unit];
    values[1] = distortion->unit_mean[unit];
  };
  return SendFigures(grid, head, fill, writer);
}

absl::StatusOr<Kernel> KernelOf(const v1::MeasureUnitsRequest& request) {
  Kernel kernel;
  SOM_RETURN_IF_ERROR(ReadEnum(request.neighborhood(), kernel.neighborhood));
  if (request.has_radius()) kernel.radius = request.radius();
  if ((kernel.neighborhood || kernel.radius) && request.measure() != v1::UNIT_MEASURE_KERNEL_HITS &&
      request.measure() != v1::UNIT_MEASURE_DISTORTION) {
    return Invalid("--neighborhood and --radius are only for kernel hits and distortion");
  }
  return kernel;
}

absl::StatusOr<Table> Rewritten(v1::Rewrite rewrite, const Query& query, const Table& table) {
  if (rewrite == v1::REWRITE_NORMALIZE) return NormalizedRows(query.map().features, table);
  if (rewrite != v1::REWRITE_QUANTIZE && rewrite != v1::REWRITE_FILL) {
    return Invalid("the request needs a rewrite: normalize, quantize or fill");
  }
  SOM_ASSIGN_OR_RETURN(const Matches matches, query.Winners(table));
  return (rewrite == v1::REWRITE_FILL ? FillIn : Quantize)(query.map(), table, matches);
}

class AnalysisService final : public v1::AnalysisService::Service {
 public:
  explicit AnalysisService(Store& store) : store_(store) {}

  grpc::Status MeasureUnits(
      grpc::ServerContext*,
      grpc::ServerReaderWriter<v1::UnitFigures, v1::MeasureUnitsRequest>* stream) override {
    return Serve([&]() -> absl::Status {
      SOM_ASSIGN_OR_RETURN(const v1::MeasureUnitsRequest request, Next(*stream));
      SOM_ASSIGN_OR_RETURN(const Kernel kernel, KernelOf(request));
      SOM_ASSIGN_OR_RETURN(const Query query, Begin(store_, request));
      SOM_ASSIGN_OR_RETURN(const Table table, ReceiveTable(store_, query, request, *stream));
      SOM_ASSIGN_OR_RETURN(const Matches matches, query.Winners(table));
      const Map& map = query.map();
      switch (request.measure()) {
        case v1::UNIT_MEASURE_CLASS_HITS: {
          const std::optional<int64_t> column = query.ClassColumn(request.rows(), table);
          return SendClassHits(
              map.grid,
              column ? Calibrate(table, *column, matches, map.grid.units()) : UnitLabels{},
              *stream);
        }
        case v1::UNIT_MEASURE_KERNEL_HITS:
          return SendHits(map.grid, KernelHits(map, matches, kernel), *stream);
        case v1::UNIT_MEASURE_FUZZY_HITS:
          return SendHits(map.grid, FuzzyHits(map, table, matches), *stream);
        case v1::UNIT_MEASURE_DISTORTION:
          return SendDistortion(map.grid, MeasureDistortion(map, table, matches, kernel), *stream);
        default:
          return Invalid("the request needs a measure, such as fuzzy hits or distortion");
      }
    });
  }

  grpc::Status RewriteRows(
      grpc::ServerContext*,
      grpc::ServerReaderWriter<v1::FileChunk, v1::RewriteRowsRequest>* stream) override {
    return Serve([&]() -> absl::Status {
      SOM_ASSIGN_OR_RETURN(const v1::RewriteRowsRequest request, Next(*stream));
      SOM_ASSIGN_OR_RETURN(const Format format, FromApi(request.file()));
      SOM_ASSIGN_OR_RETURN(const Query query, Begin(store_, request));
      const std::vector<std::string> added(request.add().begin(), request.add().end());
      SOM_ASSIGN_OR_RETURN(const auto absent, AbsentFeatures::Find(query.map().features, added));
      SOM_ASSIGN_OR_RETURN(const Upload upload, Receive(store_, request, *stream));
      SOM_ASSIGN_OR_RETURN(Table table, upload.ToTable(&absent.present()));
      SOM_ASSIGN_OR_RETURN(const v1::Map summary, store_.maps.Get(request.map()));
      SOM_ASSIGN_OR_RETURN(table, WithInheritedRole(Role::kId, ColumnWith(Role::kId, summary),
                                                    FromApi(upload.roles()), table));
      if (request.rewrite() != v1::REWRITE_NORMALIZE) {
        SOM_RETURN_IF_ERROR(absent.CheckPresent(table));
      }
      SOM_ASSIGN_OR_RETURN(table, absent.AddTo(table));
      SOM_ASSIGN_OR_RETURN(table, Rewritten(request.rewrite(), query, table));
      return SendFile(*stream, [&](ByteSink sink) { return WriteTable(table, format, sink); });
    });
  }

 private:
  Store& store_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeAnalysisService(Store& store) {
  return std::make_unique<AnalysisService>(store);
}

}  // namespace som::server
