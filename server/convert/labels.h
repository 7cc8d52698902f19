#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/analysis/classify.h"
#include "som/v1/label_service.pb.h"
#include "som/v1/query_service.pb.h"

namespace som::server {

// The most classes that a reply lists a figure for.
inline constexpr int64_t kMostListedClasses = 1000;

// Labels as replies have them: none so long that it could overfill a message.
std::string ShortLabel(const std::string& name);
std::vector<std::string> ShortLabels(std::span<const std::string> names);
// The most bytes that one of these takes in a message, once it is shortened.
int64_t LabelBytes(std::span<const std::string> labels);

absl::StatusOr<LabelEdit> FromApi(const v1::LabelEdit& message);
v1::Score ToApi(const Score& score);

// Sets or clears `summary.labels`.
void SummarizeLabels(const UnitLabels& labels, v1::Map& summary);

}  // namespace som::server
