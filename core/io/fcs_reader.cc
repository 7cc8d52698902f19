#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "core/base/parallel.h"
#include "core/data/roles.h"
#include "core/data/stains.h"
#include "core/data/text.h"
#include "core/io/cells.h"
#include "core/io/fcs.h"

namespace som {
namespace {

constexpr int64_t kMaxChannels = 100'000;

// How one channel's values are stored, and how they become linear.
struct Channel {
  bool is_integer = false;
  int bytes = 0;
  uint64_t mask = ~uint64_t{0};
  double decades_per_step = 0;  // 0 on a linear scale.
  double value_at_zero = 1;
  double gain = 1;

  bool fits_float() const {
    const bool is_short = is_integer ? bytes < 4 || mask < 1 << 24 : bytes == 4;
    return is_short && decades_per_step == 0 && gain == 1;
  }

  double Read(const char* stored, bool big_endian) const {
    uint64_t bits = 0;
    bytes == 4 ? std::memcpy(&bits, stored, 4) : std::memcpy(&bits, stored, bytes);
    if (big_endian) bits = __builtin_bswap64(bits) >> (64 - 8 * bytes);
    const double value = is_integer   ? static_cast<double>(bits & mask)
                         : bytes == 4 ? std::bit_cast<float>(static_cast<uint32_t>(bits))
                                      : std::bit_cast<double>(bits);
    if (decades_per_step > 0) return value_at_zero * std::pow(10, decades_per_step * value);
    return gain == 1 ? value : value / gain;
  }
};

struct Layout {
  std::vector<Column> columns;
  std::vector<Channel> channels;
  bool big_endian = false;
  int64_t event_bytes = 0;
  int64_t events = 0;
};

absl::Status Unusable(const FcsSegments& file, const std::string& key, const char* wanted) {
  const std::string value = file.ValueOf(key);
  return Invalid("the FCS keyword %s is %s, and must be %s", key,
                 value.empty() ? "absent" : Quote(value), wanted);
}

// `otherwise` unless `text` is a number above 0.
double Positive(std::string_view text, double otherwise) {
  const double value = CellReader().Read(text).value;
  return value > 0 && std::isfinite(value) ? value : otherwise;
}

absl::StatusOr<Channel> ReadChannel(const FcsSegments& file, int64_t number, bool is_time) {
  const auto key = [&](const char* suffix) { return absl::StrCat("$P", number, suffix); };
  const std::string type_key =
      file.ValueOf(key("DATATYPE")).empty() ? "$DATATYPE" : key("DATATYPE");
  const std::string type = Folded(file.ValueOf(type_key));
  if (type != "i" && type != "f" && type != "d") return Unusable(file, type_key, "I, F or D");
  const int64_t bits = ParseCount(file.ValueOf(key("B"))).value_or(0);
  if (type == "i" ? bits < 8 || bits > 64 || bits % 8 != 0 : bits != (type == "f" ? 32 : 64)) {
    return Unusable(file, key("B"), "the bits of a float, or of 1 to 8 whole bytes");
  }
  Channel channel{.is_integer = type == "i", .bytes = static_cast<int>(bits / 8)};
  if (!is_time) channel.gain = Positive(file.ValueOf(key("G")), 1);
  if (!channel.is_integer) return channel;

  const double range = Positive(file.ValueOf(key("R")), 0);
  if (range > 1 && range < 0x1p63) {
    channel.mask = std::bit_ceil(static_cast<uint64_t>(std::ceil(range))) - 1;
  }
  const std::pair<std::string, std::string> scale = absl::StrSplit(file.ValueOf(key("E")), ',');
  if (const double decades = Positive(scale.first, 0); decades > 0) {
    if (range == 0) return Unusable(file, key("R"), "the range of the logarithmic scale");
    channel.decades_per_step = decades / range;
    channel.value_at_zero = Positive(scale.second, 1);
  }
  return channel;
}

absl::Status AddChannels(const FcsSegments& file, const std::string& encoding, Layout& layout) {
  const int64_t count = ParseCount(file.ValueOf("$PAR")).value_or(0);
  if (count < 1 || count > kMaxChannels) return Unusable(file, "$PAR", "from 1 to 100000");
  absl::flat_hash_set<std::string> taken;
  for (int64_t number = 1; number <= count; ++number) {
    SOM_ASSIGN_OR_RETURN(Decoded name,
                         ToUtf8(file.ValueOf(absl::StrCat("$P", number, "N")), encoding));
    if (!name.complete) {
      return Invalid("the name of channel %d is not %s text; name its encoding with --encoding",
                     number, Quote(encoding));
    }
    const bool is_time = IsTimeChannel(name.text);
    if (name.text.empty()) name.text = absl::StrCat("P", number);
    while (!taken.insert(name.text).second) absl::StrAppend(&name.text, " (", number, ")");
    layout.columns.push_back({name.text, is_time ? Role::kIgnored : Role::kFeature});
    SOM_ASSIGN_OR_RETURN(layout.channels.emplace_back(), ReadChannel(file, number, is_time));
    layout.event_bytes += layout.channels.back().bytes;
  }
  return absl::OkStatus();
}

absl::StatusOr<Layout> ReadLayout(const FcsSegments& file, const std::string& encoding) {
  if (const std::string mode = Folded(file.ValueOf("$MODE")); !mode.empty() && mode != "l") {
    return Unusable(file, "$MODE", "L, a list of events");
  }
  if (ParseCount(file.ValueOf("$NEXTDATA")).value_or(0) > 0) {
    return Invalid("the FCS file holds several data sets; export each to a file of its own");
  }
  std::string order = file.ValueOf("$BYTEORD");
  std::erase(order, ' ');
  Layout layout{.big_endian = order == "4,3,2,1" || order == "2,1"};
  if (!layout.big_endian && order != "1,2,3,4" && order != "1,2") {
    return Unusable(file, "$BYTEORD", "1,2,3,4 or 4,3,2,1");
  }
  SOM_RETURN_IF_ERROR(AddChannels(file, encoding, layout));
  // The count of events decides, since some instruments put the end of the data a byte too far.
  const int64_t room = std::ssize(file.data) / layout.event_bytes;
  layout.events = ParseCount(file.ValueOf("$TOT")).value_or(room);
  if (layout.events == 0) return Invalid("the FCS file has no events");
  if (layout.events > room) {
    return Invalid("the FCS file is cut short or damaged: it has data for %d of its %d events",
                   room, layout.events);
  }
  return layout;
}

template <typename T>
std::shared_ptr<MatrixOf<T>> ReadEvents(std::string_view data, const Layout& layout) {
  auto events = std::make_shared<MatrixOf<T>>(
      MatrixOf<T>::Uninitialized(layout.events, std::ssize(layout.channels)));
  ParallelFor(layout.events, CeilDiv(1 << 18, layout.event_bytes), [&](int64_t begin, int64_t end) {
    const char* stored = data.data() + begin * layout.event_bytes;
    T* out = events->row(begin).data();
    for (int64_t event = begin; event < end; ++event) {
      for (const Channel& channel : layout.channels) {
        *out++ = static_cast<T>(channel.Read(stored, layout.big_endian));
        stored += channel.bytes;
      }
    }
  });
  return events;
}

template <typename T>
absl::StatusOr<Table> TableOf(const std::vector<Column>& columns,
                              const std::shared_ptr<MatrixOf<T>>& events) {
  if (const std::optional<int64_t> at = FindInfinity(events->view())) {
    return Invalid("event %d, channel %s is infinite", *at / events->cols() + 1,
                   Quote(columns[*at % events->cols()].name));
  }
  return Table::Create(columns, events->view(), events);
}

bool NeedsCompensation(const FeatureSpace* features, std::span<const Column> columns) {
  return features != nullptr && std::ranges::any_of(features->names, [&](const std::string& name) {
           return name.starts_with(kCompensatedPrefix) &&
                  std::ranges::count(columns, ChannelOf(name), &Column::name) == 0;
         });
}

// A stain that is not text in the file's encoding is left out, since the channel has a name anyway.
absl::Status AddStains(const FcsSegments& file, const std::string& encoding,
                       std::span<Column> columns) {
  for (size_t i = 0; i < columns.size(); ++i) {
    SOM_ASSIGN_OR_RETURN(const Decoded stain,
                         ToUtf8(file.ValueOf(absl::StrCat("$P", i + 1, "S")), encoding));
    std::string& name = columns[i].name;
    const bool is_new = name != stain.text && name != std::string(kCompensatedPrefix) + stain.text;
    if (stain.complete && !stain.text.empty() && is_new && !IsTimeChannel(name)) {
      absl::StrAppend(&name, std::string(kStainSign), stain.text);
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Table> ReadFcs(std::string_view bytes, const ReadOptions& options,
                              const FeatureSpace* features) {
  SOM_ASSIGN_OR_RETURN(const FcsSegments file, SplitFcs(bytes));
  const std::string encoding = options.encoding.empty() ? "UTF-8" : options.encoding;
  SOM_ASSIGN_OR_RETURN(Layout layout, ReadLayout(file, encoding));
  const bool compensates = options.compensate || NeedsCompensation(features, layout.columns);
  if (!compensates && std::ranges::all_of(layout.channels, &Channel::fits_float)) {
    SOM_RETURN_IF_ERROR(AddStains(file, encoding, layout.columns));
    return TableOf(layout.columns, ReadEvents<float>(file.data, layout));
  }
  const auto events = ReadEvents<double>(file.data, layout);
  if (compensates) {
    std::string spillover;
    for (const char* key : {"$SPILLOVER", "SPILL", "$SPILL", "SPILLOVER"}) {
      if (spillover.empty()) spillover = file.ValueOf(key);
    }
    SOM_RETURN_IF_ERROR(Compensate(spillover, layout.columns, events->span()));
  }
  SOM_RETURN_IF_ERROR(AddStains(file, encoding, layout.columns));
  return TableOf(layout.columns, events);
}

}  // namespace som
