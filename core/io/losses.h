#pragma once

#include <string>
#include <vector>

#include "core/io/formats.h"

namespace som {

// What a map would lack if it were imported from its codebook in this format, such as "lattice".
std::vector<std::string> LostInCodebook(const Map& map, Format format);

}  // namespace som
