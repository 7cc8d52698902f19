#include "core/search/tree_search.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "core/base/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/search/tree_search.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

#include "core/search/contenders-inl.h"

HWY_BEFORE_NAMESPACE();
namespace som::HWY_NAMESPACE {
namespace {

// Searches one group of rows after another:
//   1. The tiles that the picks suggest give each row a limit on its winners' scores.
//   2. From the top of the tree down, the balls that no row can reach within its limit drop out.
//   3. The tiles that remain are scored, and the units within a limit contend.
//   4. Where that leaves a choice they are weighed, and where that does too, measured exactly.
// Scores on principal axes are only lower bounds, so there every limit comes from weighing.
class GroupSearch {
 public:
  GroupSearch(const TileTree& tree, const Query& query)
      : tree_(tree),
        frame_(tree.frame()),
        query_(query),
        on_axes_(frame_.method().axes > 0),
        group_(tree, query),
        contenders_(tree, query, group_) {}

  // Returns whether it needed the rows themselves, and not just their encodings.
  bool Find(std::span<const Pick> picks, Match* out) {
    group_.Load(picks);
    const bool weighed = tree_.bounds_anything() && Narrow(picks);
    const bool measure = query_.distances || !tree_.bounds_anything();
    for (int lane = 0; lane < std::ssize(picks); ++lane, out += query_.k) {
      out->unit = measure ? kNoUnit : contenders_.SoleUnit(lane);
      if (out->unit != kNoUnit) continue;
      if (query_.encoded.info[picks[lane].row].gaps == frame_.features()) {
        std::fill_n(out, query_.k, Match{kNoUnit, NAN});
      } else {
        contenders_.Settle(lane, out);
      }
    }
    return weighed || measure;
  }

  void Guess(std::span<Pick> picks, size_t level) {
    group_.Load(picks);
    const Scores scores = ScoreTiles(level, level == 0 ? FirstTiles(picks) : tree_.AllTiles(level));
    HWY_ALIGN int32_t slots[kLanes];
    hn::Store(LowestSlots(scores), IntTag(), slots);
    for (size_t i = 0; i < picks.size(); ++i) picks[i].slot = slots[i] * (level == 0 ? 1 : kTile);
  }

  int64_t work() const {
    return scored_tiles_ * kTile * (frame_.words() + 5) +
           contenders_.weighings() * (2 * frame_.features() + 40) +
           contenders_.measurings() * (frame_.features() + 100) * kLanes;
  }

 private:
  bool prunes() const { return tree_.levels().size() > 1; }

  HWY_INLINE bool Narrow(std::span<const Pick> picks) {
    contenders_.Clear();
    if (on_axes_) contenders_.PrepareToWeigh(group_.scored());
    Scores scores = ScoreTiles(0, FirstTiles(picks));
    SetLimits(scores);
    if (prunes()) {
      scores = ScoreTiles(0, ReachedTiles());
      if (!on_axes_) SetLimits(scores);
    }
    contenders_.Admit(scores, contenders_.limits());

    if (!on_axes_) {
      const LaneMask undecided = contenders_.Undecided();
      // Scores that are not squared were direct differences to begin with.
      if (!Any(undecided) || !frame_.squared()) return false;
      contenders_.PrepareToWeigh(undecided);
    }
    contenders_.Weigh();
    contenders_.Undecided();
    return true;
  }

  HWY_INLINE void SetLimits(const Scores& scores) {
    const Floats bases = group_.bases();
    const Floats kth = KthScore(scores, tree_.levels()[0].slacks.data(), query_.k) + bases;
    if (on_axes_) {
      // The units with the lowest scores are likely to give the lowest limits.
      contenders_.Admit(scores, hn::Min(kth, contenders_.limits()));
      contenders_.Weigh();
    } else {
      const auto [factor, floor] = frame_.slack();
      contenders_.Tighten(kth + hn::MulAdd(bases, Splat(factor), Splat(floor)));
    }
  }

  HWY_INLINE std::span<const int32_t> FirstTiles(std::span<const Pick> picks) {
    if (!prunes()) return tree_.AllTiles(0);
    int32_t* tiles = Reserve(lists_[0], kLanes + 1);
    size_t count = 0;
    for (const Pick& pick : picks) {
      const int32_t tile = static_cast<uint32_t>(pick.slot) / kTile;
      if (count > 0 && tile == tiles[count - 1]) continue;
      if (std::find(tiles, tiles + count, tile) == tiles + count) tiles[count++] = tile;
    }
    return {tiles, count};
  }

  HWY_INLINE std::span<const int32_t> ReachedTiles() {
    const Floats limits = hn::Max(contenders_.limits() + group_.shortfalls(), Splat(0));
    const Floats distances = (frame_.squared() ? hn::Sqrt(limits) : limits) * Splat(1.00001F);
    const Floats bases = hn::IfThenElse(group_.scored(), group_.bases(), Splat(kNoLimit));
    std::span<const int32_t> list = tree_.AllTiles(tree_.levels().size() - 1);
    for (size_t level = tree_.levels().size() - 1; level > 0; --level) {
      const Scores scores = ScoreTiles(level, list);
      const float* radii = tree_.levels()[level].radii.data();
      int32_t* out = Reserve(lists_[level % 2], list.size() * kTile);
      list = frame_.squared() ? ReachedBalls<true>(scores, radii, bases, distances, out)
                              : ReachedBalls<false>(scores, radii, bases, distances, out);
    }
    return list;
  }

  // The result holds until the next call.
  HWY_INLINE Scores ScoreTiles(size_t level, std::span<const int32_t> list) {
    scored_tiles_ += std::ssize(list);
    TileScores* out = Reserve(scores_, list.size());
    Score(tree_, level, list, group_, out);
    return {list, out};
  }

  const TileTree& tree_;
  const Frame& frame_;
  const Query& query_;
  bool on_axes_;
  Group group_;
  Contenders contenders_;
  Buffer<TileScores> scores_;
  std::array<std::vector<int32_t>, 2> lists_;  // The levels take them in turn.
  int64_t scored_tiles_ = 0;
};

HWY_INLINE void PrefetchBytes(const void* first, size_t bytes) {
  const char* data = static_cast<const char*>(first);
  for (size_t at = 0; at < bytes; at += 64) hwy::Prefetch(data + at);
  hwy::Prefetch(data + bytes - 1);
}

}  // namespace

int64_t Search(const TileTree& tree, const Query& query, std::span<const Pick> picks,
               MatchSink sink) {
  const int64_t count = std::ssize(picks);
  const size_t row_bytes = std::min<size_t>(256, query.rows.cols() * sizeof(float));
  GroupSearch search(tree, query);
  auto matches = Matches::Uninitialized(std::min(kMostPicksForSink, count), query.k);
  bool reads_rows = false;
  for (int64_t begin = 0; begin < count; begin += kMostPicksForSink) {
    const int64_t end = std::min(count, begin + kMostPicksForSink);
    for (int64_t first = begin; first < end; first += kLanes) {
      for (int64_t i = first + kLanes; i < std::min(count, first + 2 * kLanes); ++i) {
        const int32_t row = picks[i].row;
        hwy::Prefetch(&query.encoded.info[row]);
        PrefetchBytes(&query.encoded.words(row, 0), query.encoded.words.cols() * sizeof(uint32_t));
        if (reads_rows) PrefetchBytes(&query.rows(row, 0), row_bytes);
      }
      reads_rows = search.Find(picks.subspan(first, std::min<int64_t>(kLanes, end - first)),
                               &matches(first - begin, 0));
    }
    sink(picks.subspan(begin, end - begin), matches.view().Slice(0, end - begin));
  }
  return search.work();
}

void Guess(const TileTree& tree, const Query& query, std::span<Pick> picks, size_t level) {
  GroupSearch search(tree, query);
  for (size_t first = 0; first < picks.size(); first += kLanes) {
    search.Guess(picks.subspan(first, std::min<size_t>(kLanes, picks.size() - first)), level);
  }
}

}  // namespace som::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace som {

HWY_EXPORT(Search);
HWY_EXPORT(Guess);

int64_t SearchTree(const TileTree& tree, const Query& query, std::span<const Pick> picks,
                   MatchSink sink) {
  return HWY_DYNAMIC_DISPATCH(Search)(tree, query, picks, sink);
}

void GuessTiles(const TileTree& tree, const Query& query, std::span<Pick> picks) {
  HWY_DYNAMIC_DISPATCH(Guess)(tree, query, picks, 1);
}

void GuessSlots(const TileTree& tree, const Query& query, std::span<Pick> picks) {
  HWY_DYNAMIC_DISPATCH(Guess)(tree, query, picks, 0);
}

}  // namespace som
#endif
