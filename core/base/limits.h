#pragma once

#include <cstdint>

namespace som {

inline constexpr int64_t kMaxColumns = 2'000'000;
inline constexpr int64_t kMaxUnits = 4'000'000;
// Units x features. Training keeps several arrays of this many 8-byte numbers.
inline constexpr int64_t kMaxCodebookValues = int64_t{1} << 28;
inline constexpr int64_t kMaxEpochs = 1'000'000;
inline constexpr int64_t kMaxSnapshots = 1'000;
inline constexpr int64_t kMaxSnapshotValues = int64_t{1} << 26;  // In all of a map's snapshots.

// A file may inflate to kMaxInflation times its size, or to kFreelyInflatedBytes if that is more,
// but never past kMaxInflatedBytes.
inline constexpr int64_t kMaxInflation = 200;
inline constexpr int64_t kFreelyInflatedBytes = int64_t{256} << 20;
inline constexpr int64_t kMaxInflatedBytes = int64_t{16} << 30;

}  // namespace som
