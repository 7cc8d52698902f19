#pragma once

#include <cstddef>
#include <memory>

namespace som {

// Maps the first `size` bytes of an open file for reading. Null on failure, with errno set.
std::shared_ptr<const void> MapForReading(int file, size_t size);

// Says that this memory will not be read again soon. If it lies in such a mapping, it stops
// counting as resident until it is; any other memory is left alone.
void ReleasePages(const void* first, size_t size);

}  // namespace som
