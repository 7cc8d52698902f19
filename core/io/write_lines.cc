#include "core/io/write_lines.h"

#include <algorithm>
#include <vector>

#include "core/base/parallel.h"

namespace som {

absl::Status WriteLines(int64_t count, int64_t width,
                        absl::FunctionRef<void(int64_t, std::string&)> append, ByteSink sink) {
  constexpr int64_t kFieldsPerPiece = 1 << 15;
  const int64_t block = CeilDiv(kFieldsPerPiece, width + 1);
  const int64_t round = 4 * block * ThreadCount();
  for (int64_t first = 0; first < count; first += round) {
    const int64_t lines = std::min(round, count - first);
    std::vector<std::string> pieces(CeilDiv(lines, block));
    ParallelFor(lines, block, [&](int64_t begin, int64_t end) {
      std::string piece;
      for (int64_t line = first + begin; line < first + end; ++line) {
        append(line, piece);
        piece += '\n';
      }
      pieces[begin / block] = std::move(piece);
    });
    for (const std::string& piece : pieces) SOM_RETURN_IF_ERROR(sink(piece));
  }
  return absl::OkStatus();
}

}  // namespace som
