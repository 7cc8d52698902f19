#pragma once

#include <exception>
#include <new>

#include "absl/status/status.h"
#include "server/memory.h"

namespace som::server {

// Runs `work`, which returns a Status or a StatusOr, so that an exception fails one call or job
// and not the server.
template <typename Work>
auto Guard(const Work& work) -> decltype(work()) {
  try {
    return work();
  } catch (const OverBudget& refusal) {
    return absl::ResourceExhaustedError(refusal.Explain());
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError(
        "the server ran out of memory; use fewer units, rows or columns");
  } catch (const std::exception& error) {
    return absl::InternalError(error.what());
  }
}

}  // namespace som::server
