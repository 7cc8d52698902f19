#pragma once

#include <string>

#include "core/base/status.h"

namespace som::server {

// `kind` is what is being named, such as "dataset".
absl::Status CheckName(const std::string& kind, const std::string& name);

// A valid name after a file: "data/My rows.csv" gives "My-rows". Leaves room for a digest.
std::string NameAfterFile(const std::string& file_name);

// At most `size` bytes of UTF-8 text, then "..." if there was more.
std::string Shorten(const std::string& text, size_t size);

}  // namespace som::server
