#include "core/plot/subject.h"

#include <algorithm>
#include <numeric>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "core/analysis/autolabel.h"
#include "core/plot/lettering.h"

namespace som::plot {
namespace {

// A map can be labelled by other rows than it was trained on.
bool VotesFit(const UnitLabels& labels, const std::vector<int64_t>& hits) {
  if (!labels.classifies() || hits.empty()) return false;
  int64_t all = 0;
  for (size_t unit = 0; unit < hits.size(); ++unit) {
    const std::span<const int64_t> votes = labels.VotesOf(unit);
    const int64_t sum = std::accumulate(votes.begin(), votes.end(), int64_t{0});
    if (sum > hits[unit]) return false;
    all += sum;
  }
  return all > 0;
}

void ColorClasses(Subject& subject) {
  const LabelLists& classes = subject.labels.classes;
  std::vector<int64_t> counts(classes.names.size());
  for (size_t i = 0; i < classes.codes.size(); ++i) {
    counts[classes.codes[i]] += std::max<int64_t>(1, subject.labels.votes[i]);
  }
  subject.classes = Coloring(subject.labels.column, classes.names, counts, subject.palette);
  for (const std::string& name : classes.names) {
    subject.class_colors.push_back(subject.classes.Of(name));
  }
}

}  // namespace

absl::StatusOr<Subject> Subject::Of(const Projector& projector, const Context& context,
                                    Palette palette, bool place_rows) {
  const Map& map = projector.map();
  if (map.grid.units() > kMaxDrawnUnits) {
    return Invalid("the map has %d units, and a picture can show %d", map.grid.units(),
                   kMaxDrawnUnits);
  }
  Subject subject{map, context, palette, palette, Tiling(map)};
  subject.hits = context.training_hits;
  subject.labels = map.labels;
  const bool counts_rows = context.rows && !context.rows_are_training;
  if (counts_rows || (context.rows && place_rows)) {
    SOM_ASSIGN_OR_RETURN(subject.matches, projector.Project(*context.rows, 1));
  }
  UnitLabels of_rows;
  if (counts_rows) {
    subject.hits.assign(subject.units(), 0);
    for (const Match& match : subject.matches.values()) {
      if (match.unit != kNoUnit) ++subject.hits[match.unit];
    }
    if (context.class_column) {
      of_rows = Calibrate(*context.rows, *context.class_column, subject.matches, subject.units());
    }
    if (!of_rows.empty()) subject.labels = of_rows;
  }
  subject.votes_are_hits = VotesFit(counts_rows ? of_rows : map.labels, subject.hits);
  ColorClasses(subject);
  return subject;
}

Color Subject::Tint(int32_t unit) const {
  const int32_t code = labels.ClassOf(unit);
  if (code == kNoClass) return kBlank;
  return Mix(kPaper, class_colors[code], palette == Palette::kGrey ? 0.33 : 0.42);
}

std::string Subject::Description() const {
  constexpr std::array kShapes = {"sheet", "cylinder", "toroid"};
  const Grid& grid = map.grid;
  std::string text =
      !map.ordered ? "neural gas of " + Counted(units(), "unit")
      : tiling.is_chain()
          ? "chain of " + Counted(units(), "unit")
          : absl::StrCat(absl::StrReplaceAll(ToString(grid.spec().size), {{"x", " × "}}),
                         grid.is_hexa() ? " hexagonal " : " rectangular ",
                         kShapes[static_cast<size_t>(grid.spec().shape)]);
  absl::StrAppend(&text, " · ", Counted(map.codebook.cols(), "column"));
  if (!hits.empty()) {
    absl::StrAppend(&text, " · ", Counted(std::reduce(hits.begin(), hits.end()), "row"));
  }
  return text;
}

}  // namespace som::plot
