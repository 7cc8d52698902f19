#include "core/search/tree_search.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <vector>

#include "core/base/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/search/tree_search.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

#include "core/search/clearances-inl.h"
#include "core/search/contenders-inl.h"

HWY_BEFORE_NAMESPACE();
namespace som::HWY_NAMESPACE {
namespace {

// Searches one group of rows after another:
//   1. The tiles that the rows' slots suggest give each row a limit on its winners' scores.
//   2. From the top of the tree down, the balls that no row can reach within its limit drop out.
//      While a codebook settles, the group's clearances from earlier passes do most of that.
//   3. The tiles that remain are scored, and the units within a limit contend.
//   4. Where that leaves a choice they are weighed, and where that does too, measured exactly.
// Scores on principal axes are only lower bounds, so there every limit comes from weighing.
class GroupSearch {
 public:
  GroupSearch(const TileTree& tree, Query query, RowPanels& panels)
      : tree_(tree),
        frame_(tree.frame()),
        query_(query),
        panels_(panels),
        on_axes_(frame_.method().axes > 0),
        remembers_(!query.tile_moves.empty() && panels.memory().rows() > 0),
        group_(tree, panels),
        contenders_(tree, query.k, group_, ahead_) {}

  // Searches the group at `first`, and returns the number of rows that it reports.
  HWY_INLINE int64_t Find(int64_t first, int32_t* rows, Match* matches) {
    group_.Load(first);
    const int64_t size = std::min<int64_t>(kLanes, panels_.size() - first);
    const bool measure = query_.report == Report::kMatches || !tree_.bounds_anything();
    // Groups that follow each other are alike in whether they need the rows themselves.
    const std::span<const int32_t> later = panels_.rows().subspan(first + kLanes);
    ahead_.Start(panels_.source(),
                 later.first(measure || weighed_ ? std::min<size_t>(kLanes, later.size()) : 0));
    weighed_ = tree_.bounds_anything() && Narrow(first);
    ahead_.Fetch(kLanes * frame_.features());

    const Ints earlier = hn::Load(IntTag(), group_.slots());
    const Ints sole =
        measure ? hn::Set(IntTag(), -1) : hn::Load(IntTag(), contenders_.sole_slots());
    HWY_ALIGN int32_t sole_slots[kLanes];
    hn::Store(sole, IntTag(), sole_slots);
    unsigned lanes = (1U << size) - 1;
    if (query_.report == Report::kNewWinners) {
      lanes &= MaskBits(hn::RebindMask(FloatTag(), sole != earlier));
    }
    int64_t count = 0;
    for (; lanes != 0; lanes &= lanes - 1, ++count, matches += query_.k) {
      const int lane = std::countr_zero(lanes);
      rows[count] = group_.row(lane);
      if (sole_slots[lane] >= 0) {
        matches->unit = tree_.unit_of_slot()[group_.slots()[lane] = sole_slots[lane]];
      } else if (panels_.gaps().count(rows[count]) == frame_.features()) {
        std::fill_n(matches, query_.k, Match{kNoUnit, NAN});
      } else {
        contenders_.Settle(lane, matches);
        group_.slots()[lane] = tree_.slot_of_unit()[matches->unit];
      }
    }
    return count;
  }

  void Guess(int64_t first) {
    group_.Load(first);
    size_t level = tree_.levels().size() - 1;
    for (std::span<const int32_t> tiles = tree_.AllTiles(level); level > 0; --level) {
      const Ints nearest =
          LowestSlots(ScoreTiles(level, tiles, Reserve(center_scores_, tiles.size())));
      hn::Store(nearest * hn::Set(IntTag(), kTile), IntTag(), group_.slots());
      if (level > 1) tiles = FirstTiles();
    }
  }

  int64_t work() const {
    return scored_tiles_ * kTile * (frame_.words() + 5) +
           contenders_.weighings() * (3 * frame_.features() + 600) +
           contenders_.measurings() * (frame_.features() + 100) * kLanes;
  }

 private:
  // Returns whether it had to weigh.
  HWY_INLINE bool Narrow(int64_t first) {
    contenders_.Clear();
    if (on_axes_) contenders_.PrepareToWeigh(group_.scored());
    const std::span<const int32_t> first_tiles = FirstTiles();
    Scores scores = ScoreTiles(0, first_tiles, Reserve(scores_, first_tiles.size()));
    SetLimits(scores);
    if (remembers_ || tree_.prunes()) {
      const Reach reach = CurrentReach();
      scores = remembers_ ? ScoreUnclearTiles(first_tiles.size(), reach, first / kLanes)
                          : ScoreFurther(first_tiles.size(), ReachedTiles(reach));
      SetLimits(scores);
    }
    if (query_.k == 1 && !on_axes_ && !weighed_ && contenders_.DecideOutright(scores)) return false;
    contenders_.Admit(scores, contenders_.limits());

    if (!on_axes_) {
      const LaneMask undecided = contenders_.Undecided();
      // Scores that are not squared were direct differences to begin with.
      if (!Any(undecided) || !frame_.squared()) return false;
      contenders_.PrepareToWeigh(undecided);
    }
    contenders_.Weigh(contenders_.limits());
    contenders_.Undecided();
    return true;
  }

  HWY_INLINE void SetLimits(const Scores& scores) {
    const Floats bases = group_.bases();
    const Floats kth = KthScore(scores, tree_.levels()[0].slacks.data(), query_.k) + bases;
    if (on_axes_) {
      // The units with the lowest scores are likely to give the lowest limits.
      const Floats most = hn::Min(kth - group_.shortfalls(), contenders_.limits());
      contenders_.Admit(scores, most);
      contenders_.Weigh(most);
    } else {
      const auto [factor, floor] = frame_.slack();
      contenders_.Tighten(kth + hn::MulAdd(bases, Splat(factor), Splat(floor)));
    }
  }

  HWY_INLINE std::span<const int32_t> FirstTiles() {
    if (!remembers_ && !tree_.prunes()) return tree_.AllTiles(0);
    int32_t* tiles = Reserve(tiles_, kLanes);
    const int32_t* slots = group_.slots();
    const Ints lane_tiles =
        hn::ShiftRight<std::countr_zero<unsigned>(kTile)>(hn::Load(IntTag(), slots));
    size_t count = 0;
    for (unsigned lanes = (1U << kLanes) - 1; lanes != 0; ++count) {
      tiles[count] = slots[std::countr_zero(lanes)] / kTile;
      lanes &= MaskBits(hn::RebindMask(FloatTag(), lane_tiles != hn::Set(IntTag(), tiles[count])));
    }
    return {tiles, count};
  }

  // The scores of the first tiles, and then of the others among `reached`.
  HWY_INLINE Scores ScoreFurther(size_t first_count, std::span<const int32_t> reached) {
    int32_t* tiles = Reserve(tiles_, kLanes + reached.size());
    std::fill_n(tiles + first_count, kLanes - first_count, -1);
    const Ints first_tiles = hn::LoadU(IntTag(), tiles);
    size_t count = first_count;
    for (const int32_t tile : reached) {
      tiles[count] = tile;
      count += hn::AllFalse(IntTag(), first_tiles == hn::Set(IntTag(), tile));
    }
    TileScores* scores = Reserve(scores_, count);
    ScoreTiles(0, {tiles + first_count, tiles + count}, scores + first_count);
    return {{tiles, count}, scores};
  }

  HWY_INLINE Reach CurrentReach() const {
    const Floats limits = hn::Max(contenders_.limits() + group_.shortfalls(), Splat(0));
    return {(frame_.squared() ? hn::Sqrt(limits) : limits) * Splat(1.00001F),
            hn::IfThenElse(group_.scored(), group_.bases(), Splat(kNoLimit))};
  }

  HWY_INLINE Scores ScoreUnclearTiles(size_t first_count, const Reach& reach, int64_t group) {
    Matrix& memory = panels_.memory();
    PrefetchBytes(&memory(std::min(group + 2, memory.rows() - 1), 0), memory.row(0).size_bytes());
    Clearances clearances(memory.row(group), reach, frame_.squared());
    int32_t* list = Reserve(lists_[0], query_.tile_moves.size() + kLanes);
    const std::span<const int32_t> runs = clearances.Shrink(query_.tile_moves, list);
    if (tree_.prunes()) {
      clearances.RaiseToBalls(ScoreTiles(1, runs, Reserve(center_scores_, runs.size())),
                              tree_.levels()[1].radii.data());
    }
    const Scores scores =
        ScoreFurther(first_count, clearances.UsedUp(tree_.levels()[0].count, list));
    clearances.Renew(scores);
    return scores;
  }

  HWY_INLINE std::span<const int32_t> ReachedTiles(const Reach& reach) {
    std::span<const int32_t> list = tree_.AllTiles(tree_.levels().size() - 1);
    for (size_t level = tree_.levels().size() - 1; level > 0; --level) {
      const Scores scores = ScoreTiles(level, list, Reserve(center_scores_, list.size()));
      const float* radii = tree_.levels()[level].radii.data();
      int32_t* out = Reserve(lists_[level % 2], list.size() * kTile);
      list = frame_.squared() ? ReachedBalls<true>(scores, radii, reach, out)
                              : ReachedBalls<false>(scores, radii, reach, out);
    }
    return list;
  }

  HWY_INLINE Scores ScoreTiles(size_t level, std::span<const int32_t> list, TileScores* out) {
    scored_tiles_ += std::ssize(list);
    Score(tree_, level, list, group_, ahead_, out);
    return {list, out};
  }

  const TileTree& tree_;
  const Frame& frame_;
  Query query_;
  RowPanels& panels_;
  bool on_axes_;
  bool remembers_;
  bool weighed_ = false;
  Lookahead ahead_;
  Group group_;
  Contenders contenders_;
  std::vector<int32_t> tiles_;
  Buffer<TileScores> scores_;
  Buffer<TileScores> center_scores_;
  std::array<std::vector<int32_t>, 2> lists_;  // The levels take them in turn.
  int64_t scored_tiles_ = 0;
};

}  // namespace

int64_t Search(const TileTree& tree, Query query, Positions positions, MatchSink sink) {
  const int64_t batch = std::clamp<int64_t>((1 << 14) / tree.frame().features(), kLanes, 256);
  GroupSearch search(tree, query, positions.panels);
  Buffer<int32_t> rows(batch + kLanes);
  auto matches =
      Matches::Uninitialized(std::min(batch + kLanes, positions.end - positions.begin), query.k);
  int64_t count = 0;
  for (int64_t first = positions.begin; first < positions.end; first += kLanes) {
    count += search.Find(first, &rows[count], matches.data() + count * query.k);
    if (count < batch && first + kLanes < positions.end) continue;
    sink(std::span(rows).first(count), matches.view().Slice(0, count));
    count = 0;
  }
  return search.work();
}

int GroupSize() { return kLanes; }

void Guess(const TileTree& tree, Positions positions) {
  GroupSearch search(tree, {}, positions.panels);
  for (int64_t first = positions.begin; first < positions.end; first += kLanes) {
    search.Guess(first);
  }
}

}  // namespace som::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace som {

HWY_EXPORT(Search);
HWY_EXPORT(GroupSize);
HWY_EXPORT(Guess);

namespace {

int64_t MemoryRows(int64_t rows) { return CeilDiv(rows, HWY_DYNAMIC_DISPATCH(GroupSize)()); }
int64_t MemoryColumns(const TileTree& tree) {
  return kPanel + RoundUp(tree.levels()[0].count, kTile);
}

}  // namespace

int64_t MemoryBytes(const TileTree& tree, int64_t rows) {
  return MemoryRows(rows) * MemoryColumns(tree) * sizeof(float);
}

Matrix EmptyMemory(const TileTree& tree, int64_t rows) {
  return {MemoryRows(rows), MemoryColumns(tree)};
}

int64_t SearchTree(const TileTree& tree, Query query, Positions positions, MatchSink sink) {
  return HWY_DYNAMIC_DISPATCH(Search)(tree, query, positions, sink);
}

void GuessSlots(const TileTree& tree, Positions positions) {
  HWY_DYNAMIC_DISPATCH(Guess)(tree, positions);
}

}  // namespace som
#endif
