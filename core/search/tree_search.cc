#include "core/search/tree_search.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

#include "core/base/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/search/tree_search.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

#include "core/search/contenders-inl.h"
#include "core/search/score-inl.h"
#include "core/search/select-inl.h"

HWY_BEFORE_NAMESPACE();
namespace som::HWY_NAMESPACE {
namespace {

// Searches one group of rows after another:
//   1. The tiles that the picks suggest give each row a limit on its winner's score.
//   2. From the top of the tree down, the balls that no row can reach within its limit drop out.
//   3. The tiles that remain are scored, and the units within the limit contend.
// Where scores bound the truth from both sides, they give the limit and mostly leave one contender.
// Where they bound it only from below, limits come from weighing units on all their columns.
class GroupSearch {
 public:
  GroupSearch(const TileTree& tree, const Query& query)
      : tree_(tree),
        frame_(tree.frame()),
        query_(query),
        units_(tree.levels()[0]),
        scores_(kGroup * units_.count * kTile),
        places_((units_.count + 1) * kTile),
        lists_(3, RoundUp(units_.count, kTile) + kTile),
        contenders_(kGroup, Contenders(tree, query.k)) {
    std::iota(lists_.row(0).begin(), lists_.row(0).end(), 0);
  }

  void Find(std::span<const Pick> picks, Match* out) {
    Load(picks);
    const bool two_sided = tree_.bounds_above() &&
                           query_.k <= static_cast<int>(hn::Lanes(FloatTag())) &&
                           (group_.gaps.empty() || frame_.measure().metric != Metric::kCosine);
    if (!two_sided) {
      for (size_t r = 0; r < picks.size(); ++r) Begin(r);
    }
    std::span<const int32_t> list = AllTiles(tree_.levels().size() - 1);
    if (tree_.levels().size() > 1 && tree_.bounds_below()) {
      list = Descend(list, FirstReach(picks, two_sided));
    }
    const MatrixView scores = tree_.bounds_below() ? ScoreTiles(0, list) : MatrixView();
    for (size_t r = 0; r < picks.size(); ++r, out += query_.k) {
      if (HWY_UNLIKELY(!searchable_[r])) {
        FindWithoutScores(r, out);
      } else if (two_sided) {
        FindByScores(r, scores.row(r), list, out);
      } else {
        FindByWeighing(r, scores.row(r), list, out);
      }
    }
  }

  void Guess(std::span<Pick> picks) {
    Load(picks);
    const MatrixView scores = ScoreTiles(1, AllTiles(1));
    for (size_t r = 0; r < picks.size(); ++r)
      picks[r].tile = LowestScores(scores.row(r)).Take().place;
  }

  int64_t work() const {
    const int64_t vectors = CeilDiv(frame_.features(), kTile);
    int64_t work = scored_tiles_ * (frame_.words() + 10);
    for (const Contenders& each : contenders_) {
      work += each.estimates() * (3 * vectors + 60) + each.exact_distances() * (12 * vectors + 80);
    }
    return work;
  }

 private:
  std::span<const int32_t> AllTiles(size_t level) const {
    return lists_.row(0).first(tree_.levels()[level].count);
  }

  static int32_t SlotAt(std::span<const int32_t> list, uint32_t place) {
    return list[place / kTile] * kTile + place % kTile;
  }

  int32_t UnitAt(std::span<const int32_t> list, int32_t place) const {
    return tree_.unit_of_slot()[SlotAt(list, place)];
  }

  HWY_INLINE void Load(std::span<const Pick> picks) {
    int32_t most_gaps = 0;
    SOM_UNROLL for (size_t r = 0; r < kGroup; ++r) {
      const int32_t row = picks[std::min(r, picks.size() - 1)].row;
      const VectorInfo& info = query_.encoded.info[row];
      rows_[r] = &query_.rows(row, 0);
      group_.words[r] = &query_.encoded.words(row, 0);
      group_.scales[r] = info.scale;
      bases_[r] = info.base;
      gap_counts_[r] = info.gaps;
      searchable_[r] = tree_.bounds_below() && info.gaps != VectorInfo::kUnbounded &&
                       info.gaps < frame_.features();
      most_gaps = std::max(most_gaps, searchable_[r] ? info.gaps : 0);
    }
    size_ = std::ssize(picks);
    group_.gaps = {};
    if (most_gaps > 0 && frame_.squared()) ListGaps(most_gaps);
  }

  void ListGaps(int32_t most_gaps) {
    const FloatTag tag;
    const int64_t features = frame_.features();
    gaps_.assign(most_gaps * kGroup, features);
    columns_.resize(features + kTile);
    for (int r = 0; r < kGroup; ++r) {
      if (!searchable_[r] || gap_counts_[r] == 0) continue;
      int32_t count = 0;
      for (int64_t j = 0; j < features; j += hn::Lanes(tag)) {
        const auto missing = hn::IsNaN(LoadFirst(tag, rows_[r] + j, features - j));
        count += AppendPlaces(missing, j, &columns_[count]);
      }
      for (int32_t i = 0; i < count; ++i) gaps_[i * kGroup + r] = columns_[i];
      if (frame_.measure().metric != Metric::kCosine) continue;
      // On the known columns a unit is shorter than 1, and that shortfall is no part of the angle.
      const std::vector<float>& shares = tree_.gap_tables().largest_share;
      double lost = 0;
      for (int32_t i = 0; i < count; ++i) lost += shares[columns_[i]];
      bases_[r] -= std::pow(1 - std::sqrt(std::max(0.0, 1 - lost)), 2) * 1.001 + 1e-6;
    }
    group_.gaps = gaps_;
  }

  HWY_INLINE MatrixView ScoreTiles(size_t level, std::span<const int32_t> list) {
    scored_tiles_ += std::ssize(list) * size_;
    return Score(tree_, level, list, group_, scores_.data());
  }

  // Takes the k lowest scores, and gives a score less the row's base that their truths are within.
  HWY_INLINE float TakeLimit(int r, LowestScores& lowest, std::span<const int32_t> list,
                             int32_t& last_place) const {
    float limit = -kNoLimit;
    for (int i = 0; i < query_.k; ++i) {
      const auto [score, place] = lowest.Take();
      last_place = place;
      const float slack = frame_.Slack(units_.bases[SlotAt(list, place)]);
      limit = std::max(limit, score < kNoLimit ? score + slack : kNoLimit);
    }
    return limit + frame_.Slack(bases_[r]);
  }

  void Begin(int r) {
    contenders_[r].Reset(rows_[r], gap_counts_[r] != 0);
    seeds_[r].clear();
  }

  HWY_INLINE bool IsSeed(int r, int32_t unit) const {
    return std::ranges::find(seeds_[r], unit) != seeds_[r].end();
  }

  // Weighs the units with the lowest scores first, since that lowers the limit the most.
  void WeighSeeds(int r, std::span<const float> scores, std::span<const int32_t> list) {
    LowestScores lowest(scores);
    for (int i = 0; i < query_.k; ++i) {
      const auto [score, place] = lowest.Take();
      if (score + bases_[r] > contenders_[r].limit()) return;
      if (IsSeed(r, UnitAt(list, place))) continue;
      seeds_[r].push_back(UnitAt(list, place));
      contenders_[r].Weigh(seeds_[r].back());
    }
  }

  HWY_INLINE Reach FirstReach(std::span<const Pick> picks, bool two_sided) {
    std::array<int32_t, kGroup> tiles;
    size_t count = 0;
    for (const Pick& pick : picks) {
      if (std::find(tiles.begin(), tiles.begin() + count, pick.tile) == tiles.begin() + count) {
        tiles[count++] = pick.tile;
      }
    }
    const std::span<const int32_t> list(tiles.data(), count);
    const MatrixView scores = ScoreTiles(0, list);
    Reach reach;
    for (int r = 0; r < kGroup; ++r) {
      const bool wanted = r < size_ && searchable_[r];
      float limit = 0;
      if (two_sided) {
        LowestScores lowest(scores.row(r));
        int32_t place = 0;
        limit = TakeLimit(r, lowest, list, place) + bases_[r];
      } else if (wanted) {
        WeighSeeds(r, scores.row(r), list);
        limit = contenders_[r].limit();
      }
      reach.distances[r] = (frame_.squared() ? std::sqrt(std::max(0.0F, limit)) : limit) * 1.00001F;
      reach.bases[r] = wanted ? bases_[r] : kNoLimit;
      if (!wanted) reach.distances[r] = 0;
    }
    return reach;
  }

  HWY_INLINE std::span<const int32_t> Descend(std::span<const int32_t> list, const Reach& reach) {
    for (size_t level = tree_.levels().size() - 1; level > 0; --level) {
      list = ReachableBalls(ScoreTiles(level, list), list, tree_.levels()[level].radii.data(),
                            reach, frame_.squared(), &lists_(1 + level % 2, 0));
    }
    return list;
  }

  HWY_INLINE void FindByScores(int r, std::span<const float> scores, std::span<const int32_t> list,
                               Match* out) {
    LowestScores lowest(scores);
    int32_t place = 0;
    const float limit = TakeLimit(r, lowest, list, place);
    if (HWY_LIKELY(query_.k == 1 && !query_.distances && !lowest.AnyOther(limit))) {
      out->unit = UnitAt(list, place);
    } else {
      SettleUpTo(r, scores, list, limit, out);
    }
  }

  HWY_NOINLINE void SettleUpTo(int r, std::span<const float> scores, std::span<const int32_t> list,
                               float limit, Match* out) {
    Begin(r);
    for (const int32_t place : PlacesUpTo(scores, limit, places_.data())) {
      contenders_[r].Admit(UnitAt(list, place));
    }
    contenders_[r].Settle(query_.distances, out);
  }

  HWY_NOINLINE void FindByWeighing(int r, std::span<const float> scores,
                                   std::span<const int32_t> list, Match* out) {
    Contenders& contenders = contenders_[r];
    WeighSeeds(r, scores, list);
    for (const int32_t place : PlacesUpTo(scores, contenders.limit() - bases_[r], places_.data())) {
      const int32_t unit = UnitAt(list, place);
      if (scores[place] + bases_[r] <= contenders.limit() && !IsSeed(r, unit))
        contenders.Weigh(unit);
    }
    contenders.Settle(query_.distances, out);
  }

  HWY_NOINLINE void FindWithoutScores(int r, Match* out) {
    if (gap_counts_[r] == frame_.features()) {
      std::fill_n(out, query_.k, Match{kNoUnit, NAN});
      return;
    }
    Begin(r);
    for (int32_t unit = 0; unit < tree_.codebook().rows(); ++unit) contenders_[r].Admit(unit);
    contenders_[r].Settle(true, out);
  }

  const TileTree& tree_;
  const Frame& frame_;
  const Query& query_;
  const Tiles& units_;
  int64_t scored_tiles_ = 0;

  // The group in hand. Places beyond its size repeat its last row.
  int64_t size_ = 0;
  Group group_{};
  std::array<const float*, kGroup> rows_{};
  std::array<float, kGroup> bases_{};
  std::array<int32_t, kGroup> gap_counts_{};
  std::array<bool, kGroup> searchable_{};
  std::array<std::vector<int32_t>, kGroup> seeds_;

  Buffer<float> scores_;
  Buffer<int32_t> places_;
  MatrixOf<int32_t> lists_;  // All tiles, and two lists that the levels take in turn.
  std::vector<int32_t> gaps_;
  std::vector<int32_t> columns_;
  std::vector<Contenders> contenders_;
};

HWY_INLINE void PrefetchBytes(const void* first, size_t bytes) {
  const char* data = static_cast<const char*>(first);
  for (size_t at = 0; at < bytes; at += 64) hwy::Prefetch(data + at);
  hwy::Prefetch(data + bytes - 1);
}

}  // namespace

int64_t Search(const TileTree& tree, const Query& query, std::span<const Pick> picks,
               MatchSink sink) {
  constexpr int64_t kBatch = kMostPicksForSink;
  constexpr int64_t kAhead = 2 * kGroup;
  const int64_t count = std::ssize(picks);
  const bool reads_rows = query.distances || !tree.bounds_above();
  GroupSearch search(tree, query);
  auto matches = Matches::Uninitialized(std::min(kBatch, count), query.k);
  for (int64_t begin = 0; begin < count; begin += kBatch) {
    const int64_t end = std::min(count, begin + kBatch);
    for (int64_t first = begin; first < end; first += kGroup) {
      for (int64_t i = first + kAhead; i < std::min(count, first + kAhead + kGroup); ++i) {
        const int32_t row = picks[i].row;
        hwy::Prefetch(&query.encoded.info[row]);
        PrefetchBytes(&query.encoded.words(row, 0), query.encoded.words.cols() * sizeof(uint32_t));
        if (reads_rows) PrefetchBytes(&query.rows(row, 0), query.rows.cols() * sizeof(float));
      }
      search.Find(picks.subspan(first, std::min<int64_t>(kGroup, end - first)),
                  &matches(first - begin, 0));
    }
    sink(picks.subspan(begin, end - begin), matches.view().Slice(0, end - begin));
  }
  return search.work();
}

void Guess(const TileTree& tree, const Query& query, std::span<Pick> picks) {
  GroupSearch search(tree, query);
  for (size_t first = 0; first < picks.size(); first += kGroup) {
    search.Guess(picks.subspan(first, std::min<size_t>(kGroup, picks.size() - first)));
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
  HWY_DYNAMIC_DISPATCH(Guess)(tree, query, picks);
}

}  // namespace som
#endif
