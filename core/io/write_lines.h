#pragma once

#include <cstdint>
#include <string>

#include "core/io/bytes.h"

namespace som {

// Writes lines 0 to `count` - 1, of about `width` fields each, in order. `append` adds one line
// without its end to the string that it is given, and is called from many threads.
absl::Status WriteLines(int64_t count, int64_t width,
                        absl::FunctionRef<void(int64_t, std::string&)> append, ByteSink sink);

}  // namespace som
