#include "tests/core/io/fixtures.h"

namespace som::testing {

absl::StatusOr<Table> TryRead(const std::string& content, const ReadOptions& options,
                              const FeatureSpace* features) {
  return ReadTable(OwnBytes(content), options, features);
}

Table Read(const std::string& content, const ReadOptions& options, const FeatureSpace* features) {
  const absl::StatusOr<Table> table = TryRead(content, options, features);
  EXPECT_TRUE(table.ok()) << table.status() << "\n" << content.substr(0, 200);
  return table.value_or(Table());
}

std::string Refusal(const std::string& content, const ReadOptions& options,
                    const FeatureSpace* features) {
  const absl::StatusOr<Table> table = TryRead(content, options, features);
  if (table.ok()) return "accepted as " + Show(*table).substr(0, 200);
  return absl::IsInvalidArgument(table.status()) ? std::string{table.status().message()}
                                                 : "wrong status code";
}

std::string Show(const Table& table) {
  std::string shown;
  for (size_t j = 0; j < table.columns().size(); ++j) {
    const Column& column = table.columns()[j];
    shown += (j > 0 ? " " : "") + column.name + ":" + NameOf(column.role);
    const TextColumn cells = table.AsText(j);
    const char* quote = column.text ? "'" : "";
    for (size_t row = 0; row < cells.codes.size(); ++row) {
      absl::StrAppendFormat(&shown, "%c%s%s%s", row == 0 ? '=' : '|', quote,
                            cells.levels[cells.codes[row]], quote);
    }
  }
  return shown;
}

std::string Written(absl::FunctionRef<absl::Status(ByteSink)> write) {
  std::string content;
  const absl::Status status = write([&](std::string_view piece) {
    content += piece;
    return absl::OkStatus();
  });
  EXPECT_TRUE(status.ok()) << status;
  return content;
}

Map SmallMap() {
  Map map{.grid = Grid::Create({.size = {2, 3}, .lattice = Lattice::kRect}).value(),
          .codebook = Matrix(6, 2),
          .features = {{"body mass", "age"}, {{{NormalizeMethod::kVar, {1e9, 2}}}, {}}},
          .neighborhood = {NeighborhoodKind::kBubble}};
  for (int unit = 0; unit < 6; ++unit) {
    map.codebook(unit, 0) = 0.25F * unit;
    map.codebook(unit, 1) = 10.0F + unit;
  }
  return map;
}

}  // namespace som::testing
