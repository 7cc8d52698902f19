#include "core/plot/show.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "core/data/text.h"
#include "core/plot/plot.h"

namespace som::plot {
namespace {

template <typename E>
absl::StatusOr<E> Choose(const std::string& word, const char* what) {
  if (const std::optional<E> found = EnumFromName<E>(word)) return *found;
  const auto names = NamesOf(E{});
  return Invalid("--show: %s is not %s; choose from %s", Quote(word), what,
                 absl::StrJoin(std::vector<std::string>(names.begin(), names.end()), ", "));
}

bool TakesColumns(Kind kind) {
  return kind <= Kind::kComponents || kind == Kind::kProfiles || kind >= Kind::kPrototypes;
}

}  // namespace

bool Show::Has(Overlay overlay) const { return std::ranges::binary_search(overlays, overlay); }

absl::StatusOr<Show> ParseShow(const std::string& text) {
  const size_t colon = text.find(':');
  const std::vector<std::string> words = absl::StrSplit(text.substr(0, colon), '+');
  Show show;
  SOM_ASSIGN_OR_RETURN(show.kind, Choose<Kind>(words[0], "a kind of panel"));

  if (words.size() > 1 && !IsOnCells(show.kind)) {
    return Invalid("--show: %s is not drawn on the map's cells, so it takes no overlay",
                   NameOf(show.kind));
  }
  std::set<Overlay> overlays;
  if (const auto own = EnumFromName<Overlay>(words[0])) overlays.insert(*own);
  if (show.kind == Kind::kClusters) overlays.insert(Overlay::kBorders);
  for (size_t i = 1; i < words.size(); ++i) {
    SOM_ASSIGN_OR_RETURN(const Overlay overlay, Choose<Overlay>(words[i], "an overlay"));
    overlays.insert(overlay);
  }
  show.overlays.assign(overlays.begin(), overlays.end());
  if (show.Has(Overlay::kLabels) && show.Has(Overlay::kFrequencies)) {
    return Invalid("--show: labels and frequencies would cover each other; give each a panel");
  }

  if (colon == std::string::npos) return show;
  if (!TakesColumns(show.kind)) return Invalid("--show: %s takes no columns", NameOf(show.kind));
  if (std::ranges::count(text, ',') >= kMaxPanels) {
    return Invalid("--show names more than %d columns", kMaxPanels);
  }
  show.columns = absl::StrSplit(text.substr(colon + 1), ',');
  return show;
}

}  // namespace som::plot
