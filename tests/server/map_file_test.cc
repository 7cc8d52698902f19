#include "server/convert/map_file.h"

#include "gtest/gtest.h"
#include "server/convert/summaries.h"

namespace som::server {
namespace {

WholeRevision Sound() {
  WholeRevision revision{.map = {.grid = Grid::Create({{1, 2}}).value(),
                                 .codebook = Matrix(2, 1),
                                 .features = {.normalizations = {{}}},
                                 .clusters = {0, 1}}};
  revision.past.summary = SummarizeBare(revision.map).value();
  revision.past.summary.set_name("plant");
  return revision;
}

absl::StatusOr<WholeRevision> ReadBack(absl::FunctionRef<absl::Status(ByteSink)> write) {
  std::string file;
  SOM_RETURN_IF_ERROR(write([&](std::string_view bytes) {
    file += bytes;
    return absl::OkStatus();
  }));
  return ReadMapFile(OwnBytes(file));
}

TEST(MapFile, RefusesAPastThatIsNotItsMaps) {
  const auto read_with = [](void (*change)(Past&)) {
    WholeRevision revision = Sound();
    change(revision.past);
    return ReadBack([&](ByteSink sink) { return WriteMapFile(revision.map, revision.past, sink); });
  };
  EXPECT_TRUE(read_with([](Past&) {}).ok());
  const std::vector<void (*)(Past&)> faults = {
      [](Past& past) { past.summary.mutable_clusters()->set_count(9); },
      [](Past& past) { past.summary.mutable_columns()->set_feature_count(9); },
      [](Past& past) { past.summary.mutable_options()->mutable_size()->set_rows(9); },
      [](Past& past) { past.summary.mutable_tuning()->set_chosen(9); },
      [](Past& past) { past.summary.set_name("\x1b[2J"); },
      [](Past& past) { past.summary.add_notes(std::string(2 << 20, 'x')); },
      [](Past& past) { past.history.add_epochs()->set_phase(-1); },
      [](Past& past) { past.hits.add_hits(1); }};
  for (size_t i = 0; i < faults.size(); ++i) {
    EXPECT_TRUE(absl::IsInvalidArgument(read_with(faults[i]).status())) << i;
  }
}

TEST(MapFile, TakesOneThatTheCoreSaved) {
  const Map map = Sound().map;
  const WholeRevision read = ReadBack([&](ByteSink sink) { return SaveMap(map, sink); }).value();
  EXPECT_EQ(read.map, map);
  EXPECT_EQ(read.past.summary.clusters().count(), 2);
}

}  // namespace
}  // namespace som::server
