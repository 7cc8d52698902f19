#include "core/io/archive.h"

#include <cmath>

#include "core/io/container.h"
#include "tests/core/io/fixtures.h"
#include "tests/core/support/synthetic.h"

namespace som::testing {
namespace {

std::string Saved(const Table& table) {
  return Written([&](ByteSink sink) { return SaveTable(table, sink); });
}

std::string Saved(const Map& map) {
  return Written([&](ByteSink sink) { return SaveMap(map, sink); });
}

Table Mixed() { return Read("who,µ,w,k\nann,0.1,1,u\nbob,,2,\n", {.roles = {.weight = "w"}}); }

TEST(Archive, KeepsATableWhole) {
  for (const Table& table : {Mixed(), Read("1,2\n3,4\n"), Table()}) {
    const Table loaded = LoadTable(OwnBytes(Saved(table))).value();
    EXPECT_EQ(Show(loaded), Show(table));
    EXPECT_EQ(loaded.numbers().index(), table.numbers().index());
  }
}

TEST(Archive, KeepsAMapWhole) {
  Map map = SmallMap();
  map.grid = Grid::Create({{2, 3}, Lattice::kHexa, Shape::kToroid, GridMetric::kManhattan}).value();
  map.measure = {Metric::kManhattan, {0.5, 2}};
  map.clusters = {0, 1, 0, 2, 2, 1};
  map.distance_quantiles = {0, 1, 1, 7};
  map.outlying_units = {1, 5};
  EXPECT_EQ(LoadMap(OwnBytes(Saved(map))).value(), map);
}

TEST(Archive, RefusesAMapWhosePartsDoNotFit) {
  const std::vector<void (*)(Map&)> faults = {
      [](Map& map) {
        map.clusters = {0, 1};
      },
      [](Map& map) { map.clusters = {0, 0, 0, 0, 0, -1}; },
      [](Map& map) { map.clusters = {0, 0, 0, 0, 0, 2}; },
      [](Map& map) {
        map.distance_quantiles = {2, 1};
      },
      [](Map& map) {
        map.distance_quantiles = {0, kGap};
      },
      [](Map& map) { map.outlying_units = {6}; },
      [](Map& map) {
        map.outlying_units = {3, 3};
      },
      [](Map& map) {
        map.snapshots = {{1, Matrix(6, 2, INFINITY)}};
      },
      [](Map& map) {
        map.snapshots = {{2, map.codebook}, {1, map.codebook}};
      }};
  for (size_t i = 0; i < faults.size(); ++i) {
    Map map = SmallMap();
    faults[i](map);
    EXPECT_FALSE(Validate(map).ok()) << i;
  }
}

TEST(Archive, KeepsARecordOnlyIfItFitsTheMap) {
  const auto load = [](const MapRecord& record) -> absl::StatusOr<MapRecord> {
    const Bytes file =
        OwnBytes(Written([&](ByteSink sink) { return SaveMap(SmallMap(), sink, record); }));
    MapRecord loaded;
    SOM_RETURN_IF_ERROR(LoadMap(file, &loaded).status());
    return loaded;
  };
  EXPECT_THAT(load({.hits = {1, 2, 3, 4, 5, 0}}).value().hits,
              ::testing::ElementsAre(1, 2, 3, 4, 5, 0));
  EXPECT_TRUE(absl::IsDataLoss(load({.hits = {1, 2}}).status()));
  EXPECT_TRUE(absl::IsDataLoss(load({.hits = {1, 2, 3, 4, 5, -1}}).status()));
  EXPECT_TRUE(absl::IsDataLoss(load({.hits = std::vector(6, int64_t{1} << 62)}).status()));
  EXPECT_TRUE(absl::IsDataLoss(load({.epochs = {1, 2}}).status()));
}

TEST(Archive, NumbersAreNeverCopied) {
  const Table table = CloudTable({.rows = 100, .cols = 3});
  const MatrixView numbers = std::get<MatrixView>(table.numbers());
  bool sent_in_place = false;
  const auto watch = [&](std::string_view piece) {
    sent_in_place |= piece.data() == BytesOf(numbers.values()).data();
    return absl::OkStatus();
  };
  ASSERT_TRUE(SaveTable(table, watch).ok());
  EXPECT_TRUE(sent_in_place);

  const Bytes file = OwnBytes(Saved(table));
  const Table loaded = LoadTable(file).value();
  const std::string_view bytes = BytesOf(std::get<MatrixView>(loaded.numbers()).values());
  EXPECT_EQ(bytes.data(), file.view.data() + file.view.find(bytes));
  EXPECT_EQ(file.view.find(bytes) % 64, 0);
}

TEST(Archive, LoadsFromAnyAddress) {
  Bytes file = OwnBytes("?" + Saved(Mixed()));
  file.view.remove_prefix(1);
  EXPECT_EQ(Show(LoadTable(file).value()), Show(Mixed()));
}

TEST(Archive, NoticesEveryCutAndEveryChangedByte) {
  const std::string file = Saved(Mixed());
  for (size_t at = 0; at < file.size(); ++at) {
    ASSERT_TRUE(absl::IsDataLoss(LoadTable(OwnBytes(file.substr(0, at))).status())) << at;
    std::string changed = file;
    changed[at] ^= 2;
    const bool in_version = at >= 8 && at < 12;
    ASSERT_EQ(LoadTable(OwnBytes(changed)).status().code(),
              in_version ? absl::StatusCode::kFailedPrecondition : absl::StatusCode::kDataLoss)
        << at;
  }
}

TEST(Archive, ChecksEveryBlockOfALargeFile) {
  std::string file = Saved(Table::FromMatrix(Matrix(1 << 20, 3, 1.0F)).value());
  EXPECT_TRUE(LoadTable(OwnBytes(file)).ok());
  file[9 << 20] ^= 1;
  EXPECT_TRUE(absl::IsDataLoss(LoadTable(OwnBytes(file)).status()));
}

TEST(Archive, RefusesTheOtherKind) {
  EXPECT_EQ(LoadMap(OwnBytes(Saved(Mixed()))).status(),
            absl::InvalidArgumentError("the file holds a \"table\", not a map"));
}

absl::StatusOr<Table> LoadHandMade(int64_t rows, const char* role) {
  ContainerWriter file("table");
  file.Set("rows", rows);
  file.Set("from_the_future", "ignored");
  file.AddStrings("names", {"a"});
  file.AddStrings("roles.names", {"label", role});
  file.Add<uint8_t>("roles", {1});
  file.Add<uint8_t>("is_text", {0});
  file.Add<float>("float32", {5, 6});
  file.AddStrings("levels", {});
  file.Add<uint32_t>("level_counts", {});
  file.Add<int32_t>("codes", {});
  return LoadTable(OwnBytes(Written([&](ByteSink sink) { return file.Write(sink); })));
}

TEST(Archive, GoesByNamesAndTrustsNoSize) {
  EXPECT_EQ(Show(LoadHandMade(2, "feature").value()), "a:feature=5|6");
  EXPECT_TRUE(absl::IsFailedPrecondition(LoadHandMade(2, "time").status()));
  EXPECT_TRUE(absl::IsDataLoss(LoadHandMade(3, "feature").status()));
}

}  // namespace
}  // namespace som::testing
