// Trains one map and prints its times as JSON. gpu.py runs it beside the peers.
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <string>

#include "absl/strings/str_join.h"
#include "core/train/train.h"

namespace som {
namespace {

constexpr int64_t kEpochs = 20;

// Raw float32 values, row by row.
absl::StatusOr<Table> ReadRows(const char* path, int64_t features) {
  const int64_t bytes = std::filesystem::file_size(path);
  Matrix rows = Matrix::Uninitialized(bytes / sizeof(float) / features, features);
  std::ifstream(path, std::ios::binary)
      .read(reinterpret_cast<char*>(rows.data()), rows.values().size_bytes());
  return Table::FromMatrix(std::move(rows));
}

absl::Status Run(const char* rows, const char* start, int64_t features, int32_t side,
                 Device device) {
  SOM_ASSIGN_OR_RETURN(const Table table, ReadRows(rows, features));
  SOM_ASSIGN_OR_RETURN(const Table units, ReadRows(start, features));
  const TrainOptions options{.size = GridSize{side, side},
                             .lattice = Lattice::kRect,
                             .normalize = NormalizeMethod::kNone,
                             .schedule = std::vector<Phase>{{kEpochs, side / 4.0, 1}},
                             .device = device};
  for (const char* run : {"cold", "warm", "warm", "warm"}) {
    // The end of each epoch, and then that of the quality pass.
    std::vector<double> ends;
    const auto began = std::chrono::steady_clock::now();
    const auto mark = [&](auto&&...) {
      ends.push_back(
          std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count());
    };
    SOM_ASSIGN_OR_RETURN(const TrainResult result, Train(table, options, Codebook{units}, mark));
    mark();
    absl::PrintF("{\"run\": \"%s\", \"ends\": [%s], \"error\": %.17g}\n", run,
                 absl::StrJoin(ends, ", "), result.quality.quantization_error);
  }
  return absl::OkStatus();
}

}  // namespace
}  // namespace som

int main(int count, char** arguments) {  // NOLINT(bugprone-exception-escape)
  if (const auto gpu = som::FindGpu(); !gpu.ok()) {
    absl::FPrintF(stderr, "skipped, no GPU: %s\n", gpu.status().message());
    return 0;
  }
  if (count != 6) {
    absl::FPrintF(stderr, "usage: gpu_bench ROWS START FEATURES SIDE cuda|cpu\n");
    return 2;
  }
  const bool cpu = std::string(arguments[5]) == "cpu";
  const absl::Status status =
      som::Run(arguments[1], arguments[2], std::stoi(arguments[3]), std::stoi(arguments[4]),
               cpu ? som::Device::kCpu : som::Device::kCuda);
  if (!status.ok()) absl::FPrintF(stderr, "%s\n", status.ToString());
  return status.ok() ? 0 : 1;
}
