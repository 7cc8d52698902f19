#include "core/analysis/autolabel.h"
#include "core/data/class_column.h"
#include "core/data/roles.h"
#include "core/data/row_labels.h"
#include "server/api/hang_up.h"
#include "server/api/query.h"
#include "server/api/services.h"
#include "server/convert/labels.h"
#include "server/convert/places.h"
#include "som/v1/label_service.grpc.pb.h"

namespace som::server {
namespace {

template <typename Request>
absl::StatusOr<LabelMode> ModeOf(const Request& request) {
  LabelMode mode = LabelMode::kVote;
  SOM_RETURN_IF_ERROR(ReadEnum(request.mode(), mode));
  return mode;
}

// Unless the call names label columns, the classes are those that training took or would take.
absl::StatusOr<Table> WithClasses(const Query& query, const v1::Rows& rows, const Table& table) {
  if (!rows.roles().labels().empty()) return table;
  const std::optional<int64_t> column = query.ClassColumn(rows, table);
  if (!column || table.columns()[*column].name.empty()) return table;
  if (table.columns()[*column].name == query.map().labels.column) {
    return WithClassColumn(table, *column);
  }
  return rows.has_dataset() ? table : WithLikeliestClassesFirst(table);
}

absl::Status SendLabels(const Map& map, Writer<v1::UnitLabels>& writer) {
  constexpr int64_t kPlaceBytes = 12;
  const LabelLists& lists = map.labels.shown;
  const std::vector<std::string> names = ShortLabels(lists.names);
  int32_t unit = 0;
  const auto fill = [&](int64_t begin, int64_t end, v1::UnitLabels& chunk) {
    for (int64_t i = begin; i < end; ++i) {
      while (lists.ends[unit] <= i) ++unit;
      if (names[lists.codes[i]].empty()) continue;
      chunk.add_unit(unit);
      AddPlace(map.grid, unit, chunk);
      chunk.add_label(names[lists.codes[i]]);
    }
  };
  return SendChunks(writer, std::ssize(lists.codes), kPlaceBytes + LabelBytes(names), fill);
}

class LabelService final : public v1::LabelService::Service {
 public:
  explicit LabelService(Store& store) : store_(store) {}

  grpc::Status LabelUnits(grpc::ServerContext* context,
                          grpc::ServerReader<v1::LabelUnitsRequest>* reader,
                          v1::Map* reply) override {
    return Respond(reply, [&]() -> absl::StatusOr<v1::Map> {
      SOM_ASSIGN_OR_RETURN(v1::LabelUnitsRequest request, Next(*reader));
      SOM_ASSIGN_OR_RETURN(const LabelMode mode, ModeOf(request));
      SOM_RETURN_IF_ERROR(PinRevision(store_, request));
      const HangUpWatch watch(*context);
      SOM_ASSIGN_OR_RETURN(const Query query, Begin(store_, request, watch.stop()));
      SOM_ASSIGN_OR_RETURN(const Table table, ReceiveTable(store_, query, request, *reader));
      SOM_ASSIGN_OR_RETURN(const Matches matches, query.Winners(table));
      SOM_ASSIGN_OR_RETURN(const Table classed, WithClasses(query, request.rows(), table));
      UnitLabels labels = som::LabelUnits(classed, matches, query.grid().units(), mode);
      if (labels.empty()) {
        return Invalid("no row has both a label and a value; name the label column with --label");
      }
      if (request.append()) labels = Joined(query.map().labels, labels);
      return Relabel(*context, request, query.map(), std::move(labels));
    });
  }

  grpc::Status EditUnitLabels(grpc::ServerContext* context, const v1::EditUnitLabelsRequest* given,
                              v1::Map* reply) override {
    return Respond(reply, [&]() -> absl::StatusOr<v1::Map> {
      v1::EditUnitLabelsRequest request = *given;
      SOM_ASSIGN_OR_RETURN(const LabelEdit edit, FromApi(request.edit()));
      SOM_RETURN_IF_ERROR(PinRevision(store_, request));
      SOM_ASSIGN_OR_RETURN(const auto projector, store_.maps.Open(request.map()));
      const Map& map = projector->map();
      SOM_ASSIGN_OR_RETURN(UnitLabels labels,
                           som::EditUnitLabels(map.labels, map.grid.units(), edit));
      return Relabel(*context, request, map, std::move(labels));
    });
  }

  grpc::Status ListUnitLabels(grpc::ServerContext*, const v1::MapName* request,
                              grpc::ServerWriter<v1::UnitLabels>* writer) override {
    return Serve([&]() -> absl::Status {
      SOM_ASSIGN_OR_RETURN(const auto projector, store_.maps.Open(request->name()));
      return SendLabels(projector->map(), *writer);
    });
  }

  grpc::Status LabelRows(grpc::ServerContext* context,
                         grpc::ServerReader<v1::LabelRowsRequest>* reader,
                         v1::Dataset* reply) override {
    return Respond(reply, [&]() -> absl::StatusOr<v1::Dataset> {
      SOM_ASSIGN_OR_RETURN(const v1::LabelRowsRequest request, Next(*reader));
      SOM_ASSIGN_OR_RETURN(const LabelMode mode, ModeOf(request));
      SOM_RETURN_IF_ERROR(store_.datasets.CheckNew(request.dataset(), request.request_id()));
      const HangUpWatch watch(*context);
      SOM_ASSIGN_OR_RETURN(const Query query, Begin(store_, request, watch.stop()));
      SOM_ASSIGN_OR_RETURN(Table table, ReceiveTable(store_, query, request, *reader));
      SOM_ASSIGN_OR_RETURN(const Matches matches, query.Winners(table));
      SOM_ASSIGN_OR_RETURN(table, som::LabelRows(table, matches, query.map().labels, mode));
      SOM_RETURN_IF_ERROR(CheckWanted(*context));
      return store_.datasets.Add(request.dataset(), table, request.request_id());
    });
  }

  grpc::Status EditRowLabels(grpc::ServerContext* context,
                             grpc::ServerReader<v1::EditRowLabelsRequest>* reader,
                             v1::Dataset* reply) override {
    return Respond(reply, [&]() -> absl::StatusOr<v1::Dataset> {
      SOM_ASSIGN_OR_RETURN(const v1::EditRowLabelsRequest request, Next(*reader));
      SOM_ASSIGN_OR_RETURN(const LabelEdit edit, FromApi(request.edit()));
      SOM_RETURN_IF_ERROR(store_.datasets.CheckNew(request.dataset(), request.request_id()));
      SOM_ASSIGN_OR_RETURN(const Upload upload, Receive(store_, request, *reader));
      SOM_ASSIGN_OR_RETURN(Table table, upload.ToTable());
      SOM_ASSIGN_OR_RETURN(table, som::EditRowLabels(table, edit, request.column()));
      SOM_RETURN_IF_ERROR(CheckWanted(*context));
      return store_.datasets.Add(request.dataset(), table, request.request_id());
    });
  }

 private:
  template <typename Request>
  absl::StatusOr<v1::Map> Relabel(const grpc::ServerContext& context, const Request& request,
                                  Map map, UnitLabels labels) {
    map.labels = std::move(labels);
    SOM_RETURN_IF_ERROR(CheckWanted(context));
    return store_.maps.AddRelabelled(request.map(), map, request.request_id());
  }

  Store& store_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeLabelService(Store& store) {
  return std::make_unique<LabelService>(store);
}

}  // namespace som::server
