// The overlays that are text.

#include <algorithm>
#include <deque>
#include <set>

#include "absl/strings/str_cat.h"
#include "core/plot/overlays.h"

namespace som::plot {
namespace {

constexpr double kLeastFont = 5.5;
constexpr double kWantedFont = 6.3;
constexpr double kLineHeight = 1.12;
constexpr double kUsableWidth = 0.88;   // Of a cell.
constexpr double kUsableHeight = 0.74;  // A hexagon narrows beyond it.
constexpr double kMostWantedPitch = 50;
constexpr int32_t kMostLabelledCells = 5'000;
constexpr int32_t kMostRepeatedLabels = 150;  // A larger map does not grow to repeat a few names.
constexpr size_t kMostRegionsTried = 3'000;

const LabelLists& ListsOf(const Subject& subject, bool with_votes) {
  return with_votes ? subject.labels.classes : subject.labels.shown;
}

// A few long names go by their first words, if those tell them apart.
std::vector<std::string> BriefNames(std::span<const std::string> names) {
  constexpr size_t kLongName = 16;
  std::vector<std::string> words;
  for (const std::string& name : names)
    words.push_back(name.size() < kLongName ? name : name.substr(0, name.find(' ', 3)));
  const bool brief = names.size() <= kDistinctColors &&
                     std::set(words.begin(), words.end()).size() == names.size();
  return brief ? words : std::vector(names.begin(), names.end());
}

// The lines of a unit's cell, each a name and what follows it.
std::vector<std::pair<int32_t, std::string>> LinesOf(const Subject& subject, int32_t unit,
                                                     bool with_votes) {
  const LabelLists& lists = ListsOf(subject, with_votes);
  std::vector<std::pair<int32_t, std::string>> lines;
  const std::span<const int32_t> codes = lists.CodesOf(unit);
  for (size_t i = 0; i < codes.size() && lines.size() < 8; ++i) {
    if (lists.names[codes[i]].empty()) continue;
    lines.emplace_back(codes[i],
                       with_votes ? absl::StrCat("(", subject.labels.VotesOf(unit)[i], ")") : "");
  }
  return lines;
}

// At a font size of 1.
double WidestLine(const Subject& subject, bool with_votes) {
  const std::vector<std::string> names = BriefNames(ListsOf(subject, with_votes).names);
  double widest = 0;
  for (int32_t unit = 0; unit < subject.units(); ++unit) {
    for (const auto& [code, tail] : LinesOf(subject, unit, with_votes)) {
      widest = std::max(widest, TextWidth(names[code] + tail, {1}));
    }
  }
  return widest;
}

// Each unit's lines, cut to `width`. Nothing if the names would suffer too much.
std::optional<std::vector<std::vector<std::string>>> CellTexts(const Subject& subject,
                                                               bool with_votes, const Font& font,
                                                               double width) {
  const std::vector<std::string> names = BriefNames(ListsOf(subject, with_votes).names);
  const double room =
      width - (with_votes
                   ? TextWidth(absl::StrCat("(", std::ranges::max(subject.labels.votes), ")"), font)
                   : 0);
  std::vector<std::vector<std::string>> texts(subject.units());
  std::set<int32_t> codes;
  std::set<std::string> spellings;
  for (int32_t unit = 0; unit < subject.units(); ++unit) {
    for (const auto& [code, tail] : LinesOf(subject, unit, with_votes)) {
      const bool fits = TextWidth(names[code] + tail, font) <= width + 1e-6;
      const std::string name = fits ? names[code] : Shortened(names[code], font, room);
      // A few classes are better named once each than cut in every cell.
      if (!fits && !with_votes && !subject.classes.empty()) return std::nullopt;
      if (!fits && name.size() < std::string_view("abc…").size()) return std::nullopt;
      if (codes.insert(code).second && !spellings.insert(name).second) return std::nullopt;
      texts[unit].push_back(name + tail);
    }
  }
  return texts;
}

bool DrawInCells(const Stage& stage, bool with_votes) {
  const Subject& subject = stage.subject;
  if (subject.units() > kMostLabelledCells) return false;
  const double pitch = stage.place.pitch;
  const double width = kUsableWidth * pitch;
  const Font font{std::clamp(width / WidestLine(subject, with_votes), kLeastFont,
                             std::clamp(0.3 * pitch, 7.0, 10.0))};
  const auto most_lines = static_cast<size_t>(kUsableHeight * pitch / (kLineHeight * font.size));
  auto texts = most_lines == 0 ? std::nullopt : CellTexts(subject, with_votes, font, width);
  if (!texts) return false;
  for (int32_t unit = 0; unit < subject.units(); ++unit) {
    std::vector<std::string>& lines = (*texts)[unit];
    if (lines.size() > most_lines) {
      lines.resize(most_lines);
      lines.emplace_back("…");
    }
    // Cells of a U-matrix are smaller than the text, so it has no one ground.
    const bool halo = stage.grounds.empty();
    const Font inked{font.size, halo ? kInk : InkOn(stage.grounds[unit])};
    const double first = -0.5 * (std::min(lines.size(), most_lines) - 1.0);
    for (size_t i = 0; i < lines.size(); ++i) {
      // The ellipsis sits on the baseline, so it needs only half a line.
      const double down = (first + i - (i == most_lines ? 0.55 : 0)) * kLineHeight * font.size;
      stage.canvas.Text(lines[i], {stage.At(unit) + Point{0, down}, 0.5, 0, halo}, inked);
    }
  }
  return true;
}

// Gives each unit without a code that of the nearest one with a code, a few steps away at most, so
// that units without rows do not break a region up.
std::vector<int32_t> Spread(const Tiling& tiling, std::span<const int32_t> codes) {
  std::vector<int32_t> spread(codes.begin(), codes.end());
  std::deque<std::pair<int32_t, int>> front;
  for (size_t unit = 0; unit < codes.size(); ++unit) {
    if (codes[unit] >= 0) front.emplace_back(unit, 0);
  }
  const int reach = 1 + std::sqrt(codes.size()) / 20;
  for (; !front.empty() && front.front().second < reach; front.pop_front()) {
    const auto [unit, steps] = front.front();
    for (const Link& link : tiling.LinksOf(unit)) {
      if (spread[link.unit] >= 0) continue;
      spread[link.unit] = spread[unit];
      front.emplace_back(link.unit, steps + 1);
    }
  }
  return spread;
}

struct Region {
  int32_t code = 0;
  int64_t size = 0;   // Its units that have the code themselves.
  int32_t heart = 0;  // Of those, the one nearest their middle.
};

// Largest first.
std::vector<Region> RegionsOf(const Tiling& tiling, std::span<const int32_t> codes) {
  std::vector<int32_t> left = Spread(tiling, codes);
  std::vector<Region> regions;
  for (size_t seed = 0; seed < codes.size(); ++seed) {
    if (codes[seed] < 0 || left[seed] < 0) continue;
    const int32_t code = std::exchange(left[seed], -1);
    std::vector<int32_t> members = {static_cast<int32_t>(seed)};
    for (size_t i = 0; i < members.size(); ++i) {
      for (const Link& link : tiling.LinksOf(members[i])) {
        if (link.seam || left[link.unit] != code) continue;
        left[link.unit] = -1;
        members.push_back(link.unit);
      }
    }
    std::erase_if(members, [&](int32_t unit) { return codes[unit] < 0; });
    Point middle;
    for (const int32_t unit : members)
      middle = middle + tiling.Center(unit) * (1.0 / members.size());
    regions.push_back({code, std::ssize(members), std::ranges::min(members, {}, [&](int32_t unit) {
                         return Length(tiling.Center(unit) - middle);
                       })});
  }
  std::ranges::stable_sort(regions, std::greater(), &Region::size);
  return regions;
}

}  // namespace

void NameRegions(const Stage& stage, std::span<const int32_t> codes,
                 std::span<const std::string> names) {
  std::vector<Region> regions = RegionsOf(stage.subject.tiling, codes);
  regions.resize(std::min(regions.size(), kMostRegionsTried));
  const Font font{.size = names.size() > kDistinctColors ? 6.5 : 8.5};
  const double left = stage.place({}).x;
  const double width = stage.subject.tiling.extent().width * stage.place.pitch;
  std::vector<int64_t> largest(names.size());
  std::vector<Box> taken;
  for (const Region& region : regions) {
    // Specks of a name that is already on the map stay unnamed.
    if (4 * region.size < largest[region.code]) continue;
    const std::string text = Shortened(names[region.code], font, std::max(40.0, 0.45 * width));
    Box box = BoxAround(stage.At(region.heart), {TextWidth(text, font) + 3, 1.3 * font.size});
    box.left = std::max(left, std::min(box.left, left + width - box.width));
    if (std::ranges::any_of(taken, [&](const Box& other) { return other.Meets(box); })) continue;
    taken.push_back(box);
    largest[region.code] = std::max(largest[region.code], region.size);
    stage.canvas.Text(text, {box.center(), 0.5, 0, true}, font);
  }
}

std::string DrawLabels(const Stage& stage, bool with_votes) {
  const Subject& subject = stage.subject;
  if (DrawInCells(stage, with_votes)) return "";
  // Labels that spell out their counts differ from unit to unit, where classes do not.
  const LabelLists& lists = ListsOf(subject, subject.labels.classifies());
  std::vector<int32_t> codes(subject.units(), -1);
  for (int32_t unit = 0; unit < subject.units(); ++unit) {
    if (!lists.CodesOf(unit).empty()) codes[unit] = lists.CodesOf(unit)[0];
  }
  NameRegions(stage, codes, BriefNames(lists.names));
  return with_votes ? "No room for counts; regions are named" : "";
}

double PitchForLabels(const Subject& subject, bool with_votes) {
  const bool few_names = !with_votes && !subject.classes.empty();
  if (subject.units() > (few_names ? kMostRepeatedLabels : kMostLabelledCells)) return 0;
  return std::clamp(kWantedFont * WidestLine(subject, with_votes) / kUsableWidth,
                    with_votes ? 30.0 : 12.0, kMostWantedPitch);
}

}  // namespace som::plot
