#pragma once

#include <stop_token>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_format.h"

namespace som {

// The error for bad input. Its message names the cause and, where there is one, the fix.
template <typename... Args>
absl::Status Invalid(const absl::FormatSpec<Args...>& format, const Args&... args) {
  return absl::InvalidArgumentError(absl::StrFormat(format, args...));
}

inline absl::Status CheckStop(const std::stop_token& stop) {
  return stop.stop_requested() ? absl::CancelledError("cancelled") : absl::OkStatus();
}

}  // namespace som

#define SOM_RETURN_IF_ERROR(...) \
  SOM_RETURN_THROUGH(SOM_CONCAT(som_status_, __COUNTER__), __VA_ARGS__)

#define SOM_ASSIGN_OR_RETURN(target, ...) \
  SOM_ASSIGN_THROUGH(SOM_CONCAT(som_result_, __COUNTER__), target, __VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define SOM_RETURN_THROUGH(status, ...)                                     \
  do {                                                                      \
    if (::absl::Status status = (__VA_ARGS__); !status.ok()) return status; \
  } while (false)

#define SOM_ASSIGN_THROUGH(result, target, ...) \
  auto result = (__VA_ARGS__);                  \
  if (!result.ok()) return result.status();     \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)

#define SOM_CONCAT(left, right) SOM_CONCAT_EXPANDED(left, right)
#define SOM_CONCAT_EXPANDED(left, right) left##right
