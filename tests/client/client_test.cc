#include "client/client.h"

#include <cmath>
#include <future>
#include <numeric>

#include "gmock/gmock.h"
#include "grpcpp/create_channel.h"
#include "grpcpp/generic/generic_stub.h"
#include "grpcpp/security/credentials.h"
#include "server/server.h"
#include "som/v1/dataset_service.grpc.pb.h"
#include "tests/server/fixtures.h"

namespace som::client {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// A real server with the map "line", whose unit i is at (i, 0), for i up to 9.
class ClientTest : public testing::Test {
 protected:
  ClientTest() {
    std::vector<float> units(20);
    for (int i = 0; i < 10; ++i) units[2 * i] = static_cast<float>(i);
    v1::ImportMapRequest request;
    request.set_name("line");
    request.mutable_options()->mutable_size()->set_rows(5);
    request.mutable_options()->mutable_size()->set_cols(2);
    EXPECT_EQ(client_.ImportMap(request, Source::Packed(units, 2, {"x", "y"})).status(),
              absl::OkStatus());
    on_line_.set_map("line");
  }

  static absl::StatusOr<std::vector<int>> Winners(ProjectionStream& stream, const Source& rows) {
    std::vector<int> units;
    SOM_RETURN_IF_ERROR(stream.Project(rows, [&](const v1::Projection& piece) {
      units.insert(units.end(), piece.unit().begin(), piece.unit().end());
      return absl::OkStatus();
    }));
    return units;
  }

  std::shared_ptr<grpc::Channel> Channel() const {
    return grpc::CreateChannel(server_->address(), grpc::InsecureChannelCredentials());
  }

  // For the standard services, whose stubs are not installed with gRPC.
  std::string CallWithBytes(const std::string& method, const std::string& bytes) const {
    const grpc::Slice sent(bytes);
    const grpc::ByteBuffer request(&sent, 1);
    grpc::ByteBuffer reply;
    grpc::ClientContext context;
    grpc::GenericStub stub(Channel());
    std::promise<grpc::Status> done;
    stub.UnaryCall(&context, method, {}, &request, &reply,
                   [&](const grpc::Status& status) { done.set_value(status); });
    EXPECT_TRUE(done.get_future().get().ok());
    grpc::Slice received;
    EXPECT_TRUE(reply.DumpToSingleSlice(&received).ok());
    return {received.begin(), received.end()};
  }

  grpc::StatusCode UploadOnePart(const v1::Rows& part) const {
    v1::CreateDatasetRequest request;
    request.set_name("rows");
    *request.mutable_rows() = part;
    grpc::ClientContext context;
    v1::Dataset reply;
    const auto stub = v1::DatasetService::NewStub(Channel());
    const auto stream = stub->CreateDataset(&context, &reply);
    stream->WriteLast(request, {});
    return stream->Finish().error_code();
  }

  server::TemporaryFolder folder_;
  std::unique_ptr<server::Server> server_ =
      server::Server::Start(
          {.listen = "unix:" + (folder_.path() / "socket").string(), .data_dir = folder_.path()})
          .value();
  Client client_ = Client::Connect(server_->address()).value();
  v1::ProjectRequest on_line_;
};

TEST_F(ClientTest, AUnaryProjectionMatchesColumnsByName) {
  v1::PackedRows& rows = *on_line_.mutable_rows()->mutable_packed();
  for (const char* name : {"y", "x"}) rows.add_column_names(name);
  for (const double value : {0.0, 7.25, std::nan(""), std::nan("")}) rows.add_values(value);
  on_line_.set_k(2);
  const v1::Projection found = client_.Project(on_line_).value();
  EXPECT_THAT(found.unit(), ElementsAre(7, 8, -1, -1));
  EXPECT_THAT(found.row(), ElementsAre(2, 3, -1, -1));
  EXPECT_THAT(found.col(), ElementsAre(1, 1, -1, -1));
  EXPECT_THAT(found.distance(), ElementsAre(0.25, 0.75, testing::IsNan(), testing::IsNan()));
}

TEST_F(ClientTest, AStreamAnswersEachBatchOnOneRevision) {
  const auto stream = client_.StreamProject(on_line_);
  const std::vector<double> rows = {3.1, 0, 8.9, 1};
  EXPECT_THAT(Winners(*stream, Source::Packed(rows, 2)).value(), ElementsAre(3, 9));
  ASSERT_TRUE(client_.DeleteMap("line").ok());
  EXPECT_THAT(Winners(*stream, Source::Packed(std::span(rows).first(2), 2)).value(),
              ElementsAre(3));
  EXPECT_THAT(Winners(*stream, Source::Packed(rows, 3)).status().ToString(),
              HasSubstr("INVALID_ARGUMENT: 4 packed values do not make whole rows of 3"));
  EXPECT_FALSE(Winners(*stream, Source::Packed(rows, 2)).ok());
}

TEST_F(ClientTest, ALargeStoredDatasetIsProjectedInOrderOnAStreamOnly) {
  std::vector<float> rows;
  std::vector<int> expected;
  for (int i = 0; i < 600'000; ++i) {
    expected.push_back(i / 7 % 10);
    rows.insert(rows.end(), {static_cast<float>(expected.back()), 1});
  }
  ASSERT_EQ(client_.CreateDataset("rows", Source::Packed(rows, 2)).value().rows(), 600'000);
  EXPECT_EQ(Winners(*client_.StreamProject(on_line_), Source::Dataset("rows")).value(), expected);
  on_line_.mutable_rows()->set_dataset("rows");
  EXPECT_TRUE(absl::IsOutOfRange(client_.Project(on_line_).status()));
}

TEST_F(ClientTest, ATrajectoryGoesOnFromOneSetOfRowsToTheNext) {
  on_line_.set_trajectory(true);
  const auto stream = client_.StreamProject(on_line_);
  v1::Projection path;
  const auto keep = [&](const v1::Projection& piece) {
    path.MergeFrom(piece);
    return absl::OkStatus();
  };
  for (const std::vector<float>& row : {std::vector<float>{0, 0}, {5, 0}}) {
    ASSERT_TRUE(stream->Project(Source::Packed(row, 2), keep).ok());
  }
  EXPECT_THAT(path.step(), ElementsAre(testing::IsNan(), 1));
}

TEST_F(ClientTest, ARepeatedEditOfLabelsMakesOneRevisionWhichClassifies) {
  v1::EditUnitLabelsRequest request;
  request.set_map("line");
  request.set_request_id("once");
  EXPECT_THAT(client_.EditUnitLabels(request).status().ToString(), HasSubstr("needs an action"));
  request.mutable_edit()->set_action(v1::LABEL_ACTION_ADD);
  request.mutable_edit()->add_items()->set_first(3);
  request.mutable_edit()->add_labels("three");
  EXPECT_EQ(client_.EditUnitLabels(request).value().revision(), 2);
  EXPECT_EQ(client_.EditUnitLabels(request).value().revision(), 2);

  v1::PackedRows& rows = *on_line_.mutable_rows()->mutable_packed();
  rows.set_column_count(2);
  for (const double value : {3, 0, 8, 0}) rows.add_values(value);
  const v1::Projection found = client_.Project(on_line_).value();
  EXPECT_THAT(found.label(), ElementsAre("three", "three"));
  EXPECT_THAT(found.borrowed_from(), ElementsAre(-1, 3));
}

TEST_F(ClientTest, TrainsOnPackedRowsWithMoreNamesThanOneMessageHolds) {
  std::vector<std::string> names(50'000);
  for (size_t i = 0; i < names.size(); ++i) names[i] = std::string(100, 'c') + std::to_string(i);
  std::vector<float> rows(2 * names.size());
  std::iota(rows.begin(), rows.end(), 0.0F);
  const v1::Job job = client_.CreateJob({}, Source::Packed(rows, 50'000, names)).value();
  EXPECT_EQ(client_.AwaitJob(job.id()).value().rows(), 2);
  EXPECT_EQ(client_.ListFeatures("rows").value().columns(49'999).name(), names.back());
}

TEST_F(ClientTest, ListsAreWholeAcrossPages) {
  const std::vector<float> row = {1};
  for (int i = 0; i < 101; ++i) {
    ASSERT_TRUE(client_.CreateDataset(std::to_string(i), Source::Packed(row, 1)).ok());
  }
  EXPECT_EQ(client_.ListDatasets().value().datasets_size(), 101);
}

TEST_F(ClientTest, ACutOrDamagedUploadLeavesNoDataset) {
  v1::Rows part;
  part.mutable_file()->set_name("rows.csv");
  part.mutable_file()->set_data("123456789");
  part.set_more(true);
  EXPECT_EQ(UploadOnePart(part), grpc::ABORTED);
  part.set_more(false);
  part.mutable_file()->set_crc32(1);
  EXPECT_EQ(UploadOnePart(part), grpc::DATA_LOSS);
  EXPECT_EQ(client_.GetStatus().value().datasets(), 0);
  part.mutable_file()->set_crc32(0xCBF43926);  // CRC-32's published check value.
  EXPECT_EQ(UploadOnePart(part), grpc::OK);
}

TEST_F(ClientTest, HealthSaysServing) {
  EXPECT_EQ(CallWithBytes("/grpc.health.v1.Health/Check", ""), "\x08\x01");
}

TEST_F(ClientTest, ReflectionListsTheServices) {
  const std::string list_services = "\x3a\x01*";
  EXPECT_THAT(CallWithBytes("/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo",
                            list_services),
              HasSubstr("som.v1.QueryService"));
}

}  // namespace
}  // namespace som::client
