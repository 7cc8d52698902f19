#include "server/api/calls.h"
#include "server/api/services.h"
#include "server/store/backup.h"
#include "som/v1/backup_service.grpc.pb.h"

namespace som::server {
namespace {

class BackupService final : public v1::BackupService::Service {
 public:
  explicit BackupService(Store& store) : store_(store) {}

  grpc::Status CreateBackup(grpc::ServerContext*, const google::protobuf::Empty*,
                            grpc::ServerWriter<v1::FileChunk>* writer) override {
    return Serve([&] {
      return SendFile(*writer, [&](ByteSink sink) { return WriteBackup(*store_.folder, sink); });
    });
  }

 private:
  Store& store_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeBackupService(Store& store) {
  return std::make_unique<BackupService>(store);
}

}  // namespace som::server
