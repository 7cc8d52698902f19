#include "core/data/text_column_builder.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <iterator>
#include <string>

#include "absl/hash/hash.h"
#include "core/base/parallel.h"

namespace som {
namespace {

uint32_t HashOf(std::string_view text) {
  return absl::Hash<absl::string_view>()({text.data(), text.size()});
}

// Whether no text is a level of two parts. Each thread takes a share of the hashes, and keeps only
// those, so the answer may be a false no, about once in 2^64 pairs.
bool AreDisjoint(std::span<const TextColumn> parts, size_t levels) {
  std::vector<Buffer<uint64_t>> hashes(parts.size());
  ParallelFor(parts.size(), 1, [&](int64_t i, int64_t /*end*/) {
    hashes[i].resize(parts[i].levels.size());
    std::ranges::transform(parts[i].levels, hashes[i].begin(), [](const std::string& text) {
      return absl::Hash<std::string>()(text) | 1;
    });
  });
  const uint64_t shares = std::bit_floor<uint64_t>(std::min(ThreadCount(), 16));
  std::atomic<bool> disjoint = true;
  ParallelFor(shares, 1, [&](int64_t share, int64_t /*end*/) {
    Buffer<uint64_t> seen(std::bit_ceil(3 * levels / 2 / shares + 1024), 0);
    const uint64_t last = seen.size() - 1;
    size_t room = last;
    Buffer<uint64_t> own;
    for (const Buffer<uint64_t>& part : hashes) {
      // Picked out without a branch, which no processor could predict.
      own.resize(part.size());
      size_t count = 0;
      for (const uint64_t hash : part) {
        own[count] = hash;
        count += (hash >> 1 & (shares - 1)) == static_cast<uint64_t>(share);
      }
      for (size_t i = 0; i < count && disjoint.load(std::memory_order_relaxed); ++i) {
        __builtin_prefetch(&seen[own[std::min(i + 32, count - 1)] >> 8 & last]);
        uint64_t at = own[i] >> 8 & last;
        while (seen[at] != 0 && seen[at] != own[i]) at = (at + 1) & last;
        if (std::exchange(seen[at], own[i]) != 0 || --room == 0) disjoint = false;
      }
    }
  });
  return disjoint;
}

TextColumn JoinDisjoint(std::vector<TextColumn> parts, size_t levels, size_t rows) {
  TextColumn whole;
  whole.levels.reserve(levels);
  whole.codes.reserve(rows);
  for (TextColumn& part : parts) {
    const auto first = static_cast<int32_t>(whole.levels.size());
    for (const int32_t code : part.codes) whole.codes.push_back(first + code);
    std::ranges::move(part.levels, std::back_inserter(whole.levels));
    part = {};
  }
  return whole;
}

}  // namespace

void TextColumnBuilder::MakeRoom(size_t levels) {
  if (entries_.size() >= 2 * levels) return;
  for (const Entry entry : std::exchange(entries_, Buffer<Entry>(std::bit_ceil(2 * levels)))) {
    if (entry.code >= 0) Find(column_.levels[entry.code], entry.hash) = entry;
  }
}

TextColumnBuilder::Entry& TextColumnBuilder::Find(std::string_view text, uint32_t hash) {
  for (size_t at = hash;; ++at) {
    Entry& entry = entries_[at & (entries_.size() - 1)];
    if (entry.code < 0 || (entry.hash == hash && column_.levels[entry.code] == text)) return entry;
  }
}

template <typename Text>
int32_t TextColumnBuilder::CodeOf(Text&& text, uint32_t hash) {
  Entry& entry = Find(text, hash);
  if (entry.code < 0) {
    entry = {hash, static_cast<int32_t>(column_.levels.size())};
    column_.levels.emplace_back(std::forward<Text>(text));
  }
  return entry.code;
}

void TextColumnBuilder::Reserve(size_t rows) {
  MakeRoom(rows);
  column_.codes.reserve(rows);
}

int32_t TextColumnBuilder::CodeOf(std::string_view text) {
  MakeRoom(column_.levels.size() + 1);
  return CodeOf(text, HashOf(text));
}

TextColumn TextColumnBuilder::Join(std::vector<TextColumn> parts) {
  if (parts.size() == 1) return std::move(parts[0]);
  size_t most_levels = 0;
  size_t rows = 0;
  for (const TextColumn& part : parts) {
    most_levels += part.levels.size();
    rows += part.codes.size();
  }
  // Ids, which are the costly case, need no look-up by text.
  if (most_levels == rows && AreDisjoint(parts, most_levels)) {
    return JoinDisjoint(std::move(parts), most_levels, rows);
  }
  TextColumnBuilder builder;
  builder.MakeRoom(most_levels);
  builder.column_.levels.reserve(most_levels);
  builder.column_.codes.reserve(rows);
  for (TextColumn& part : parts) {
    // Hashing first lets each entry be fetched from memory well before it is needed.
    constexpr size_t kAhead = 16;
    std::vector<uint32_t> hashes(part.levels.size() + kAhead);
    std::ranges::transform(part.levels, hashes.begin(), HashOf);
    std::vector<int32_t> codes(part.levels.size());
    for (size_t i = 0; i < codes.size(); ++i) {
      __builtin_prefetch(&builder.entries_[hashes[i + kAhead] & (builder.entries_.size() - 1)]);
      codes[i] = builder.CodeOf(std::move(part.levels[i]), hashes[i]);
    }
    for (const int32_t code : part.codes) builder.column_.codes.push_back(codes[code]);
    part = {};
  }
  if (2 * builder.column_.levels.size() < most_levels) builder.column_.levels.shrink_to_fit();
  return std::move(builder).Finish();
}

}  // namespace som
