#include "core/data/text_column_builder.h"

#include <algorithm>
#include <bit>
#include <string>

#include "absl/hash/hash.h"

namespace som {
namespace {

uint32_t HashOf(std::string_view text) {
  return absl::Hash<absl::string_view>()({text.data(), text.size()});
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
