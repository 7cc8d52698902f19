// Calls a server from many clients at once, each on its own connection, and prints the rate, the
// latencies and the errors as JSON. For load.py, as Python cannot call fast enough.
//
// usage: load_client ADDRESS health|project|mixed CLIENTS SECONDS MAP FEATURES

#include <algorithm>
#include <atomic>
#include <chrono>
#include <random>
#include <thread>
#include <vector>

#include "client/calls.h"
#include "client/channel.h"
#include "grpcpp/channel.h"
#include "grpcpp/impl/client_unary_call.h"
#include "grpcpp/impl/rpc_method.h"
#include "som/v1/query_service.grpc.pb.h"

namespace som::client {
namespace {

using Clock = std::chrono::steady_clock;

struct Plan {
  std::string address;
  std::string kind;
  std::string map;
  int features;
};

class Caller {
 public:
  Caller(const Plan& plan, int number)
      : plan_(plan),
        name_("load-" + std::to_string(number)),
        random_(number),
        client_(Client::Connect(plan.address).value()),
        channel_(OpenChannel(plan.address, {}).value()),
        queries_(channel_),
        health_("/grpc.health.v1.Health/Check", grpc::internal::RpcMethod::NORMAL_RPC, channel_) {
    request_.set_map(plan.map);
    request_.mutable_rows()->mutable_packed()->set_column_count(plan.features);
  }

  absl::Status CallOnce() {
    if (plan_.kind == "health") return CheckHealth();
    return plan_.kind == "project" ? ProjectOneRow() : DoAnything();
  }

 private:
  std::vector<float> Rows(int count) {
    std::vector<float> rows(count * plan_.features);
    for (float& value : rows) value = std::uniform_real_distribution<float>(-1, 1)(random_);
    return rows;
  }

  // As a generated stub would.
  absl::Status CheckHealth() {
    grpc::ClientContext context;
    google::protobuf::Empty reply;
    return FromGrpc(grpc::internal::BlockingUnaryCall(channel_.get(), health_, &context,
                                                      google::protobuf::Empty(), &reply));
  }

  absl::Status ProjectOneRow() {
    const std::vector<float> row = Rows(1);
    request_.mutable_rows()->mutable_packed()->mutable_values()->Assign(row.begin(), row.end());
    grpc::ClientContext context;
    v1::Projection reply;
    SOM_RETURN_IF_ERROR(FromGrpc(queries_.Project(&context, request_, &reply)));
    return reply.unit_size() == 1 ? absl::OkStatus() : absl::InternalError("no unit came back");
  }

  absl::Status DoAnything() {
    const int choice = std::uniform_int_distribution(0, 99)(random_);
    if (choice < 85) return ProjectOneRow();
    if (choice < 92) return client_.GetMap(plan_.map).status();
    const std::vector<float> values = Rows(200);
    const Source rows = Source::Packed(values, plan_.features);
    if (choice < 99) {
      v1::ProjectRequest request;
      request.set_map(plan_.map);
      return client_.StreamProject(request)->Project(
          rows, [](const v1::Projection&) { return absl::OkStatus(); });
    }
    SOM_RETURN_IF_ERROR(client_.CreateDataset(name_, rows).status());
    return client_.DeleteDataset(name_);
  }

  const Plan& plan_;
  std::string name_;
  std::minstd_rand random_;
  Client client_;
  std::shared_ptr<grpc::Channel> channel_;
  v1::QueryService::Stub queries_;
  grpc::internal::RpcMethod health_;
  v1::ProjectRequest request_;
};

void Run(const Plan& plan, int clients, double seconds) {
  std::vector<std::vector<double>> latencies(clients);
  std::atomic<int64_t> errors = 0;
  const auto call_for_a_time = [&](int number) {
    Caller caller(plan, number);
    if (!caller.CallOnce().ok()) ++errors;  // Connects.
    const auto end = Clock::now() + std::chrono::duration<double>(seconds);
    for (auto began = Clock::now(); began < end; began = Clock::now()) {
      const absl::Status status = caller.CallOnce();
      latencies[number].push_back(std::chrono::duration<double>(Clock::now() - began).count());
      if (!status.ok() && errors++ == 0) absl::FPrintF(stderr, "%s\n", status.ToString());
    }
  };
  std::vector<std::jthread> threads(clients);
  for (int i = 0; i < clients; ++i) threads[i] = std::jthread(call_for_a_time, i);
  threads.clear();

  std::vector<double> all;
  for (const std::vector<double>& some : latencies) all.insert(all.end(), some.begin(), some.end());
  std::ranges::sort(all);
  absl::PrintF(R"({"calls": %d, "errors": %d, "rate": %f, "p50_ms": %f, "p99_ms": %f})", all.size(),
               errors.load(), all.size() / seconds, 1000 * all.at(all.size() / 2),
               1000 * all.at(all.size() * 99 / 100));
}

}  // namespace
}  // namespace som::client

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  if (argc != 7) return 2;
  som::client::Run({argv[1], argv[2], argv[5], std::stoi(argv[6])}, std::stoi(argv[3]),
                   std::stod(argv[4]));
}
