#include "core/train/lvq.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "core/analysis/classify.h"

namespace som {
namespace {

class LvqRule final : public Rule {
 public:
  LvqRule(std::vector<Verdict> verdicts, std::vector<int32_t> row_classes)
      : verdicts_(std::move(verdicts)), row_classes_(std::move(row_classes)) {}

  int32_t Pull(int64_t row, double /*radius*/, double rate, LiveCodebook& codebook) override {
    const int32_t winner = codebook.Nearest(1)[0];
    const std::span<float> pulls = codebook.pulls();
    std::ranges::fill(pulls, 0.0F);
    pulls[winner] = static_cast<float>(verdicts_[winner].label == row_classes_[row] ? rate : -rate);
    return winner;
  }

  bool Repels() const override { return true; }
  bool LearnsFrom(int64_t row) const override { return row_classes_[row] != kNoClass; }

 private:
  std::vector<Verdict> verdicts_;
  std::vector<int32_t> row_classes_;
};

// Indices into `classes`. A class that is not among them gets the index past their end.
absl::StatusOr<std::vector<int32_t>> RowClasses(TextColumn column,
                                                const std::vector<std::string>& classes) {
  absl::flat_hash_map<std::string, int32_t> indices = {{"", kNoClass}};
  for (int32_t i = 0; i < std::ssize(classes); ++i) indices.emplace(classes[i], i);
  const auto unknown = static_cast<int32_t>(classes.size());
  std::vector<int32_t> of_level;
  of_level.reserve(column.levels.size());
  for (const std::string& level : column.levels) {
    of_level.push_back(indices.emplace(level, unknown).first->second);
  }
  if (std::ranges::all_of(of_level, [&](int32_t i) { return i == kNoClass || i == unknown; })) {
    return Invalid("no row has one of the map's classes; name their column with --label");
  }
  for (int32_t& code : column.codes) code = of_level[code];
  return std::move(column.codes);
}

}  // namespace

absl::Status CheckLvq(const Start& start, const Table& table) {
  const auto* map = std::get_if<Map>(&start);
  if (map == nullptr || !map->labels.classifies()) {
    return Invalid(
        "--algorithm lvq fine-tunes a labelled map; train one with --label, and give it as "
        "--init-from");
  }
  if (FindClassColumn(*map, table)) return absl::OkStatus();
  return Invalid("--algorithm lvq needs the rows' classes; name their column with --label");
}

absl::StatusOr<std::unique_ptr<Rule>> MakeLvqRule(const Map& map, const Table& table) {
  SOM_ASSIGN_OR_RETURN(
      std::vector<int32_t> row_classes,
      RowClasses(table.AsText(FindClassColumn(map, table).value_or(0)), map.labels.classes.names));
  Matches every_unit(map.grid.units(), 1);
  for (int32_t unit = 0; unit < map.grid.units(); ++unit) every_unit(unit, 0).unit = unit;
  SOM_ASSIGN_OR_RETURN(std::vector<Verdict> verdicts, Classify(map, every_unit));
  return std::make_unique<LvqRule>(std::move(verdicts), std::move(row_classes));
}

}  // namespace som
