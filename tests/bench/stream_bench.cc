// Prints the seconds that projecting ROWS takes in this process, and through StreamProject.
// MAP was imported from CODEBOOK. Both files are float32 .npy.
#include <algorithm>
#include <chrono>
#include <iostream>
#include <string>
#include <thread>
#include <vector>

#include "core/analysis/projector.h"
#include "core/io/formats.h"
#include "core/train/train.h"
#include "grpcpp/create_channel.h"
#include "grpcpp/security/credentials.h"
#include "proto/conventions.h"
#include "som/v1/query_service.grpc.pb.h"

namespace som {
namespace {

using Clock = std::chrono::steady_clock;

double SecondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// Each message is whole rows, and answers are read while later ones are sent.
std::vector<int32_t> Stream(const std::string& address, const std::string& map, MatrixView rows) {
  v1::QueryService::Stub queries(grpc::CreateChannel(address, grpc::InsecureChannelCredentials()));
  grpc::ClientContext context;
  const auto stream = queries.StreamProject(&context);
  std::jthread sender([&] {
    const int64_t step = std::max<int64_t>(1, v1::kChunkBytes / 4 / rows.cols());
    v1::ProjectRequest request;
    request.set_map(map);
    v1::PackedRows& packed = *request.mutable_rows()->mutable_packed();
    packed.set_column_count(rows.cols());
    for (int64_t begin = 0; begin < rows.rows(); begin += step) {
      const MatrixView some = rows.Slice(begin, std::min(rows.rows(), begin + step));
      packed.mutable_float32()->assign(BytesOf(some.values()));
      if (!stream->Write(request)) break;
    }
    stream->WritesDone();
  });
  std::vector<int32_t> units;
  for (v1::Projection piece; stream->Read(&piece);) {
    units.insert(units.end(), piece.unit().begin(), piece.unit().end());
  }
  sender.join();
  std::cerr << stream->Finish().error_message();
  return units;
}

absl::Status Run(const std::string& address, const std::string& map_name,
                 const std::string& codebook_path, const std::string& rows_path) {
  SOM_ASSIGN_OR_RETURN(const Bytes codebook_file, MapFile(codebook_path));
  SOM_ASSIGN_OR_RETURN(const Codebook codebook, ReadCodebook(codebook_file, {}));
  const auto units = static_cast<int32_t>(codebook.vectors.rows());
  SOM_ASSIGN_OR_RETURN(Map map, ImportMap(codebook, {.size = GridSize{1, units}}));
  SOM_ASSIGN_OR_RETURN(const Bytes rows_file, MapFile(rows_path));
  SOM_ASSIGN_OR_RETURN(const Table table, ReadTable(rows_file, {}));
  const Projector projector(std::move(map));

  Clock::time_point start = Clock::now();
  SOM_ASSIGN_OR_RETURN(const Matches matches, projector.Project(table, 1, Device::kCpu));
  const double in_process = SecondsSince(start);
  start = Clock::now();
  const auto winners = Stream(address, map_name, std::get<MatrixView>(table.numbers()));
  const double streamed = SecondsSince(start);
  if (!std::ranges::equal(winners, matches.values(), {}, {}, &Match::unit)) {
    return absl::InternalError("the stream gave other winners");
  }
  std::cout << in_process << ' ' << streamed << '\n';
  return absl::OkStatus();
}

}  // namespace
}  // namespace som

int main(int argc, char** argv) {
  const absl::Status status = argc == 5
                                  ? som::Run(argv[1], argv[2], argv[3], argv[4])
                                  : som::Invalid("usage: stream_bench ADDRESS MAP CODEBOOK ROWS");
  if (!status.ok()) std::cerr << status.message() << '\n';
  return status.ok() ? 0 : 1;
}
